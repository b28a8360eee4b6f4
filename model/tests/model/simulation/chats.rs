//! What users say, and what they were told.
//!
//! The direct chat has assigned ids and keyed retries, and every reply about it is held against the
//! end. The group takes all the rest, where the two sites must agree and their counters add up.

use fastrand::Rng;
use kidoku_model::chat::{ChatCommand, ChatQuery, Draft, MessageId, MessageView, Preferences};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Command, Json, Reply};

use super::world::World;
use crate::cart::calls::name;
use crate::chat::calls::{draft, edit, json, newest, put, read, user};

pub const DIRECT: &str = "dm:ann,bob";
pub const GROUP: &str = "group";
pub const USERS: [&str; 2] = ["ann", "bob"];

#[derive(Clone, Copy, Debug)]
pub enum Talk {
    Send {
        user: usize,
        key: Option<u8>,
    },
    /// Counting back from the newest message that the site shows.
    Unsend {
        back: usize,
    },
    Read {
        user: usize,
        back: usize,
    },
    GroupSend {
        user: usize,
        id: u64,
    },
    GroupEdit {
        id: u64,
    },
    GroupUnsend {
        id: u64,
    },
    GroupRead {
        user: usize,
        id: u64,
    },
    GroupClear {
        id: u64,
    },
    Join {
        user: usize,
    },
    Leave {
        user: usize,
    },
    Hide {
        user: usize,
        hidden: bool,
    },
}

impl Talk {
    pub fn random(rng: &mut Rng) -> Self {
        let (user, back, id) = (rng.usize(..2), rng.usize(..3), rng.u64(1..5));
        match rng.u8(..26) {
            0..7 => Self::Send { user, key: rng.bool().then(|| rng.u8(..2)) },
            7..9 => Self::Unsend { back },
            9..13 => Self::Read { user, back },
            13..18 => Self::GroupSend { user, id },
            18..20 => Self::GroupEdit { id },
            20 => Self::GroupUnsend { id },
            21 => Self::GroupRead { user, id },
            22 => Self::GroupClear { id },
            23 => Self::Join { user },
            24 => Self::Leave { user },
            _ => Self::Hide { user, hidden: rng.bool() },
        }
    }
}

pub fn opening() -> Command {
    Command::Chat(GROUP.parse().unwrap(), put(&USERS))
}

/// The direct chat's acknowledged writes, each with its turn.
#[derive(Default)]
pub struct Transcript {
    sent: Vec<(usize, MessageView)>,
    unsent: Vec<(usize, MessageView)>,
    /// The reader, and the very messages that the read covered.
    reads: Vec<(usize, usize, Vec<MessageView>)>,
    /// Whether a read met part of a reseed, where it can pass a copy whose twin has yet to come.
    has_blind_read: bool,
}

impl World {
    fn shown(&self, at: usize) -> Vec<MessageView> {
        self.sites[at].page(DIRECT, newest(1_000)).unwrap().messages
    }

    fn say(&mut self, at: usize, chat: &str, command: ChatCommand) -> Option<Reply> {
        self.write(at, chat.parse().unwrap(), command, None)
    }

