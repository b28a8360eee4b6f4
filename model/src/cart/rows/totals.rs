//! What an item's requests add up to.

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::{Home, Homes};
use crate::tables::{Blob, Table, Tables};
use crate::value::{Name, User};

/// Derived from an item's requests.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Totals {
    pub held: u64,
    /// Less what was returned.
    pub sold: u64,
    /// The sold units that are out of the building.
    pub shipped: u64,
    /// Waiting requests. External ones are counted by the home that took them, since a forced
    /// failover puts those of earlier homes in doubt without touching their rows.
    pub queued: Vec<(Option<Home>, u64)>,
}

impl Totals {
    pub fn key(item: &Name) -> Blob {
        Table::Totals.about(item).done()
    }

    pub fn load(tables: &dyn Tables, item: &Name) -> Result<Self, Damage> {
        tables.load_or_default(&Self::key(item))
    }

    pub fn taken(&self) -> u64 {
        self.held + self.sold
    }

    /// The parts of `queued` that no forced failover has put in doubt.
    pub fn queues(&self, homes: &Homes) -> impl Iterator<Item = (Option<Home>, u64)> {
        let parts = self.queued.iter().copied();
        parts.filter(|(home, _)| home.is_none_or(|home| home >= homes.last_forced))
    }

    pub fn queued(&self, homes: &Homes) -> u64 {
        self.queues(homes).map(|(_, count)| count).sum()
    }
}

pub(crate) fn taken_row(item: &Name, user: &User) -> Blob {
    Table::Taken.about(item).last_name(user).done()
}
