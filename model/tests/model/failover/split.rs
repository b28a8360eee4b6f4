//! A split, of which the simulation follows the half that has the first item.
//!
//! The other half is played only at the witness. Whatever is written there, it must not endanger this one.

use kidoku_model::sites::sync::{Holders, Record, WitnessCall};
use kidoku_model::{Home, Name, Origin, ShardId, ShardState, Slot, Stamp};

use super::world::{PATIENCE, World};
use crate::cart::calls::name;
use crate::cart::deed::ITEMS;

/// One of two initial shards. Until it is split it takes any name.
pub fn whole() -> ShardId {
    Slot::of(ITEMS[0]).shard(2)
}

pub fn half() -> ShardId {
    whole().half_with(Slot::of(ITEMS[0]))
}

pub fn shard_of(state: &ShardState) -> ShardId {
    state.lineage.half.unwrap_or_else(whole)
}

pub fn name_in_half(stem: &str) -> Name {
    let mut names = (0..).map(|number| name(&format!("{stem} {number}")));
    names.find(|name| half().holds(Slot::of(name))).unwrap()
}

impl World {
    pub fn is_split(&self, at: usize) -> bool {
        self.state(at).lineage.half.is_some()
    }

    pub fn split(&mut self, at: usize) {
        if self.is_split(at) {
            return;
        }
        let datacenter = &mut self.datacenters[at];
        let mut halves = datacenter.site.split(whole()).into_iter();
        datacenter.site = halves.find(|site| site.tables.half == Some(half())).unwrap();
        datacenter.state = datacenter.site.state();
        self.elect(at);
    }

    /// The link joins only equal shards.
    pub fn split_alike(&mut self) {
        if self.is_split(0) != self.is_split(1) {
            (0..2).for_each(|at| self.split(at));
        }
    }

    /// The other half writes its record, if it exists at this site.
    pub fn write_as_other_half(&mut self, at: usize, holders: Holders, forced: Home) {
        if !self.is_split(at) || !self.has_witness {
            return;
        }
        let shard = whole().halves().into_iter().find(|it| *it != half()).unwrap();
        let read = WitnessCall { shard, claim: None, write: None, patience: PATIENCE };
        let record = self.call_witness(Origin::BOTH[at], &read).record;
        if (record.holders, record.forced) != (holders, forced) {
            let write = Some(Record { holders, forced, ..record });
            self.call_witness(
                Origin::BOTH[at],
                &WitnessCall { claim: Some(Stamp::ZERO), write, ..read },
            );
        }
    }

    pub fn bring_other_half_in_sync(&mut self) {
        self.write_as_other_half(0, Holders::Both, self.state(0).homes.last_forced);
    }
}
