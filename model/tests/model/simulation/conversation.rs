//! Reactions, threads, pins, `meta`, roles, bans and expiry, on the messages that `chats.rs` sends.

use fastrand::Rng;
use kidoku_model::chat::{
    ChatCommand, ChatName, ChatQuery, Draft, MemberRole, MessageId, MessageView, PageQuery,
    Preferences, Revision,
};
use kidoku_model::tables::Table;
use kidoku_model::{Command, Query, Reply, Span};

use super::chats::{DIRECT, GROUP, Talk, USERS};
use super::device::EVERYTHING;
use super::minutes::{Setting, Target};
use super::world::World;
use crate::cart::calls::name;
use crate::chat::calls::{draft, json, newest, put, read, user};
use crate::site::Site;

pub const REACTIONS: [&str; 2] = ["+1", "eyes"];
pub const ROLES: [MemberRole; 3] = [MemberRole::Member, MemberRole::Admin, MemberRole::Reader];

#[derive(Clone, Copy, Debug)]
pub enum Remark {
    /// About a message of the group or the direct chat, counting back from the newest.
    On {
        direct: bool,
        back: usize,
        user: usize,
        act: Act,
    },
    /// Takes the group's id as `Talk::GroupSend` does, and so may have a twin.
    Expiring {
        user: usize,
        id: u64,
        seconds: u8,
    },
    /// Sets one key of the group's `meta`, or removes it.
    Patch {
        key: u8,
        is_set: bool,
    },
    Role {
        user: usize,
        role: usize,
    },
    Ban {
        user: usize,
        seconds: Option<u8>,
    },
    Unban {
        user: usize,
    },
    JoinWithoutHistory {
        user: usize,
    },
    HideUpTo {
        user: usize,
        id: u64,
    },
    /// Puts the first user in enough groups for an index.
    Crowd,
}

#[derive(Clone, Copy, Debug)]
pub enum Act {
    React {
        reaction: usize,
        is_on: bool,
    },
    Pin(bool),
    /// Edits it to name the user, or nobody.
    Mention(bool),
    /// With a key, the other datacenter may take the same reply.
    Reply {
        has_key: bool,
        mentions: bool,
    },
    Follow(bool),
    ReadThread,
    /// These two are about the newest reply.
    UnsendReply,
    ReactToReply(bool),
}

impl Remark {
    pub fn random(rng: &mut Rng) -> Self {
        let (user, id, is_on) = (rng.usize(..2), rng.u64(1..4), rng.u8(..3) > 0);
        let act = match rng.u8(..40) {
            0..8 => Act::React { reaction: rng.usize(..2), is_on },
            8..10 => Act::Pin(is_on),
            10..12 => Act::Mention(is_on),
            12..21 => Act::Reply { has_key: !is_on, mentions: rng.bool() },
            21..23 => Act::Follow(rng.bool()),
            23 => Act::ReadThread,
            24..27 => Act::UnsendReply,
            27..30 => Act::ReactToReply(is_on),
            30..32 => return Self::Expiring { user, id, seconds: rng.u8(1..30) },
            32..34 => return Self::Patch { key: rng.u8(..2), is_set: is_on },
            34 => return Self::Role { user, role: rng.usize(..3) },
            35 => return Self::Ban { user, seconds: rng.bool().then_some(4) },
            36 | 37 => return Self::Unban { user },
            38 => return Self::JoinWithoutHistory { user },
            _ => return Self::HideUpTo { user, id: id - 1 },
        };
        Self::On { direct: rng.bool(), back: rng.usize(..3) / 2, user, act }
    }
}

/// A send that the other datacenter is likely to take too.
pub fn likely_twin(rng: &mut Rng) -> Talk {
    match rng.bool() {
        true => Talk::Send { user: 0, key: Some(rng.u8(..2)) },
        false => Talk::GroupSend { user: rng.usize(..4) / 3, id: rng.u64(1..4) },
    }
}

/// With its tombstones and all that is attached; nothing, if there is no such chat.
pub fn everything_in(site: &Site, chat: &ChatName) -> Vec<MessageView> {
    let page =
        ChatQuery::Page(PageQuery { with_unsent: true, include: EVERYTHING, ..newest(1_000) });
    match site.ask(&Query::Chat(chat.clone(), page)) {
        Ok(Reply::Page(page)) => page.messages,
        _ => Vec::new(),
    }
}

