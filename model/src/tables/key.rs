//! Building keys, and reading their parts back.
//!
//! A key is its table's byte and then its parts. Numbers are big-endian, so that they sort. A
//! chat or item is its slot and a length-prefixed name; a name that ends a key has no prefix, so
//! that lists come in byte order.

use std::borrow::Cow;
use std::ops::Range;

use super::read::Blob;
use super::table::Table;
use crate::damage::Damage;
use crate::value::{Name, Origin, Slot, Uid};

impl Table {
    pub fn key(self) -> Key {
        let mut bytes = Vec::with_capacity(64);
        bytes.push(self as u8);
        Key(bytes)
    }

    /// The start of every key in this table about one chat or item.
    pub(crate) fn about(self, subject: &impl Subject) -> Key {
        let (slot, bytes) = (subject.slot().0.to_be_bytes(), subject.bytes());
        self.key().bytes(&slot).bytes(&(bytes.len() as u16).to_be_bytes()).bytes(&bytes)
    }
}

/// What rows are about: a chat or an item.
pub(crate) trait Subject {
    fn slot(&self) -> Slot;

    /// Its name, as keys hold it.
    fn bytes(&self) -> Cow<'_, [u8]>;
}

impl Subject for Name {
    fn slot(&self) -> Slot {
        Slot::of(self)
    }

    fn bytes(&self) -> Cow<'_, [u8]> {
        self.as_bytes().into()
    }
}

#[derive(Clone)]
pub struct Key(Vec<u8>);

impl Key {
    pub(crate) fn bytes(mut self, bytes: &[u8]) -> Self {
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

    pub fn skip(self, bytes: usize) -> Result<Self, Damage> {
        self.0.get(bytes..).map(Self).ok_or(Self::MALFORMED)
    }

    pub fn skip_name(mut self) -> Result<Self, Damage> {
        let length = u16::from_be_bytes(self.take()?);
        self.skip(length.into())
    }

    pub fn slot(&mut self) -> Result<Slot, Damage> {
        self.take().map(u16::from_be_bytes).map(Slot)
    }

    pub fn subject(&mut self) -> Result<Name, Damage> {
        self.take::<2>()?;
        self.name()
    }

    /// A subject's name, unread.
    pub fn subject_bytes(&mut self) -> Result<&'a [u8], Damage> {
        self.take::<2>()?;
        let length = u16::from_be_bytes(self.take()?);
        self.0.split_off(..usize::from(length)).ok_or(Self::MALFORMED)
    }

    pub fn byte(&mut self) -> Result<u8, Damage> {
        self.take().map(|[byte]| byte)
    }

    pub fn name(&mut self) -> Result<Name, Damage> {
        let length = u16::from_be_bytes(self.take()?);
        self.text(length.into())
    }

    pub fn last_name(&mut self) -> Result<Name, Damage> {
        self.text(self.0.len())
    }

    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    pub fn number(&mut self) -> Result<u64, Damage> {
        self.take().map(u64::from_be_bytes)
    }

    pub fn uid(&mut self) -> Result<Uid, Damage> {
        self.take().map(u128::from_be_bytes).map(Uid)
    }
}