    pub fn talk(&mut self, at: usize, talk: Talk) {
        let turn = self.turn;
        let command = match talk {
            Talk::Send { user, key } => {
                let key = key.map(|key| name(&format!("{} {key}", USERS[user])));
                let body: Json =
                    key.as_ref().map_or_else(|| json(&turn.to_string()), |it| json(it));
                let draft = Draft { key, body: Some(body), ..draft(USERS[user], None) };
                if let Some(Reply::Sent(message)) = self.say(at, DIRECT, ChatCommand::Send(draft)) {
                    self.transcript.sent.push((turn, message));
                }
                return;
            }
            Talk::Unsend { back } => {
                if let Some(message) = self.shown(at).into_iter().nth_back(back)
                    && self.say(at, DIRECT, ChatCommand::Unsend(message.id)).is_some()
                {
                    self.transcript.unsent.push((turn, message));
                }
                return;
            }
            Talk::Read { user, back } => {
                let mut shown = self.shown(at);
                let up_to = shown.iter().nth_back(back).map(|message| message.id.0);
                if let Some(Reply::Member(member)) = self.say(at, DIRECT, read(USERS[user], up_to))
                {
                    let state = self.sites[at].state();
                    self.transcript.has_blind_read |=
                        !state.position().includes(state.link.seen_in_exports);
                    // To pass either copy of a message is to read it.
                    let is_passed = |copy: &MessageView| {
                        Some(copy.id) <= member.read_up_to
                            && self.sites[at].ask_chat(DIRECT, ChatQuery::message(copy.id)).is_ok()
                    };
                    let copies = || self.transcript.sent.iter().map(|(_, copy)| copy);
                    shown.retain(|it| copies().any(|copy| copy.body == it.body && is_passed(copy)));
                    self.transcript.reads.push((turn, user, shown));
                }
                return;
            }
            Talk::GroupSend { user, id } => ChatCommand::Send(draft(USERS[user], Some(id))),
            Talk::GroupEdit { id } => edit(MessageId(id), json(&turn.to_string())),
            Talk::GroupUnsend { id } => ChatCommand::Unsend(MessageId(id)),
            Talk::GroupRead { user, id } => read(USERS[user], Some(id)),
            Talk::GroupClear { id } => ChatCommand::Clear { up_to: MessageId(id) },
            Talk::Join { user: who } => ChatCommand::Join { user: user(USERS[who]), history: true },
            Talk::Leave { user: who } => ChatCommand::Leave(user(USERS[who])),
            Talk::Hide { user: who, hidden } => {
                let wishes = Preferences { hidden: Some(hidden), ..Preferences::default() };
                ChatCommand::Prefer(user(USERS[who]), wishes)
            }
        };
        self.say(at, GROUP, command);
    }

    /// Each message shows once, unless someone unsent it; then it never does.
    pub fn assert_messages_are_kept(&self) {
        let (Transcript { sent, unsent, .. }, shown) = (&self.transcript, self.shown(0));
        let copies = |of: &MessageView| shown.iter().filter(|it| it.body == of.body).count();
        let conflicts = self.sites[0].conflicts();
        for (_, sent) in sent.iter().filter(|(turn, _)| self.survives(*turn)) {
            let is_unsent = unsent.iter().any(|(_, it)| it.body == sent.body);
            let is_listed = conflicts.iter().any(
                |it| matches!(it, ConflictKind::MessageId { message, .. } if message.body == sent.body),
            );
            assert!(
                copies(sent) == 1 || is_unsent || (is_listed && self.has_lost),
                "{sent:?} is not shown once"
            );
        }
        for (_, unsent) in unsent.iter().filter(|(turn, _)| self.survives(*turn)) {
            // An unsend finds a retry through its original, which a site may have lost.
            let is_back = shown
                .iter()
                .any(|it| it.body == unsent.body && (it.id == unsent.id || !self.has_lost));
            assert!(!is_back, "{unsent:?} is back");
        }
    }

    /// A lost read may or may not have got across, so after a loss the oracle gives only a bound.
    pub fn assert_unread_is_exact(&self) {
        let shown = self.shown(0);
        for (index, name) in USERS.into_iter().enumerate() {
            let reads = self.transcript.reads.iter();
            let reads = reads.filter(|(turn, reader, _)| *reader == index && self.survives(*turn));
            let read: Vec<_> = reads.flat_map(|(_, _, messages)| messages).collect();
            // A retry in the other datacenter is the same message, with the same body.
            let is_read = |message: &MessageView| read.iter().any(|it| it.body == message.body);
            let unread = shown.iter().filter(|it| it.sender != user(name) && !is_read(it));
            let expected = unread.count() as u64;
            let member = self.sites[0].ask_chat(DIRECT, ChatQuery::Member(user(name)));
            let Ok(Reply::Member(member)) = member else { panic!("{member:?}") };
            let is_bound = self.has_lost || self.transcript.has_blind_read;
            let is_right = member.unread == expected || (is_bound && member.unread < expected);
            assert!(is_right, "{name} has {} unread, not {expected}", member.unread);
        }
    }
}
