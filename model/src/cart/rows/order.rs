//! The row of an order: the record of a two-phase commit over its lines.

use super::details::Pin;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::{Home, Homes};
use crate::tables::{Blob, Table, Tables};
use crate::value::{Json, Name, Position, Slot, Stamp, Timestamp, Uid, User};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Phase {
    /// Its lines are being pinned. No caller sees this phase, or the next.
    Preparing,
    /// Not every line could be pinned.
    Void,
    Reserved,
    Expired,
    Cancelled,
    Confirmed,
}

impl Phase {
    fn rank(self) -> u8 {
        match self {
            Self::Preparing => 0,
            Self::Void => 1,
            Self::Reserved => 2,
            Self::Expired => 3,
            Self::Cancelled => 4,
            Self::Confirmed => 5,
        }
    }

    /// Whether it has yet to be decided what becomes of the lines.
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Self::Preparing | Self::Reserved)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct OrderRow {
    /// The stamp of the fact that began this attempt. A void one may be followed by another.
    pub(crate) attempt: Stamp,
    pub(crate) phase: Phase,
    /// [`User::nobody`] once they are erased.
    pub(crate) user: User,
    pub(crate) lines: Vec<Uid>,
    pub(crate) meta: Option<Json>,
    /// Of the call that made it, so that a repeat is known for one.
    pub(crate) digest: u64,
    pub(crate) confirms_at_once: bool,
    pub(crate) created_at: Timestamp,
    /// When it is given up, if it is still being prepared.
    pub(crate) void_at: Timestamp,
    pub(crate) expires_at: Timestamp,
    /// Whether every line has been told how it ended.
    pub(crate) is_settled: bool,
    /// For each shard of its lines, by its first and last slot: a position at which they show this phase.
    pub(crate) lines_at: Vec<([Slot; 2], Position)>,
    /// After a forced failover: its lines that could not be sold, though it is confirmed.
    pub(crate) unsold: Vec<Uid>,
    /// Likewise, the requests that were found sold under its name while they were not its confirmed
    /// lines. It is sorted, and only grows.
    pub(crate) strays: Vec<Uid>,
    /// Who wrote this version, and when.
    pub(crate) home: Home,
    pub(crate) stamp: Stamp,
}

impl OrderRow {
    pub(crate) fn key(order: &Name) -> Blob {
        Table::Order.about(order).done()
    }

    pub(crate) fn load(tables: &dyn Tables, order: &Name) -> Result<Option<Self>, Damage> {
        tables.load(&Self::key(order))
    }

    /// A sale cannot be undone, so a confirmation beats everything.
    fn rank(&self) -> (bool, Stamp, u8, Stamp) {
        (self.phase == Phase::Confirmed, self.attempt, self.phase.rank(), self.stamp)
    }

    /// The higher rank wins whole, but an erasure of that attempt stands, and so does every stray.
    pub(crate) fn merged(self, other: Self) -> Self {
        let is_erased = self.attempt == other.attempt && (self.is_erased() || other.is_erased());
        let (mut winner, loser) =
            if other.rank() > self.rank() { (other, self) } else { (self, other) };
        loser.strays.into_iter().for_each(|line| winner.add_stray(line));
        if is_erased { winner.erased() } else { winner }
    }

    pub(crate) fn add_stray(&mut self, line: Uid) {
        if let Err(index) = self.strays.binary_search(&line) {
            self.strays.insert(index, line);
        }
    }

    /// Whether this request is to be sold under it.
    pub(crate) fn sells(&self, line: Uid) -> bool {
        self.phase == Phase::Confirmed && self.lines.contains(&line)
    }

    /// The requests that make it incomplete.
    pub(crate) fn at_fault(&self) -> Vec<Uid> {
        let strays = self.strays.iter().filter(|line| !self.sells(**line));
        self.unsold.iter().chain(strays).copied().collect()
    }

    pub(crate) fn is_erased(&self) -> bool {
        self.user.is_empty()
    }

    pub(crate) fn erased(self) -> Self {
        Self { user: User::nobody(), meta: None, ..self }
    }

    pub(crate) fn pin(&self, order: &Name) -> Pin {
        Pin { order: order.clone(), attempt: self.attempt, until: self.expires_at }
    }

    /// Whether something is still to happen to it.
    pub(crate) fn is_open(&self) -> bool {
        self.phase.is_live() || !self.is_settled
    }

    /// A home that was replaced by force wrote it, and may have taken it further than is known here.
    pub(crate) fn is_in_doubt(&self, homes: &Homes) -> bool {
        self.phase.is_live() && self.home < homes.last_forced
    }

    /// When it ends by itself, while it is live.
    pub(crate) fn due(&self) -> Timestamp {
        if self.phase == Phase::Preparing { self.void_at } else { self.expires_at }
    }
}
