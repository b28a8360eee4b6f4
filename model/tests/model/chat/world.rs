//! Plays a random history on one or two sites, whose clocks agree.

use kidoku_model::chat::{ChatCommand, Draft, MessageId, Preferences, PutChat};
use kidoku_model::{Command, Refusal, Reply, Span};

use super::action::{Action, CHATS, Pick, Quirk, Turn, USERS};
use super::calls::{draft, edit, json, put, user};
use crate::site::{START, Site, converge};

/// What a turn came to.
pub enum Played<'a> {
    Command(&'a Command, &'a Result<Reply, Refusal>),
    Tick,
}

pub struct World {
    pub sites: [Site; 2],
    /// Whether the two sites may use the same ids and keys.
    twins: bool,
    /// The length of each site's log after each of its turns.
    ends: [Vec<usize>; 2],
    /// How many of those turns have been shipped.
    shipped: [usize; 2],
    sent: [Vec<MessageId>; CHATS.len()],
}

impl World {
    /// Both sites know a group of all the users.
    pub fn new(step: usize, twins: bool, mut watch: impl FnMut(&Site, Played<'_>)) -> Self {
        let (ends, shipped, sent) = Default::default();
        let mut world = Self { sites: Site::pair(step), twins, ends, shipped, sent };
        let command = Command::Chat(CHATS[0].parse().unwrap(), put(&USERS));
        let [first, second] = &mut world.sites;
        let reply = first.run(&command);
        watch(first, Played::Command(&command, &reply));
        second.receive(&first.log);
        world
    }

    pub fn play(&mut self, turn: &Turn, mut watch: impl FnMut(&Site, Played<'_>)) {
        let abandons = matches!(
            turn.action,
            Action::Clear(_, true) | Action::Disband(true) | Action::Erase(true)
        );
        // The oracle knows nothing of hearing of an erasure late; stories and the laws cover that.
        let is_settled = !self.twins && matches!(turn.action, Action::Erase(_));
        if is_settled {
            self.settle(&mut watch);
        }
        for command in self.commands(turn) {
            self.pass(Span::millis(1));
            let site = &mut self.sites[turn.site];
            let reply = if abandons {
                let begun = site.begin(&command);
                site.restart();
                site.tick();
                begun.map(|_| Reply::Done)
            } else {
                site.run(&command)
            };
            if let Ok(Reply::Sent(message)) = &reply {
                self.sent[turn.chat].push(message.id);
            }
            watch(site, Played::Command(&command, &reply));
        }
        match turn.action {
            Action::Receive(turns) => self.receive(turn.site, turns),
            Action::Wait { seconds } => self.pass(Span::seconds(seconds)),
            _ => {}
        }
        let site = &mut self.sites[turn.site];
        if abandons || matches!(turn.action, Action::Wait { .. }) {
            site.tick();
            watch(site, Played::Tick);
        }
        self.ends[turn.site].push(site.log.len());
        if is_settled {
            self.settle(&mut watch);
        }
    }

    fn settle(&mut self, watch: &mut impl FnMut(&Site, Played<'_>)) {
        converge(&mut self.sites);
        for site in &mut self.sites {
            site.tick();
            watch(site, Played::Tick);
        }
        converge(&mut self.sites);
    }

    pub fn receive(&mut self, site: usize, turns: usize) {
        let (ends, shipped) = (&self.ends[1 - site], &mut self.shipped[1 - site]);
        *shipped = ends.len().min(shipped.saturating_add(turns));
        let end = ends[..*shipped].last().copied().unwrap_or(0);
        let [ours, theirs] = self.sites.get_disjoint_mut([site, 1 - site]).unwrap();
        ours.receive(&theirs.log[..end]);
    }

    fn pass(&mut self, span: Span) {
        for site in &mut self.sites {
            site.now = site.now + span;
        }
    }

    pub fn pick(&self, chat: usize, pick: Pick) -> MessageId {
        match pick {
            Pick::Id(id) => MessageId(id),
            Pick::Recent(back) => *self.sent[chat].iter().nth_back(back).unwrap_or(&MessageId(1)),
        }
    }

    fn commands(&self, turn: &Turn) -> Vec<Command> {
        let (name, pick) = (USERS[turn.user], |pick| self.pick(turn.chat, pick));
        let side = if self.twins { None } else { Some(turn.site as u64) };
        let own_id = |id: u64| side.map_or(id, |side| id + (id + side) % 2);
        let in_chat = |command| Command::Chat(CHATS[turn.chat].parse().unwrap(), command);
        let command = match turn.action.clone() {
            Action::Send { id, key, body, mention, quirk } => ChatCommand::Send(Draft {
                key: key.map(|key| format!("{side:?}{key}").parse().unwrap()),
                body: Some(json(&body.to_string())),
                sent_at: (quirk == Quirk::Backdated).then_some(START),
                mentions: mention.iter().flat_map(|&i| [user(USERS[i]), user(USERS[i])]).collect(),
                silent: quirk == Quirk::Silent,
                imported: quirk == Quirk::Imported,
                ..draft(name, id.map(own_id))
            }),
            Action::Flood { count } => {
                let mut ids: Vec<_> = (1..=count).map(|n| own_id(4 * n)).collect();
                let sends = ids.clone().into_iter().map(|id| draft(name, Some(id)));
                fastrand::Rng::with_seed(turn.seed).shuffle(&mut ids);
                let unsends = ids[1..].iter().map(|id| ChatCommand::Unsend(MessageId(*id)));
                return sends.map(ChatCommand::Send).chain(unsends).map(in_chat).collect();
            }
            Action::Edit(id, body) => edit(pick(id), json(&body.to_string())),
            Action::Unsend(id) => ChatCommand::Unsend(pick(id)),
            Action::Read { up_to, receipt } => {
                ChatCommand::Read { user: user(name), up_to: up_to.map(pick), receipt }
            }
            Action::Prefer(wishes, id) => {
                let visible_after = id.map(pick);
                ChatCommand::Prefer(user(name), Preferences { visible_after, ..wishes })
            }
            Action::Join { history } => ChatCommand::Join { user: user(name), history },
            Action::Leave => ChatCommand::Leave(user(name)),
            Action::Retain { seconds } => {
                let retention = Some(Span::seconds(seconds));
                ChatCommand::Put(PutChat {
                    members: Vec::new(),
                    meta: None,
                    retention,
                    default_role: None,
                })
            }
            Action::Clear(id, _) => ChatCommand::Clear { up_to: pick(id) },
            Action::Disband(_) => ChatCommand::Disband,
            Action::Erase(_) => return vec![Command::Erase(user(name))],
            Action::Wait { .. } | Action::Receive(_) => return Vec::new(),
        };
        vec![in_chat(command)]
    }
}
