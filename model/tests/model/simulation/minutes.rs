//! What was acknowledged in a conversation, and what must be left of it at the end.

use kidoku_model::chat::{ChatCommand, ChatName, ChatQuery, Include, MessageId, MessageView};
use kidoku_model::{Command, Json, Kind, Query, Reply, Stamp, Timestamp, User};

use super::chats::{DIRECT, GROUP, USERS};
use super::conversation::{REACTIONS, ROLES, everything_in};
use super::world::World;
use crate::chat::calls::user;

/// A message of the group or the direct chat, as a caller saw it.
#[derive(Clone, Debug)]
pub struct Target {
    chat: ChatName,
    id: MessageId,
    sender: User,
    key: Option<String>,
    sent_at: Timestamp,
}

impl Target {
    pub fn of(message: &MessageView) -> Self {
        let MessageView { chat, id, sender, sent_at, .. } = message.clone();
        Self { chat, id, sender, key: message.key.as_ref().map(|key| key.to_string()), sent_at }
    }

    /// Under one id or key, be it as twins or as a conflict.
    fn meets(&self, other: &Self) -> bool {
        self.chat == other.chat
            && (self.id == other.id || (self.key.is_some() && self.key == other.key))
    }
}

/// Twins are equal.
impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.meets(other) && self.sender == other.sender
    }
}

/// Something that callers set to a number, where zero is what it begins as.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Reaction {
        target: Target,
        reply: Option<(MessageId, Json)>,
        user: usize,
        reaction: usize,
    },
    Pin(Target),
    Meta(u8),
    Role(usize),
    /// One for a ban without an end.
    Ban(usize),
    Reply {
        target: Target,
        body: Json,
        user: usize,
    },
    Unsent {
        target: Target,
        id: MessageId,
        body: Json,
    },
}

impl Setting {
    /// Whether a write of one replaces a write of the other.
    fn is_same_as(&self, other: &Self) -> bool {
        let blurred = |setting: &Self| match setting.clone() {
            Self::Reaction { target, reply: Some((_, body)), user, reaction } => {
                let target = Target { sender: crate::chat::calls::user(USERS[0]), ..target };
                Self::Reaction { target, reply: Some((MessageId(1), body)), user, reaction }
            }
            setting => setting,
        };
        blurred(self) == blurred(other)
    }
}

struct Write {
    /// `None` for a side effect, which may not have happened.
    turn: Option<usize>,
    stamp: Stamp,
    setting: Setting,
    value: usize,
}

#[derive(Default)]
pub struct Minutes {
    writes: Vec<Write>,
    /// The group's ids up to here may have been cleared, and then used again.
    cleared: MessageId,
    /// Who has ever left the group or a thread.
    leavers: Vec<User>,
}

impl World {
    /// A caller's write to a chat, which sets `setting` if it changes anything.
    pub fn write(
        &mut self,
        at: usize,
        chat: ChatName,
        command: ChatCommand,
        setting: Option<(Setting, usize)>,
    ) -> Option<Reply> {
        let logged = self.sites[at].log.len();
        let reply = self.call(at, &Command::Chat(chat, command.clone())).ok()?;
        let records = self.sites[at].log[logged..].iter().flat_map(|entry| entry.records());
        let mut own = records.map(Result::unwrap).filter(|record| record.kind == Kind::Own);
        let Some(stamp) = own.next().map(|record| record.stamp) else { return Some(reply) };
        let minutes = &mut self.minutes;
        match command {
            ChatCommand::Clear { up_to } => minutes.cleared = minutes.cleared.max(up_to),
            ChatCommand::Leave(name) | ChatCommand::Ban(name, _) => {
                let setting = Setting::Role(USERS.iter().position(|it| user(it) == name).unwrap());
                let stamp = own.last().map_or(stamp, |record| record.stamp);
                minutes.writes.push(Write { turn: None, stamp, setting, value: 0 });
                minutes.leavers.push(name);
            }
            _ => {}
        }
        let turn = Some(self.turn);
        minutes.writes.extend(setting.map(|(setting, value)| Write {
            turn,
            stamp,
            setting,
            value,
        }));
        Some(reply)
    }

    pub fn assert_conversations_are_kept(&self) {
        let chats = [DIRECT, GROUP].map(|chat| chat.parse::<ChatName>().unwrap());
        let roots: Vec<_> = chats.iter().flat_map(|it| everything_in(&self.sites[0], it)).collect();
        self.assert_sites_agree(&chats, &roots);
        self.assert_nobody_is_where_they_may_not_be(&roots);
        for message in roots.iter().filter(|message| !message.unsent) {
            let expires_at = message.extras.as_ref().and_then(|extras| extras.expires_at);
            let is_due = |due| self.sites.iter().any(|site| due <= site.now);
            assert!(!expires_at.is_some_and(is_due), "{message:?} outlived its time");
        }
        let writes = &self.minutes.writes;
        for write in writes.iter().filter(|it| it.turn.is_some_and(|turn| self.survives(turn))) {
            let Some(found) = self.value_of(&write.setting, &roots) else { continue };
            // A lost write may have got across all the same.
            let mut later = writes.iter().filter(|it| it.stamp >= write.stamp);
            let is_right =
                later.any(|it| it.setting.is_same_as(&write.setting) && it.value == found);
            assert!(is_right, "{:?} is {found}, not {}", write.setting, write.value);
        }
    }

