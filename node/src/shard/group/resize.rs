//! How a group gets to the number of voters that it should have, as a rule that is handed the group.
//!
//! It never has two, which would stop when either did. So it grows once both new replicas have
//! caught up, and shrinks straight to its leader, which holds all that was acknowledged.

use std::collections::BTreeSet;

use super::succession::Member;
use crate::raft_types::ReplicaId;

#[derive(Debug, PartialEq, Eq)]
pub enum Resize {
    /// These learners become voters.
    Promote(BTreeSet<ReplicaId>),
    /// These learners are no longer needed.
    Dismiss(BTreeSet<ReplicaId>),
    /// All voters but the leader leave, once it is the one that should lead.
    Shrink,
}

/// The learners that take over from no voter.
pub fn joiners(members: &[Member]) -> impl Iterator<Item = &Member> {
    let is_voter = |id| members.iter().any(|member| member.is_voter && member.id == id);
    members.iter().filter(move |it| !it.is_voter && !it.replaces.is_some_and(is_voter))
}

/// The next change towards `wanted` voters, if one can be made now.
pub fn next(members: &[Member], wanted: usize) -> Option<Resize> {
    let voters = members.iter().filter(|member| member.is_voter).count();
    if voters < wanted {
        let ready = joiners(members).filter(|member| member.is_healthy()).map(|member| member.id);
        let ready: BTreeSet<_> = ready.take(wanted - voters).collect();
        return (voters + ready.len() == wanted).then_some(Resize::Promote(ready));
    }
    let needless: BTreeSet<_> = if voters > wanted {
        members.iter().filter(|member| !member.is_voter).map(|member| member.id).collect()
    } else {
        joiners(members).map(|member| member.id).collect()
    };
    if !needless.is_empty() {
        return Some(Resize::Dismiss(needless));
    }
    (voters > 1 && wanted == 1).then_some(Resize::Shrink)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn learner(id: ReplicaId, replaces: Option<ReplicaId>) -> Member {
        Member { is_voter: false, replaces, ..Member::voter(id) }
    }

    #[test]
    fn a_group_grows_only_once_both_new_replicas_have_caught_up() {
        let mut members = [Member::voter(0), learner(1, None), learner(2, None)];
        assert_eq!(next(&members[..2], 3), None);
        assert_eq!(next(&members, 3), Some(Resize::Promote([1, 2].into())));
        members[2].lag = 1_000;
        assert_eq!(next(&members, 3), None);
    }

    #[test]
    fn a_growth_that_is_called_off_drops_its_learners_and_spares_a_move() {
        let members = [Member::voter(0), learner(1, None), learner(2, Some(0))];
        assert_eq!(next(&members, 3), None);
        assert_eq!(next(&members, 1), Some(Resize::Dismiss([1].into())));
    }

    #[test]
    fn a_group_drops_its_learners_before_it_shrinks() {
        let members = [Member::voter(0), Member::voter(1), Member::voter(2), learner(3, Some(2))];
        assert_eq!(next(&members, 3), None);
        assert_eq!(next(&members, 1), Some(Resize::Dismiss([3].into())));
        assert_eq!(next(&members[..3], 1), Some(Resize::Shrink));
        assert_eq!(next(&members[..1], 1), None);
    }
}
