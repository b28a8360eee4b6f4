//! Every key in a shard's tables.
//!
//! A key is its table's byte and then its parts. Numbers are big-endian, so that they sort. A
//! chat or item is its slot and a length-prefixed name; a name that ends a key has no prefix, so
//! that lists come in byte order.

use std::ops::Range;

use super::read::Blob;
use crate::damage::Damage;
use crate::value::{Name, Origin, Slot, Uid};

/// The first byte of a key. "Derived" rows are kept by `apply` and never shipped; "local" rows
/// belong to one datacenter. An export walks the others in this order, which is why clears and
/// the cart watermark come before what they remove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Table {
    /// The one `ShardState`.
    State = 0,
    /// `chat` → `Head`: derived, but for what was cleared.
    Head = 1,
    /// `chat` → `Settings`.
    Settings = 2,
    /// `chat | origin | id | stamp` → `Message`.
    Message = 3,
    /// `chat | user` → `Member`.
    Member = 4,
    /// `item` → `Item`.
    Item = 5,
    /// `item` → whether its traffic makes it popular.
    Rush = 6,
    /// `id` → the versions of a `Request`.
    Request = 7,
    /// `id` → a keyed `Restock`.
    Restock = 8,
    /// `source` → when its block ends.
    Block = 9,
    /// `id` → an `Overwrite` of an item by the other home.
    Overwrite = 10,
    /// `id` → the level up to which a conflict was dismissed.
    Dismissal = 11,
    /// Derived: `chat | origin | stamp` → the message that this stamp sent or changed.
    Journal = 12,
    /// Derived: `chat | sender | key` → the messages sent under an idempotency key.
    MessageKey = 13,
    /// Derived: `chat | user | origin | id | stamp`, for each counted message that names a user.
    Mention = 14,
    /// Derived: `chat | number` → a `Correction` that members' counts have yet to take in.
    Correction = 15,
    /// Derived: `chat` → its long runs of unsent messages.
    Gaps = 16,
    /// Derived: `user | chat`, for each chat that a user has a part in, or had.
    UserChat = 17,
    /// Derived: `chat`, for each chat with a retention.
    Retained = 18,
    /// Derived: `item` → `Totals`.
    Totals = 19,
    /// Derived: `item | user` → the units held or sold.
    Taken = 20,
    /// Derived: `user | born | id` → a `Line` of that user's cart.
    Held = 21,
    /// Derived: `item | born | id`.
    ItemRequest = 22,
    /// Derived: `born | id`, for each request or restock that the watermark will remove.
    Age = 23,
    /// Derived: `key | born | id`, for each request taken by a keyed claim.
    ClaimKey = 24,
    /// Derived: `id` → a `Conflict`.
    Conflict = 25,
    /// Derived: `chat | origin | stamp` → a message that came after one with a higher id.
    Late = 26,
    /// Derived: `born | id`, for each request that is queuing, requested or in doubt.
    Unfinished = 27,
    /// Local: `id` → a `Chore` under way.
    Chore = 28,
    /// Local: `stamp` → an unshipped frame that came with a Raft snapshot instead of the log.
    Tail = 29,
    /// Local: the node's own record of how much of the log these tables reflect.
    Applied = 30,
}

impl Table {
    pub const COUNT: usize = Self::Applied as usize + 1;

    pub fn key(self) -> Key {
        let mut bytes = Vec::with_capacity(64);
        bytes.push(self as u8);
        Key(bytes)
    }

    /// The start of every key in this table about one chat or item.
    pub(crate) fn about(self, subject: &str) -> Key {
        self.key().bytes(&Slot::of(subject).0.to_be_bytes()).name(subject)
    }
}

#[derive(Clone)]
pub struct Key(Vec<u8>);

impl Key {
    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(crate) fn name(self, name: &str) -> Self {
        self.bytes(&(name.len() as u16).to_be_bytes()).bytes(name.as_bytes())
    }

    pub(crate) fn last_name(self, name: &str) -> Self {
        self.bytes(name.as_bytes())
    }

    pub(crate) fn origin(self, origin: Origin) -> Self {
        self.bytes(&[origin as u8])
    }

    pub fn number(self, number: u64) -> Self {
        self.bytes(&number.to_be_bytes())
    }

    pub(crate) fn uid(self, uid: Uid) -> Self {
        self.bytes(&uid.0.to_be_bytes())
    }

    pub fn done(&self) -> Blob {
        Blob::new(&self.0)
    }

    /// The least key above this one.
    pub fn successor(self) -> Blob {
        self.bytes(&[0]).done()
    }

    /// The least key above all that start with this one.
    pub fn end(mut self) -> Blob {
        while self.0.pop_if(|byte| *byte == u8::MAX).is_some() {}
        if let Some(last) = self.0.last_mut() {
            *last += 1;
        }
        self.done()
    }

    /// All keys that start with this one.
    pub fn all(self) -> Range<Blob> {
        self.done()..self.end()
    }

    /// All keys that start with this one, past the one that `rest` completes, if any.
    pub(crate) fn after<T>(self, last: Option<T>, rest: impl Fn(Self, T) -> Self) -> Range<Blob> {
        let start = last.map_or_else(|| self.done(), |last| rest(self.clone(), last).successor());
        start..self.end()
    }
}

/// Reads a key's parts back, in the order that they were written.
pub(crate) struct Parts<'a>(&'a [u8]);

impl<'a> Parts<'a> {
    const MALFORMED: Damage = Damage::Malformed("key");

    pub fn of(key: &'a [u8]) -> Self {
        Self(key.get(1..).unwrap_or_default())
    }

    /// The last `length` bytes of `key`.
    pub fn tail(key: &'a [u8], length: usize) -> Self {
        Self(&key[key.len().saturating_sub(length)..])
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(Self::MALFORMED)?;
        self.0 = rest;
        Ok(*taken)
    }

    fn text(&mut self, length: usize) -> Result<Name, Damage> {
        let bytes = self.0.split_off(..length).ok_or(Self::MALFORMED)?;
        str::from_utf8(bytes).map(Name::unchecked).map_err(|_| Self::MALFORMED)
    }

    pub fn subject(&mut self) -> Result<Name, Damage> {
        self.take::<2>()?;
        self.name()
    }

    pub fn name(&mut self) -> Result<Name, Damage> {
        let length = u16::from_be_bytes(self.take()?);
        self.text(length.into())
    }

    pub fn last_name(&mut self) -> Result<Name, Damage> {
        self.text(self.0.len())
    }

    pub fn number(&mut self) -> Result<u64, Damage> {
        self.take().map(u64::from_be_bytes)
    }

    pub fn uid(&mut self) -> Result<Uid, Damage> {
        self.take().map(u128::from_be_bytes).map(Uid)
    }
}
