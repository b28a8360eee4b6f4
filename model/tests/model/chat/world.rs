//! Plays a random history on one or two sites, whose clocks agree.

use std::collections::HashMap;

use kidoku_model::chat::{ChatCommand, ChatName, Draft, MessageId, Preferences, PutChat, Revision};
use kidoku_model::tables::{Blob, Table};
use kidoku_model::{Command, Json, Refusal, Reply, Span};

use super::action::{Action, BYSTANDERS, CHATS, Patch, Pick, Quirk, REACTIONS, Root, Turn, USERS};
use super::calls::{come_to_rest, draft, json, parsed, put, react, user};
use crate::site::{START, Site};

/// Enough chats for each of the five users to be found heavy.
const FILLERS: usize = 100;

/// What a turn came to.
pub enum Played<'a> {
    Command(&'a Command, &'a Result<Reply, Refusal>),
    /// The site has finished its chores.
    Chores,
    /// It has also done what was due by the clock.
    Tick,
}

pub struct World {
    pub sites: [Site; 2],
    /// Whether the two sites may use the same ids and keys. Chores then also lag behind the turns.
    twins: bool,
    /// The length of each site's log after each of its turns.
    ends: [Vec<usize>; 2],
    /// How many of those turns have been shipped.
    shipped: [usize; 2],
    sent: HashMap<ChatName, Vec<MessageId>>,
    last_draft: HashMap<ChatName, Draft>,
    /// The messages that have had a reply.
    roots: [Vec<MessageId>; CHATS.len()],
    /// The chores that build an index. They always lag, since no answer may depend on them.
    indexing: Vec<Blob>,
}