    fn assert_sites_agree(&self, chats: &[ChatName], roots: &[MessageView]) {
        let threads = roots.iter().map(|root| root.chat.thread_of(root.id));
        for chat in chats.iter().cloned().chain(threads) {
            let [first, second] = self.sites.each_ref().map(|site| {
                let members = ChatQuery::Members { after: None, limit: 9 };
                (everything_in(site, &chat), site.ask(&Query::Chat(chat.clone(), members)))
            });
            assert_eq!(first, second, "the sites answer differently");
        }
    }

    fn assert_nobody_is_where_they_may_not_be(&self, roots: &[MessageView]) {
        let group = GROUP.parse().unwrap();
        for ban in self.bans() {
            assert!(!self.is_in(&group, &ban.user), "{ban:?} is of a member");
        }
        for name in USERS.map(user) {
            let Ok(Reply::Groups(chats)) = self.sites[0].ask(&Query::Groups(name.clone())) else {
                panic!()
            };
            for thread in chats.iter().filter(|chat| chat.is_thread()) {
                let parent = thread.parent();
                assert!(self.is_in(&parent, &name), "{name:?} follows {thread:?} from outside");
                let is_root =
                    |it: &MessageView| it.chat == parent && Some(it.id) == thread.root_id();
                assert!(self.has_lost || roots.iter().any(is_root), "{thread:?} has no root");
            }
        }
    }

    fn ask(&self, chat: &ChatName, query: ChatQuery) -> Option<Reply> {
        self.sites[0].ask(&Query::Chat(chat.clone(), query)).ok()
    }

    fn is_in(&self, chat: &ChatName, name: &User) -> bool {
        self.ask(chat, ChatQuery::Member(name.clone())).is_some()
    }

    fn bans(&self) -> Vec<kidoku_model::chat::BanView> {
        match self.ask(&GROUP.parse().unwrap(), ChatQuery::Bans { after: None, limit: 9 }) {
            Some(Reply::Bans(bans)) => bans.rows,
            _ => Vec::new(),
        }
    }

    /// The message that now stands for `target`. After a loss only the very row counts, since the
    /// one that would lead to its twin may be gone.
    fn find<'a>(&self, target: &Target, roots: &'a [MessageView]) -> Option<&'a MessageView> {
        let may_be_cleared = target.chat.is_group() && target.id <= self.minutes.cleared;
        let root = roots.iter().find(|root| Target::of(root).meets(target))?;
        (!may_be_cleared && (!self.has_lost || root.sent_at == target.sent_at)).then_some(root)
    }

    /// `None` if something else has taken it away, and may have.
    fn value_of(&self, setting: &Setting, roots: &[MessageView]) -> Option<usize> {
        let group = GROUP.parse().unwrap();
        let thread = |target| {
            let root = self.find(target, roots)?;
            let thread = root.chat.thread_of(root.id);
            Some((everything_in(&self.sites[0], &thread), thread))
        };
        let live =
            |target| self.find(target, roots).filter(|it| Target::of(it) == *target && !it.unsent);
        Some(match setting {
            Setting::Reaction { target, reply, user: who, reaction } => {
                let (chat, id) = match reply {
                    None => live(target).map(|root| (root.chat.clone(), root.id))?,
                    Some((id, body)) => {
                        let (replies, thread) = thread(target)?;
                        let found = replies.iter().find(|it| it.body.as_ref() == Some(body))?;
                        (!self.has_lost || found.id == *id).then_some((thread, found.id))?
                    }
                };
                let reaction = REACTIONS[*reaction].parse().unwrap();
                let query = ChatQuery::Reactors { id, reaction, after: None, limit: 9 };
                let Some(Reply::Reactors(found)) = self.ask(&chat, query) else { panic!() };
                assert_eq!(found.count, found.users.rows.len() as u64);
                found.users.rows.contains(&user(USERS[*who])).into()
            }
            Setting::Pin(target) => {
                let (id, include) = (live(target)?.id, Include::default());
                let query = ChatQuery::Pins { after: None, viewer: None, include, limit: 99 };
                let Some(Reply::Pins(pins)) = self.ask(&target.chat, query) else { panic!() };
                pins.rows.iter().any(|pin| pin.id == id).into()
            }
            Setting::Meta(key) => {
                let Some(Reply::Chat(chat)) = self.ask(&group, ChatQuery::Chat) else { panic!() };
                serde_json::to_value(chat.meta).unwrap()[key.to_string()].as_u64().unwrap_or(0) as _
            }
            Setting::Role(who) => match self.ask(&group, ChatQuery::Member(user(USERS[*who])))? {
                Reply::Member(member) => {
                    ROLES.iter().position(|role| *role == member.role).unwrap()
                }
                reply => panic!("{reply:?}"),
            },
            Setting::Ban(who) => {
                let name = user(USERS[*who]);
                self.bans().iter().any(|ban| ban.user == name && ban.until.is_none()).into()
            }
            Setting::Reply { target, body, user: who } => {
                let ((replies, thread), name) = (thread(target)?, user(USERS[*who]));
                let has_left = self.minutes.leavers.contains(&name) || self.has_lost;
                assert!(has_left || self.is_in(&thread, &name), "{name:?} is out of {thread:?}");
                let is_unsent = self.minutes.writes.iter().any(|write| {
                    matches!(&write.setting, Setting::Unsent { target: root, body: text, .. }
                        if root.meets(target) && text == body)
                });
                let copies = replies.iter().filter(|it| it.body.as_ref() == Some(body)).count();
                (!is_unsent).then_some(copies)?
            }
            Setting::Unsent { target, id, body } => {
                // An unsend finds a retry through its original, which a site may have lost.
                let is_back = |it: &MessageView| {
                    it.body.as_ref() == Some(body) && (it.id == *id || !self.has_lost)
                };
                (!thread(target)?.0.iter().any(is_back)).into()
            }
        })
    }
}
