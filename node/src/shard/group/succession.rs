//! Which replica should lead, as rules that are handed the group and the time.
//!
//! A leader gives way when it is being moved, when another replica is fitter, or to spread the
//! leaders evenly among equals. Only a move ever hands over to a less fit replica, and the moved
//! one is not chosen again, so leadership comes to rest.

use std::time::{Duration, Instant};

use crate::fitness::{Handicap, Unfit};
use crate::raft_types::ReplicaId;

/// Entries behind the leader at which a replica still counts as current.
const CAUGHT_UP_LAG: u64 = 64;
/// When a process stops or starts, the nodes do not all notice at once. A route that only some of
/// them have for longer than this is a real difference.
const ROUTES_SETTLE_IN: Duration = Duration::from_secs(3);
/// A node gets its share of leaders back only after it has been healthy for this long.
const REBALANCE_AFTER: Duration = Duration::from_secs(5);

/// A replica of the group, as the leader sees it.
pub struct Member {
    pub id: ReplicaId,
    pub node: String,
    pub(super) replaces: Option<ReplicaId>,
    pub is_voter: bool,
    /// Entries behind the leader.
    pub lag: u64,
    pub(super) has_log: bool,
    pub(super) is_answering: bool,
    pub(super) handicap: Handicap,
    /// Its place in the order that spreads the datacenter's leaders, from 0; last, if it has none.
    pub(super) rank: usize,
}

impl Member {
    pub fn is_caught_up(&self) -> bool {
        self.has_log && self.lag <= CAUGHT_UP_LAG
    }

    /// A replica whose disk hangs goes on answering heartbeats.
    pub(super) fn is_healthy(&self) -> bool {
        self.is_answering && self.is_caught_up() && !self.handicap.has(Unfit::HungDisk)
    }

    /// One with which all is well, and whose rank is its id.
    #[cfg(test)]
    pub(super) fn voter(id: ReplicaId) -> Self {
        Self {
            id,
            node: format!("node{id}"),
            replaces: None,
            is_voter: true,
            lag: 0,
            has_log: true,
            is_answering: true,
            handicap: Handicap::default(),
            rank: id as usize,
        }
    }
}

/// The learner that is to take over from `voter`.
pub fn replacement(members: &[Member], voter: ReplicaId) -> Option<&Member> {
    members.iter().find(|member| !member.is_voter && member.replaces == Some(voter))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Moved,
    Fault,
    Routes,
    Balance,
}

impl Reason {
    /// For how long it has to hold.
    fn patience(self) -> Duration {
        match self {
            Self::Moved | Self::Fault => Duration::ZERO,
            Self::Routes => ROUTES_SETTLE_IN,
            Self::Balance => REBALANCE_AFTER,
        }
    }
}

/// One leader's view of who should follow it.
pub struct Succession {
    leader: ReplicaId,
    /// The reason to hand over that has held without a break, and since when.
    pending: Option<(Reason, Instant)>,
}

impl Succession {
    pub fn new(leader: ReplicaId) -> Self {
        Self { leader, pending: None }
    }

    /// The replica to hand over to now, if any. To be called every so often.
    pub fn due(&mut self, members: &[Member], now: Instant) -> Option<(ReplicaId, Reason)> {
        let pending = self.pending.take();
        let (successor, reason) = self.wanted(members)?;
        let since = pending.filter(|(was, _)| *was == reason).map_or(now, |(_, since)| since);
        self.pending = Some((reason, since));
        (now - since >= reason.patience()).then_some((successor, reason))
    }

    /// The replica that should lead if things stay as they are.
    pub fn wanted(&self, members: &[Member]) -> Option<(ReplicaId, Reason)> {
        let own = members.iter().find(|member| member.id == self.leader)?.handicap;
        let able = || {
            let voters = members.iter().filter(|member| member.is_voter && member.is_healthy());
            voters.filter(|member| member.id != self.leader)
        };
        if let Some(learner) = replacement(members, self.leader) {
            let successor = fittest(able()).or(learner.is_healthy().then_some(learner))?;
            return Some((successor.id, Reason::Moved));
        }
        let fittest = fittest(able().filter(|it| replacement(members, it.id).is_none()))?;
        if own.has_graver_faults_than(fittest.handicap) {
            return Some((fittest.id, Reason::Fault));
        }
        if own > fittest.handicap {
            return Some((fittest.id, Reason::Routes));
        }
        // A new leader would start over whatever is being sent to a replica that is catching up.
        let is_settled = |it: &Member| it.is_voter && (it.is_caught_up() || !it.is_answering);
        let preferred = members.iter().find(|member| member.rank == 0)?;
        let is_equal = able().any(|it| it.id == preferred.id && it.handicap == own);
        (is_equal && members.iter().all(is_settled)).then_some((preferred.id, Reason::Balance))
    }
}

