//! A chat's name: `dm:A,B` for a direct chat, and anything else for a group. A thread is a chat too,
//! named by its parent and its root.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use compact_str::CompactString;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::mark::{MessageId, MessageRef};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Table;
use crate::tables::key::{Key, Parts, Subject};
use crate::value::{Bounded, Name, Slot, Topic, User, parse_text_or_integer};

/// In a key, this comes between a parent's name and a thread's root. No UTF-8 holds it.
const THREAD_BYTE: u8 = 0xff;

/// A direct chat's two names are sorted, so that either spelling is the same chat. A thread has its
/// parent's text, slot and topic, so the two live in one shard and outdate each other's answers.
#[derive(Clone, PartialEq, Eq, Hash, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct ChatName {
    #[schemars(with = "String")]
    name: Name,
    #[serde(skip)]
    root: Option<Box<MessageRef>>,
}

impl ChatName {
    /// For a name that was checked before it was stored.
    pub(crate) fn stored(name: Name) -> Self {
        Self { name, root: None }
    }

    /// The thread that a caller names. Only the shard can tell which row that id stands for.
    pub fn thread_of(&self, root: MessageId) -> Self {
        self.thread(MessageRef::before(root))
    }

    pub(crate) fn thread(&self, root: MessageRef) -> Self {
        Self { name: self.name.clone(), root: Some(Box::new(root)) }
    }

    /// The chat itself, unless it is a thread.
    pub fn parent(&self) -> Self {
        Self::stored(self.name.clone())
    }

    pub(crate) fn root(&self) -> Option<MessageRef> {
        self.root.as_deref().copied()
    }

    pub fn root_id(&self) -> Option<MessageId> {
        self.root().map(|root| root.id)
    }

    pub fn is_thread(&self) -> bool {
        self.root.is_some()
    }

    pub fn slot(&self) -> Slot {
        Slot::of(self)
    }

    pub fn topic(&self) -> Topic {
        Topic::of(self)
    }

    /// Text that tells a thread from its parent, for a cursor's checksum.
    pub fn label(&self) -> Cow<'_, str> {
        self.root_id().map_or(Cow::Borrowed(self), |root| format!("{}\0{root}", &*self.name).into())
    }

    /// Where it comes in the list of all chats, which is the order that they are stored in.
    pub fn place(&self) -> impl Ord + use<> {
        Table::Head.about(self).done()
    }

    pub fn is_direct(&self) -> bool {
        self.pair().is_some()
    }

    pub fn is_group(&self) -> bool {
        !self.is_direct() && !self.is_thread()
    }

    /// The members of a direct chat: two, or one for a note to self. None for any other chat.
    pub fn direct_members(&self) -> impl Iterator<Item = User> {
        self.pair()
            .into_iter()
            .flat_map(|(a, b)| std::iter::once(a).chain((a != b).then_some(b)))
            .map(|name| User(Name::unchecked(name)))
    }

    pub(crate) fn names(&self, user: &User) -> bool {
        self.pair().is_some_and(|(a, b)| [a, b].contains(&&***user))
    }

    fn pair(&self) -> Option<(&str, &str)> {
        if self.is_thread() { None } else { pair(self) }
    }

    /// The chat that a key of [`Table::about`] is about.
    pub(crate) fn of_key(key: &[u8]) -> Result<Self, Damage> {
        Self::from_key_bytes(Parts::of(key).subject_bytes()?)
    }

    /// The slot of what [`Self::from_key_bytes`] would give.
    pub(crate) fn slot_of_key_bytes(bytes: &[u8]) -> Slot {
        Slot::of_bytes(bytes.split(|byte| *byte == THREAD_BYTE).next().unwrap_or_default())
    }

    pub(crate) fn from_key_bytes(bytes: &[u8]) -> Result<Self, Damage> {
        let end = bytes.iter().position(|byte| *byte == THREAD_BYTE);
        let name = str::from_utf8(&bytes[..end.unwrap_or(bytes.len())]);
        Ok(Self {
            name: Name::unchecked(name.map_err(|_| Damage::Malformed("key"))?),
            root: end.map(|_| MessageRef::ending(bytes).map(Box::new)).transpose()?,
        })
    }
}

fn pair(name: &str) -> Option<(&str, &str)> {
    let names = name.strip_prefix("dm:")?;
    let comma = names.bytes().position(|byte| byte == b',')?;
    let (a, b) = (&names[..comma], &names[comma + 1..]);
    let is_user = |name: &str| (1..=Name::MAX_BYTES).contains(&name.len());
    (is_user(a) && is_user(b) && b.bytes().all(|byte| byte != b',')).then_some((a, b))
}

impl Subject for ChatName {
    fn slot(&self) -> Slot {
        Slot::of(self)
    }

    fn bytes(&self) -> Cow<'_, [u8]> {
        let Some(MessageRef { id, stamp }) = self.root() else { return self.as_bytes().into() };
        let parts = [self.as_bytes(), &[THREAD_BYTE], &id.0.to_be_bytes(), &stamp.0.to_be_bytes()];
        parts.concat().into()
    }
}

impl Key {
    /// Ends a key with a chat, which [`ChatName::from_key_bytes`] reads back.
    pub(crate) fn last_chat(self, chat: &ChatName) -> Self {
        self.bytes(&Subject::bytes(chat))
    }

    /// The start of what [`Self::last_chat`] gives for each thread of `parent`.
    pub(crate) fn threads_of(self, parent: &ChatName) -> Self {
        self.last_name(parent).bytes(&[THREAD_BYTE])
    }
}

/// As the keys that end in them.
impl Ord for ChatName {
    fn cmp(&self, other: &Self) -> Ordering {
        Subject::bytes(self).cmp(&Subject::bytes(other))
    }
}

impl PartialOrd for ChatName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Bounded for ChatName {
    fn is_in_bounds(&self) -> bool {
        self.parse::<Self>().is_ok() && self.root().is_none_or(|root| root.is_in_bounds())
    }
}

impl FromStr for ChatName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((a, b)) = pair(text) else { return text.parse().map(Self::stored) };
        let sorted: CompactString = ["dm:", a.min(b), ",", a.max(b)].into_iter().collect();
        Ok(Self::stored(Name::unchecked(sorted)))
    }
}

impl Deref for ChatName {
    type Target = Name;

    fn deref(&self) -> &Name {
        &self.name
    }
}

impl fmt::Debug for ChatName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(root) = self.root_id() {
            write!(formatter, "the thread of {root} in ")?;
        }
        self.name.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for ChatName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_text_or_integer(deserializer)
    }
}
