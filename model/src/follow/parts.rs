//! What `kidoku backup --follow` reads from a cluster, and keeps in its files.
//!
//! Nothing here names a shard, since shards split. A position in a range of slots holds for every
//! shard inside that range.

use super::run::{Gap, Run};
use crate::codec::{Archive, Decode, Encode};
use crate::engine::Records;
use crate::value::{ByOrigin, Position, Timestamp};

/// The first slot and the last.
pub type SlotRange = [u16; 2];

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Source {
    /// The setting `cluster.id`.
    pub cluster: String,
    /// In the order of their origins.
    pub datacenters: Vec<String>,
}

/// A proxy's reply to a follower.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Reading {
    pub source: Source,
    /// Of the shard that answered.
    pub slots: SlotRange,
    pub content: Content,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Content {
    Log(Result<Run, Gap>),
    /// A chunk of an export, and the session that has the next. No facts means the end.
    Rows {
        session: u64,
        facts: Option<Records>,
    },
}

/// One frame of a follower's file: facts of one shard, in the order of its log or its export.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Portion {
    pub slots: SlotRange,
    pub facts: Records,
}

/// Ends each of a follower's files.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Label {
    pub source: Source,
    pub number: u64,
    /// Random, and the same for log files with no gap between them and for their bases.
    pub series: u64,
    /// The last checksum of the file's frames.
    pub checksum: u64,
    pub part: Part,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Part {
    Base(BaseLabel),
    Log(LogLabel),
}

/// A base is begun once the log file of the same number is complete, and needs no earlier one.
#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct BaseLabel {
    /// The `id` of that log file.
    pub log: u64,
    /// It holds nothing that was written later, so this is the first time that it can restore.
    pub from: Timestamp,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct LogLabel {
    /// Random, so that a file which only has the right name is noticed.
    pub id: u64,
    /// The `id` of the log file before it, unless it begins a series.
    pub previous: Option<u64>,
    /// The number of the series' newest base, when this file was completed.
    pub base: Option<u64>,
    /// Of its oldest fact. One from the other datacenter may be much older than the file.
    pub oldest: Option<Timestamp>,
    /// The series now has all that the followed datacenter had by this time.
    pub covered: Timestamp,
    /// And all that each datacenter had taken by these times.
    pub reached: ByOrigin<Timestamp>,
    /// Where the next file begins.
    pub positions: Vec<(SlotRange, Position)>,
}