impl World {
    /// Both sites know a group of all the users.
    pub fn new(step: usize, twins: bool, mut watch: impl FnMut(&Site, Played<'_>)) -> Self {
        let (ends, shipped, sent, last_draft, roots, indexing) = Default::default();
        let sites = Site::pair(step);
        let mut world = Self { sites, twins, ends, shipped, sent, last_draft, roots, indexing };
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
                site.finish_chores();
                begun.map(|_| Reply::Done)
            } else {
                site.run(&command)
            };
            watch(site, Played::Command(&command, &reply));
            if let (Command::Chat(chat, ChatCommand::Send(draft)), Ok(Reply::Sent(message))) =
                (command, reply)
            {
                let roots = &mut self.roots[turn.chat];
                roots.extend(chat.root_id().filter(|root| !roots.contains(root)));
                self.sent.entry(chat.clone()).or_default().push(message.id);
                self.last_draft.insert(chat, draft);
            }
        }
        self.pass(Span::millis(1));
        match turn.action {
            Action::Receive(turns) => self.receive(turn.site, turns),
            Action::Wait { seconds } => self.pass(Span::seconds(seconds)),
            Action::Crowd { five } => {
                let site = &self.sites[turn.site];
                assert_eq!(site.count(Table::Heavy), if five { 5 } else { 1 });
                self.indexing = site.keys(Table::Chore);
            }
            _ => {}
        }
        self.do_chores(turn);
        let site = &mut self.sites[turn.site];
        if abandons || matches!(turn.action, Action::Wait { .. }) {
            site.tick();
            watch(site, Played::Tick);
        } else {
            watch(site, Played::Chores);
        }
        self.ends[turn.site].push(site.log.len());
        if is_settled {
            self.settle(&mut watch);
        }
    }

    fn do_chores(&mut self, turn: &Turn) {
        let site = &mut self.sites[turn.site];
        for _ in 0..turn.seed % if self.indexing.is_empty() { 2 } else { 24 } {
            site.step_chores();
        }
        while !self.twins && site.keys(Table::Chore).iter().any(|it| !self.indexing.contains(it)) {
            site.step_chores();
        }
    }

    pub fn settle(&mut self, watch: &mut impl FnMut(&Site, Played<'_>)) {
        self.pass(Span::millis(1));
        come_to_rest(&mut self.sites);
        for site in &mut self.sites {
            site.tick();
            watch(site, Played::Tick);
        }
        come_to_rest(&mut self.sites);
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

    pub fn pick(&self, chat: &ChatName, pick: Pick) -> MessageId {
        match pick {
            Pick::Id(id) => MessageId(id),
            Pick::Recent(back) => *self
                .sent
                .get(chat)
                .and_then(|ids| ids.iter().nth_back(back))
                .unwrap_or(&MessageId(1)),
        }
    }

    /// The chat or thread that a turn is in, as a caller names it.
    pub fn chat_of(&self, turn: &Turn) -> ChatName {
        let chat: ChatName = CHATS[turn.chat].parse().unwrap();
        match turn.root {
            None => chat,
            Some(Root::Any(pick)) => chat.thread_of(self.pick(&chat, pick)),
            Some(Root::Sent(index)) => chat.thread_of(self.sent[&chat][index]),
            Some(Root::Answered(back)) => {
                let root = self.roots[turn.chat].iter().nth_back(back).copied();
                chat.thread_of(root.unwrap_or_else(|| self.pick(&chat, Pick::Recent(0))))
            }
        }
    }

    fn commands(&self, turn: &Turn) -> Vec<Command> {
        let chat = self.chat_of(turn);
        let (name, pick) = (USERS[turn.user], |pick| self.pick(&chat, pick));
        let side = if self.twins { None } else { Some(turn.site as u64) };
        let own_id = |id: u64| side.map_or(id, |side| id + (id + side) % 2);
        let in_chat = |command| Command::Chat(chat.clone(), command);
        let twice = |named: Option<usize>| {
            named.iter().flat_map(|&i| [user(USERS[i]), user(USERS[i])]).collect()
        };
        let command = match turn.action.clone() {
            Action::Send { id, key, body, mention, quirk } => ChatCommand::Send(Draft {
                key: key.map(|key| format!("{side:?}{key}").parse().unwrap()),
                body: Some(json(&body.to_string())),
                sent_at: (quirk == Quirk::Backdated).then_some(START),
                mentions: twice(mention),
                mention_all: quirk == Quirk::MentionAll,
                expires_in: (quirk == Quirk::Expiring).then_some(Span::seconds(2)),
                silent: quirk == Quirk::Silent,
                imported: quirk == Quirk::Imported,
                ..draft(name, id.map(own_id))
            }),
            Action::Retry => match self.last_draft.get(&chat).filter(|_| self.twins) {
                Some(draft) => ChatCommand::Send(draft.clone()),
                None => return Vec::new(),
            },
            Action::Flood { count } => {
                let mut ids: Vec<_> = (1..=count).map(|n| own_id(4 * n)).collect();
                let sends = ids.clone().into_iter().map(|id| draft(name, Some(id)));
                fastrand::Rng::with_seed(turn.seed).shuffle(&mut ids);
                let unsends = ids[1..].iter().map(|id| ChatCommand::Unsend(MessageId(*id)));
                return sends.map(ChatCommand::Send).chain(unsends).map(in_chat).collect();
            }
            Action::Edit(id, body, mention) => {
                let body = body.map(|body| json(&body.to_string()));
                ChatCommand::Edit(pick(id), Revision { body, mentions: mention.map(twice) })
            }
            Action::Unsend(id) => ChatCommand::Unsend(pick(id)),
            Action::React(id, reaction, is_on) => react(pick(id), name, REACTIONS[reaction], is_on),
            Action::Pin(id, is_pinned) => ChatCommand::Pin(pick(id), is_pinned),
            Action::Read { up_to, receipt } => {
                ChatCommand::Read { user: user(name), up_to: up_to.map(pick), receipt }
            }
            Action::Prefer(wishes, id, meta) => {
                let (visible_after, meta) = (id.map(pick), meta.map(patch));
                ChatCommand::Prefer(user(name), Preferences { visible_after, meta, ..wishes })
            }
            Action::Role(role) => ChatCommand::Prefer(
                user(name),
                Preferences { role: Some(role), ..Default::default() },
            ),
            Action::Join { history } => ChatCommand::Join { user: user(name), history },
            Action::Invite => put(&[name]),
            Action::Leave => ChatCommand::Leave(user(name)),
            Action::Ban { seconds } => ChatCommand::Ban(user(name), seconds.map(Span::seconds)),
            Action::Unban => ChatCommand::Unban(user(name)),
            Action::Retain { seconds } => {
                let retention = Some(Span::seconds(seconds));
                ChatCommand::Put(PutChat { retention, ..PutChat::default() })
            }
            Action::DefaultRole(role) => {
                ChatCommand::Put(PutChat { default_role: Some(role), ..PutChat::default() })
            }
            Action::PutMeta(n) => {
                let meta = if n % 2 == 0 { patch(('a', Some(n))) } else { json("no object") };
                ChatCommand::Put(PutChat { meta: Some(meta), ..PutChat::default() })
            }
            Action::PatchMeta(meta) => ChatCommand::Patch(Some(patch(meta))),
            Action::Clear(id, _) => ChatCommand::Clear { up_to: pick(id) },
            Action::Disband(_) => ChatCommand::Disband,
            Action::Erase(_) => return vec![Command::Erase(user(name))],
            Action::Crowd { five } => return crowd(five.then_some(&BYSTANDERS[..]), name),
            Action::Wait { .. } | Action::Receive(_) => return Vec::new(),
        };
        let takes_by = matches!(
            turn.action,
            Action::Edit(..)
                | Action::Unsend(_)
                | Action::Pin(..)
                | Action::Ban { .. }
                | Action::Unban
                | Action::Leave
                | Action::Role(_)
                | Action::Prefer(..)
        );
        vec![match turn.by.filter(|_| takes_by) {
            Some(by) => Command::ChatBy(chat.clone(), command, user(USERS[by])),
            None => in_chat(command),
        }]
    }
}

fn patch((key, value): Patch) -> Json {
    parsed(&serde_json::json!({ key: value }).to_string())
}

/// Many groups for one user, or for all of them and some bystanders, who also join the first group.
fn crowd(bystanders: Option<&[&str]>, name: &str) -> Vec<Command> {
    let members = bystanders.map_or(vec![name], |bystanders| [bystanders, &USERS].concat());
    let fillers = (0..FILLERS).map(|n| (format!("filler{n}"), put(&members)));
    let joins = bystanders.map(|bystanders| (CHATS[0].to_owned(), put(bystanders)));
    let commands = joins.into_iter().chain(fillers);
    commands.map(|(chat, command)| Command::Chat(chat.parse().unwrap(), command)).collect()
}
