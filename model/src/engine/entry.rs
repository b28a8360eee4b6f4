//! One batch, as it lies in the Raft log.
//!
//! ```text
//! entry:   version | each origin's stamp before the batch | its (stamp, count) after | record...
//! record:  kind | stamp | length | an encoded `Change` or `Note`
//! ```
//!
//! The framing is plain so that the link can find and ship one origin's facts without decoding them.

use bytes::{Buf, BufMut, Bytes};

use super::fact::{Change, Fact};
use crate::codec::{Archive, Decode, Encode, Stored, ToBytes};
use crate::damage::Damage;
use crate::value::{ByOrigin, Position, Stamp, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A fact decided here, which the link ships.
    Own = 0,
    /// A fact that the link delivered.
    Received = 1,
    /// A fact from a reseed or a backup. It makes no event.
    Imported = 2,
    /// A [`Note`](super::note::Note).
    Note = 3,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub kind: Kind,
    pub stamp: Stamp,
    pub(crate) body: &'a [u8],
}

impl Record<'_> {
    const HEADER: usize = 1 + 8 + 4;

    pub fn fact(&self) -> Result<Fact, Damage> {
        Ok(Fact { stamp: self.stamp, change: Change::decode(self.body)? })
    }
}

/// A run of records: an entry's content, a frame of the link, or a chunk of an export.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Records(Vec<u8>);

impl Records {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    pub fn push(&mut self, kind: Kind, stamp: Stamp, body: &(impl Stored + ToBytes)) {
        self.frame(kind, stamp, |bytes| body.encode_onto(bytes));
    }

    pub fn copy(&mut self, kind: Kind, record: Record<'_>) {
        self.frame(kind, record.stamp, |bytes| bytes.extend_from_slice(record.body));
    }

    fn frame(&mut self, kind: Kind, stamp: Stamp, body: impl FnOnce(&mut Vec<u8>)) {
        self.0.put_u8(kind as u8);
        self.0.put_u64_le(stamp.0);
        self.0.put_u32_le(0);
        let start = self.0.len();
        body(&mut self.0);
        let length = (self.0.len() - start) as u32;
        self.0[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Record<'_>, Damage>> {
        records(&self.0)
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn records(mut bytes: &[u8]) -> impl Iterator<Item = Result<Record<'_>, Damage>> {
    fn next<'a>(bytes: &mut &'a [u8]) -> Option<Record<'a>> {
        let mut header = bytes.split_off(..Record::HEADER)?;
        let kinds = [Kind::Own, Kind::Received, Kind::Imported, Kind::Note];
        let kind = *kinds.get(usize::from(header.get_u8()))?;
        let stamp = Some(Stamp(header.get_u64_le())).filter(|stamp| *stamp <= Stamp::MAX)?;
        Some(Record { kind, stamp, body: bytes.split_off(..header.get_u32_le() as usize)? })
    }
    std::iter::from_fn(move || {
        (!bytes.is_empty()).then(|| {
            next(&mut bytes).ok_or_else(|| {
                bytes = &[];
                Damage::Malformed("log record")
            })
        })
    })
}

#[derive(Clone, PartialEq, Eq)]
pub struct Entry(Bytes);

impl Entry {
    /// Of the header and the framing alone. Each record's body has its own, so an entry may hold
    /// facts that an earlier release encoded, and the link copies those as they are.
    const VERSION: u8 = 1;
    const HELD: usize = 1 + 2 * 8;
    const HEADER: usize = Self::HELD + 2 * 16;

    pub(crate) fn new(before: Position, held: ByOrigin<Tally>, records: &Records) -> Self {
        let mut bytes = Vec::with_capacity(Self::HEADER + records.bytes());
        bytes.put_u8(Self::VERSION);
        before.0.iter().for_each(|stamp| bytes.put_u64_le(stamp.0));
        for tally in held.0 {
            bytes.put_u64_le(tally.stamp.0);
            bytes.put_u64_le(tally.count);
        }
        bytes.extend_from_slice(&records.0);
        Self(bytes.into())
    }

    pub fn parse(bytes: Bytes) -> Result<Self, Damage> {
        match bytes.first() {
            Some(&version) if version != Self::VERSION => {
                Err(Damage::Version { found: version, reads: Self::VERSION })
            }
            _ if bytes.len() < Self::HEADER => Err(Damage::Malformed("log entry")),
            _ => Ok(Self(bytes)),
        }
    }

    pub fn as_bytes(&self) -> &Bytes {
        &self.0
    }

    /// Where the shard stood before this entry.
    pub fn before(&self) -> Position {
        let mut header = &self.0[1..];
        Position::from_fn(|_| Stamp(header.get_u64_le()))
    }

    pub fn position(&self) -> Position {
        let held = self.held();
        Position::from_fn(|origin| held[origin].stamp)
    }

    /// What the shard holds once this entry is applied.
    pub fn held(&self) -> ByOrigin<Tally> {
        let mut header = &self.0[Self::HELD..];
        ByOrigin::from_fn(|_| Tally {
            stamp: Stamp(header.get_u64_le()),
            count: header.get_u64_le(),
        })
    }

    pub fn records(&self) -> impl Iterator<Item = Result<Record<'_>, Damage>> {
        records(&self.0[Self::HEADER..])
    }
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "<entry of {} bytes>", self.0.len())
    }
}