fn fittest<'a>(among: impl Iterator<Item = &'a Member>) -> Option<&'a Member> {
    among.min_by_key(|member| (member.handicap, member.rank))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A minute of a shard that replica 0 leads at first and by preference. `script` says what is
    /// wrong at each second. Returns the second of each handover, and the new leader.
    fn handovers(script: impl Fn(u64, &mut Vec<Member>)) -> Vec<(u64, ReplicaId)> {
        let (start, mut succession) = (Instant::now(), Succession::new(0));
        let step = |second| {
            let mut members = (0..3).map(Member::voter).collect();
            script(second, &mut members);
            let (successor, _) = succession.due(&members, start + Duration::from_secs(second))?;
            succession = Succession::new(successor);
            Some((second, successor))
        };
        (0..60).filter_map(step).collect()
    }

    fn set(member: &mut Member, fault: Unfit, is_so: bool) {
        member.handicap = member.handicap.with(fault, is_so);
    }

    #[test]
    fn a_leader_whose_disk_hangs_gives_way_and_leads_again_only_once_it_is_well() {
        let moves = handovers(|second, members| {
            set(&mut members[0], Unfit::HungDisk, (10..40).contains(&second));
        });
        assert_eq!(moves, [(10, 1), (45, 0)]);
    }

    #[test]
    fn a_leader_whose_clock_is_doubted_gives_way_but_leads_rather_than_one_that_stops() {
        let moves = handovers(|second, members| {
            set(&mut members[0], Unfit::DoubtedClock, true);
            members[1..].iter_mut().for_each(|other| set(other, Unfit::Stopping, second >= 10));
        });
        assert_eq!(moves, [(0, 1), (10, 0)]);
    }

    #[test]
    fn a_stopping_leader_passes_over_a_follower_whose_disk_hangs() {
        let moves = handovers(|_, members| {
            set(&mut members[0], Unfit::Stopping, true);
            set(&mut members[1], Unfit::HungDisk, true);
        });
        assert_eq!(moves, [(0, 2)]);
    }

    #[test]
    fn the_replica_that_has_the_routes_takes_over_and_stays() {
        let moves = handovers(|_, members| {
            members[0].handicap.unreached.peer_nodes = 3;
            members[1].handicap.unreached.proxies = 1;
        });
        assert_eq!(moves, [(3, 2)]);
    }

    #[test]
    fn a_peer_that_is_simply_down_moves_no_leader() {
        let moves = handovers(|second, members| {
            // The leader is the first to miss it, and the last to find it again.
            for (member, down) in members.iter_mut().zip([10..42, 12..40, 11..41]) {
                member.handicap.unreached.peer_nodes = if down.contains(&second) { 3 } else { 0 };
            }
        });
        assert_eq!(moves, []);
    }

    #[test]
    fn a_fault_that_all_share_moves_no_leader() {
        for fault in [Unfit::Stopping, Unfit::HungDisk] {
            let all = |_, members: &mut Vec<Member>| {
                members.iter_mut().for_each(|member| set(member, fault, true));
            };
            assert_eq!(handovers(all), []);
        }
    }

    #[test]
    fn leaders_are_not_spread_while_a_replica_is_catching_up() {
        let moves = handovers(|second, members| {
            set(&mut members[0], Unfit::Stopping, second == 0);
            members[2].lag = if second < 30 { 1_000 } else { 0 };
        });
        assert_eq!(moves, [(0, 1), (35, 0)]);
    }

    #[test]
    fn a_replica_that_is_being_moved_does_not_get_the_lead_back_for_its_routes() {
        let moves = handovers(|_, members| {
            members[1..].iter_mut().for_each(|member| member.handicap.unreached.proxies = 1);
            members.push(Member { is_voter: false, replaces: Some(0), ..Member::voter(3) });
        });
        assert_eq!(moves, [(0, 1)]);
    }
}
