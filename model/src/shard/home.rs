//! Which datacenter decides stock. The home is a fact in each shard's log, and the highest wins.

use std::cmp::Ordering;

use crate::codec::{Archive, Decode, Encode};
use crate::value::{Origin, Stamp};

/// The default, which no fact has to state, is the first datacenter at epoch zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Home {
    pub epoch: u32,
    /// Settles two moves of one epoch that did not know of each other.
    pub stamp: Stamp,
    pub datacenter: Origin,
    /// Taken by the new home, rather than handed over by the old one.
    pub forced: bool,
}

/// The later home is the greater.
impl Ord for Home {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |home: &Self| (home.epoch, home.stamp, home.datacenter, home.forced);
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Home {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Homes {
    pub current: Home,
    /// Work that an earlier home left unfinished may have run there, so it is in doubt.
    pub last_forced: Home,
}

impl Homes {
    /// Returns whether anything changed.
    pub(crate) fn merge(&mut self, home: Home) -> bool {
        let before = *self;
        self.current = self.current.max(home);
        if home.forced {
            self.last_forced = self.last_forced.max(home);
        }
        before != *self
    }
}

/// What a shard's leader does with a cart command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Decides,
    Forwards,
    /// It is home by its own log, but may have been replaced while it was away, or has yet to
    /// receive the rest of the reseed that made it home, or waits for the witness.
    Unsure,
}
