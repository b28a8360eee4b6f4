//! The witness: for each shard, a record that the two datacenters change by compare-and-set.
//!
//! It judges nothing but versions and silence. The rules for what may be written are in `mirror.rs`.

use crate::codec::{Archive, Decode, Encode};
use crate::shard::Home;
use crate::value::{ByOrigin, Origin, ShardId, Span, Stamp, Timestamp};

/// Who holds every cart write that was shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Holders {
    /// The witness is new, or lost its disk.
    #[default]
    Unknown,
    Both,
    Only(Origin),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Record {
    /// Changes with every accepted call. It starts at random, so that a lost disk reuses none.
    pub version: u64,
    pub holders: Holders,
    /// The last forced home that its writer knew of. A record says nothing about another's writes.
    pub forced: Home,
}

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct WitnessCall {
    pub shard: ShardId,
    /// If the caller is the home: the stamp of its grant, or zero if it came by the home otherwise.
    pub claim: Option<Stamp>,
    /// What the record should become, with the version that it must still have.
    pub write: Option<Record>,
    /// How long a claim counts. A standby's write is refused while the other site's does.
    pub patience: Span,
}

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct WitnessReply {
    pub record: Record,
    pub was_written: bool,
    /// Whether the other site's claim to this shard still counts. While that site is alone in any
    /// shard, its claims do not lapse where both are in sync: half a takeover would split the home.
    pub hears_peer: bool,
    /// The latest grant under which the other site now has any shard.
    pub peer_grant: Stamp,
}

#[derive(Clone, Copy, Debug)]
struct Claim {
    at: Timestamp,
    grant: Stamp,
}

#[derive(Clone, Debug)]
pub struct Witness {
    records: Vec<Record>,
    /// For each shard. They are not stored, so a witness that starts takes both sites to claim all.
    claims: Vec<ByOrigin<Claim>>,
}

impl Witness {
    /// `records` has one for each shard. `now` is from any clock that does not jump.
    pub fn new(records: Vec<Record>, now: Timestamp) -> Self {
        let claims = ByOrigin::from_fn(|_| Claim { at: now, grant: Stamp::ZERO });
        Self { claims: vec![claims; records.len()], records }
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// `None` if there is no such shard. The reply may leave only once its record is on disk.
    pub fn answer(
        &mut self,
        from: Origin,
        call: &WitnessCall,
        now: Timestamp,
    ) -> Option<WitnessReply> {
        let peer_is_alone = self.records.iter().any(|it| it.holders == Holders::Only(from.other()));
        let (record, claims) =
            (self.records.get_mut(call.shard.index())?, &mut self.claims[call.shard.index()]);
        match call.claim {
            Some(grant) => claims[from] = Claim { at: now, grant },
            None => claims[from].grant = Stamp::ZERO,
        }
        let counts = |claim: &Claim| now - claim.at < call.patience;
        let hears_peer =
            counts(&claims[from.other()]) || (peer_is_alone && record.holders == Holders::Both);
        let write = call.write.filter(|write| write.version == record.version);
        let write = write.filter(|_| call.claim.is_some() || !hears_peer);
        let was_alone = record.holders == Holders::Only(from);
        if let Some(write) = write {
            *record = Record { version: record.version.wrapping_add(1), ..write };
        }
        // That may lift the hold on the other shards, before a home that is just back has claimed them.
        if was_alone && record.holders == Holders::Both {
            self.claims.iter_mut().for_each(|claims| claims[from].at = now);
        }
        let peers = self.claims.iter().map(|claims| claims[from.other()]).filter(counts);
        let peer_grant = peers.map(|claim| claim.grant).max().unwrap_or_default();
        Some(WitnessReply { record: *record, was_written: write.is_some(), hears_peer, peer_grant })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_standby_that_is_behind_in_one_shard_takes_over_no_other() {
        let (home, standby) = (Origin::First, Origin::Second);
        let record = |holders| Record { holders, ..Record::default() };
        let takes_over = |holders: [Holders; 2]| {
            let mut witness = Witness::new(holders.map(record).to_vec(), Timestamp(0));
            let (write, patience) = (Some(record(Holders::Only(standby))), Span::seconds(5));
            let call = WitnessCall { shard: ShardId(0), claim: None, write, patience };
            witness.answer(standby, &call, Timestamp(0) + patience).unwrap().was_written
        };
        assert!(takes_over([Holders::Both, Holders::Both]));
        assert!(takes_over([Holders::Both, Holders::Only(standby)]));
        assert!(!takes_over([Holders::Both, Holders::Only(home)]));
        // Nobody else can serve a shard whose record already names it.
        assert!(takes_over([Holders::Only(standby), Holders::Only(home)]));
    }

    #[test]
    fn a_home_that_is_back_in_one_shard_has_time_to_claim_the_others() {
        let (home, standby, patience) = (Origin::First, Origin::Second, Span::seconds(5));
        let record = |holders| Record { holders, ..Record::default() };
        let mut witness =
            Witness::new(vec![record(Holders::Both), record(Holders::Only(home))], Timestamp(0));
        let mut write = |from, shard, holders, seconds| {
            let (claim, write) = ((from == home).then_some(Stamp::ZERO), Some(record(holders)));
            let call = WitnessCall { shard: ShardId(shard), claim, write, patience };
            witness.answer(from, &call, Timestamp(0) + Span::seconds(seconds)).unwrap().was_written
        };
        assert!(write(home, 1, Holders::Both, 60));
        assert!(!write(standby, 0, Holders::Only(standby), 61));
        assert!(write(standby, 0, Holders::Only(standby), 65));
    }
}
