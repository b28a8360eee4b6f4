//! The witness: for each shard, a record that the two datacenters change by compare-and-set.
//!
//! It judges nothing but versions and silence. The rules for what may be written are in `mirror.rs`.

use std::ops::Range;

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

/// They are in order, and cover each slot once.
pub type Records = Vec<(ShardId, Record)>;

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

#[derive(Clone, Copy, Debug)]
struct Entry {
    shard: ShardId,
    record: Record,
    /// They are not stored, so a witness that starts takes both sites to claim all.
    claims: ByOrigin<Claim>,
}

/// It has an entry for the narrowest shards that either site has named, in order.
#[derive(Clone, Debug)]
pub struct Witness(Vec<Entry>);

impl Record {
    /// What two records say of a shard that has the slots of both. The version changes with either's.
    fn and(self, other: Self) -> Self {
        let later = if self.forced > other.forced { self } else { other };
        let holders = match (self.holders, other.holders) {
            // Each half is forced by itself, and any of them has to stop an old home that has not split.
            _ if self.forced != other.forced => match later.holders {
                Holders::Both => Holders::Unknown,
                holders => holders,
            },
            (Holders::Both, holders) | (holders, Holders::Both) => holders,
            (ours, theirs) if ours == theirs => ours,
            _ => Holders::Unknown,
        };
        let version = self.version.wrapping_add(other.version);
        Self { version, holders, forced: later.forced }
    }
}

impl Witness {
    /// `now` is from any clock that does not jump.
    pub fn new(records: Records, now: Timestamp) -> Self {
        let claims = ByOrigin::from_fn(|_| Claim { at: now, grant: Stamp::ZERO });
        Self(records.into_iter().map(|(shard, record)| Entry { shard, record, claims }).collect())
    }

    pub fn records(&self) -> Records {
        self.0.iter().map(|entry| (entry.shard, entry.record)).collect()
    }

    /// The places of the entries that make up `shard`. A wider one is split, and its halves inherit it.
    fn entries_of(&mut self, shard: ShardId) -> Option<Range<usize>> {
        loop {
            let start = self.0.iter().position(|entry| entry.shard.overlaps(shard))?;
            let entry = self.0[start];
            if shard.contains(entry.shard) {
                let parts = self.0[start..].iter().take_while(|it| shard.contains(it.shard));
                return Some(start..start + parts.count());
            }
            let halves = entry.shard.contains(shard).then(|| entry.shard.halves())?;
            self.0.splice(start..=start, halves.map(|shard| Entry { shard, ..entry }));
        }
    }

    /// `None` if there is no such shard. The reply may leave only once its record is on disk.
    /// A site that has yet to split a shard is answered for all of its slots at once.
    pub fn answer(
        &mut self,
        from: Origin,
        call: &WitnessCall,
        now: Timestamp,
    ) -> Option<WitnessReply> {
        let peer = from.other();
        let peer_is_alone = self.0.iter().any(|it| it.record.holders == Holders::Only(peer));
        let places = self.entries_of(call.shard)?;
        let entries = &mut self.0[places];
        let joint = |entries: &[Entry]| entries.iter().map(|it| it.record).reduce(Record::and);
        for Entry { claims, .. } in entries.iter_mut() {
            match call.claim {
                Some(grant) => claims[from] = Claim { at: now, grant },
                None => claims[from].grant = Stamp::ZERO,
            }
        }
        let counts = |claim: &Claim| now - claim.at < call.patience;
        let hears_peer = entries.iter().any(|Entry { record, claims, .. }| {
            counts(&claims[peer]) || (peer_is_alone && record.holders == Holders::Both)
        });
        let before = joint(entries)?;
        let write = call.write.filter(|write| write.version == before.version);
        let write = write.filter(|_| call.claim.is_some() || !hears_peer);
        if let Some(write) = write {
            for Entry { record, .. } in entries.iter_mut() {
                *record = Record { version: record.version.wrapping_add(1), ..write };
            }
        }
        let record = joint(entries)?;
        // That may lift the hold on the other shards, before a home that is just back has claimed them.
        if before.holders == Holders::Only(from) && record.holders == Holders::Both {
            self.0.iter_mut().for_each(|entry| entry.claims[from].at = now);
        }
        let peers = self.0.iter().map(|entry| entry.claims[peer]).filter(counts);
        let peer_grant = peers.map(|claim| claim.grant).max().unwrap_or_default();
        Some(WitnessReply { record, was_written: write.is_some(), hears_peer, peer_grant })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn witness_of(holders: [Holders; 2]) -> Witness {
        let records = holders.map(|holders| Record { holders, ..Record::default() });
        Witness::new(ShardId::all_initial(2).zip(records).collect(), Timestamp(0))
    }

    #[test]
    fn a_site_that_has_not_split_takes_over_only_if_it_could_take_each_half() {
        let (home, standby, patience) = (Origin::First, Origin::Second, Span::seconds(5));
        let (whole, late) = (ShardId::initial(0, 2), Timestamp(0) + patience);
        let read = |witness: &mut Witness, from, shard| {
            let call = WitnessCall { shard, claim: None, write: None, patience };
            witness.answer(from, &call, late).unwrap().record
        };
        let seize = |witness: &mut Witness, from, shard, read: Record| {
            let write = Some(Record { holders: Holders::Only(from), ..read });
            let call = WitnessCall { shard, claim: None, write, patience };
            witness.answer(from, &call, late).unwrap().was_written
        };
        let [left, right] = whole.halves();
        let mut witness = witness_of([Holders::Both; 2]);
        let (of_right, of_whole) =
            (read(&mut witness, home, right), read(&mut witness, standby, whole));
        assert_eq!([of_right.holders, of_whole.holders], [Holders::Both; 2]);

        let mut home_first = witness.clone();
        assert!(seize(&mut home_first, home, right, of_right));
        assert!(!seize(&mut home_first, standby, whole, of_whole));
        assert_eq!(read(&mut home_first, standby, whole).holders, Holders::Only(home));

        assert!(seize(&mut witness, standby, whole, of_whole));
        assert!(!seize(&mut witness, home, right, of_right));
        assert_eq!(read(&mut witness, home, left).holders, Holders::Only(standby));
    }

    #[test]
    fn a_standby_that_is_behind_in_one_shard_takes_over_no_other() {
        let (home, standby) = (Origin::First, Origin::Second);
        let record = |holders| Record { holders, ..Record::default() };
        let takes_over = |holders| {
            let mut witness = witness_of(holders);
            let (write, patience) = (Some(record(Holders::Only(standby))), Span::seconds(5));
            let call = WitnessCall { shard: ShardId::initial(0, 2), claim: None, write, patience };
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
        let mut witness = witness_of([Holders::Both, Holders::Only(home)]);
        let mut write = |from, shard, holders, seconds| {
            let (claim, write) = ((from == home).then_some(Stamp::ZERO), Some(record(holders)));
            let call = WitnessCall { shard: ShardId::initial(shard, 2), claim, write, patience };
            witness.answer(from, &call, Timestamp(0) + Span::seconds(seconds)).unwrap().was_written
        };
        assert!(write(home, 1, Holders::Both, 60));
        assert!(!write(standby, 0, Holders::Only(standby), 61));
        assert!(write(standby, 0, Holders::Only(standby), 65));
    }
}