impl World {
    pub fn remark(&mut self, at: usize, remark: Remark) {
        let who = |index: usize| user(USERS[index]);
        let (command, setting) = match remark {
            Remark::On { direct, back, user, act } => {
                let chat = if direct { DIRECT } else { GROUP }.parse().unwrap();
                if let Some(root) = everything_in(&self.sites[at], &chat).iter().nth_back(back) {
                    self.act(at, root, user, act);
                }
                return;
            }
            Remark::Crowd => return self.crowd(at),
            Remark::Expiring { user, id, seconds } => {
                let expires_in = Some(Span::seconds(seconds.into()));
                (ChatCommand::Send(Draft { expires_in, ..draft(USERS[user], Some(id)) }), None)
            }
            Remark::Patch { key, is_set } => {
                let value = is_set.then_some(self.turn);
                let patch = serde_json::json!({ key.to_string(): value }).to_string();
                let patch = ChatCommand::Patch(Some(serde_json::from_str(&patch).unwrap()));
                (patch, Some((Setting::Meta(key), value.unwrap_or(0))))
            }
            Remark::Role { user, role } => {
                let wishes = Preferences { role: Some(ROLES[role]), ..Preferences::default() };
                (ChatCommand::Prefer(who(user), wishes), Some((Setting::Role(user), role)))
            }
            Remark::Ban { user, seconds } => {
                let lasts = seconds.map(|seconds| Span::seconds(seconds.into()));
                (
                    ChatCommand::Ban(who(user), lasts),
                    Some((Setting::Ban(user), lasts.is_none().into())),
                )
            }
            Remark::Unban { user } => {
                (ChatCommand::Unban(who(user)), Some((Setting::Ban(user), 0)))
            }
            Remark::JoinWithoutHistory { user } => {
                (ChatCommand::Join { user: who(user), history: false }, None)
            }
            Remark::HideUpTo { user, id } => {
                let visible_after = Some(MessageId(id));
                let wishes = Preferences { visible_after, ..Preferences::default() };
                (ChatCommand::Prefer(who(user), wishes), None)
            }
        };
        self.write(at, GROUP.parse().unwrap(), command, setting);
    }

    fn act(&mut self, at: usize, root: &MessageView, who: usize, act: Act) {
        let (id, caller, target) = (root.id, user(USERS[who]), Target::of(root));
        let (chat, thread) = (root.chat.clone(), root.chat.thread_of(id));
        let react = |id, reaction: usize, is_on| {
            let reaction = REACTIONS[reaction].parse().unwrap();
            ChatCommand::React { id, user: caller.clone(), reaction, is_on }
        };
        let (chat, command, setting) = match act {
            Act::React { reaction, is_on } => {
                let setting = Setting::Reaction { target, reply: None, user: who, reaction };
                (chat, react(id, reaction, is_on), Some((setting, is_on.into())))
            }
            Act::Pin(is_on) => {
                (chat, ChatCommand::Pin(id, is_on), Some((Setting::Pin(target), is_on.into())))
            }
            Act::Mention(is_on) => {
                let mentions = Some(Vec::from_iter(is_on.then(|| caller.clone())));
                (chat, ChatCommand::Edit(id, Revision { body: None, mentions }), None)
            }
            Act::Reply { has_key, mentions } => {
                let key = has_key.then(|| name(USERS[who]));
                let body = json(&key.as_ref().map_or(self.turn.to_string(), |key| key.to_string()));
                let mentions = Vec::from_iter(mentions.then(|| user(USERS[1 - who])));
                let setting = Setting::Reply { target, body: body.clone(), user: who };
                let draft = Draft { key, body: Some(body), mentions, ..draft(USERS[who], None) };
                (thread, ChatCommand::Send(draft), Some((setting, 1)))
            }
            Act::Follow(true) => (thread, ChatCommand::Join { user: caller, history: true }, None),
            Act::Follow(false) => (thread, ChatCommand::Leave(caller), None),
            Act::ReadThread => (thread, read(USERS[who], None), None),
            Act::UnsendReply | Act::ReactToReply(_) => {
                let newest = everything_in(&self.sites[at], &thread).pop();
                let Some(MessageView { id, body: Some(body), .. }) = newest else { return };
                if let Act::ReactToReply(is_on) = act {
                    let reply = Some((id, body));
                    let setting = Setting::Reaction { target, reply, user: who, reaction: 0 };
                    (thread, react(id, 0, is_on), Some((setting, is_on.into())))
                } else {
                    (
                        thread,
                        ChatCommand::Unsend(id),
                        Some((Setting::Unsent { target, id, body }, 1)),
                    )
                }
            }
        };
        self.write(at, chat, command, setting);
    }

    fn crowd(&mut self, at: usize) {
        for number in 0..200 {
            let group = format!("crowd {number}").parse().unwrap();
            let is_refused = self.call(at, &Command::Chat(group, put(&USERS[..1]))).is_err();
            if is_refused || self.sites[at].count(Table::Heavy) > 0 {
                return;
            }
        }
        panic!("the user never becomes heavy");
    }
}
