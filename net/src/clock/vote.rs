//! Which time a set of clocks stands for.
//!
//! A datacenter's time is that of most of its clocks. When the two datacenters differ, the one
//! that has kept to the time on which they last agreed is right.

use kidoku_model::codec::{Archive, Decode, Encode};
use kidoku_model::{Span, Timestamp};

/// How a clock stands to the last time that its process found settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(super) enum Standing {
    /// There has been none since the process started.
    New,
    /// It has kept to that time.
    Confirmed,
    /// It has jumped from that time, or was outvoted. It can second a time, but not propose one.
    Strayed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    pub epoch: Timestamp,
    pub standing: Standing,
    /// Whether it is in the datacenter of the process that counts.
    pub is_local: bool,
}

/// Whose agreement settles a time that nobody has confirmed yet.
#[derive(Clone, Copy, Debug)]
pub(super) enum Quorum {
    /// With one datacenter: most of the processes that it lists.
    MostOf(usize),
    BothDatacenters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Settled,
    /// The local clocks agree, but too few others answer to confirm them.
    Unopposed,
    /// Every clock has left the settled time, and they agree on another.
    Jumped,
    Disputed,
}

/// The time that the clocks of one datacenter propose.
#[derive(Clone, Copy)]
struct Proposal {
    epoch: Timestamp,
    is_confirmed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MaxSkew(pub Span);

impl MaxSkew {
    pub fn allows(self, one: Timestamp, other: Timestamp) -> bool {
        one.0.abs_diff(other.0) <= self.0.0
    }

    /// The median, if most of the votes are close to it.
    fn majority<'a>(self, votes: impl IntoIterator<Item = &'a Vote>) -> Option<Timestamp> {
        let mut epochs: Vec<_> = votes.into_iter().map(|vote| vote.epoch).collect();
        epochs.sort();
        let median = *epochs.get(epochs.len() / 2)?;
        let close = epochs.iter().filter(|epoch| self.allows(**epoch, median)).count();
        (2 * close > epochs.len()).then_some(median)
    }

    /// Where there is no majority, as between two clocks, the confirmed ones decide.
    fn proposal(self, votes: &[Vote], is_local: bool) -> Option<Proposal> {
        let voters = votes
            .iter()
            .filter(|vote| vote.is_local == is_local && vote.standing != Standing::Strayed);
        let mut confirmed = voters.clone().filter(|vote| vote.standing == Standing::Confirmed);
        let epoch = self.majority(voters).or_else(|| self.majority(confirmed.clone()))?;
        Some(Proposal { epoch, is_confirmed: confirmed.any(|vote| self.allows(vote.epoch, epoch)) })
    }
}

/// What `votes` amount to, with the epoch that it is about. In a dispute that is the local
/// datacenter's, if it has one.
pub(super) fn count(
    votes: &[Vote],
    quorum: Quorum,
    max_skew: MaxSkew,
) -> (Finding, Option<Timestamp>) {
    let has_quorum = |epoch| {
        let close = || votes.iter().filter(move |vote| max_skew.allows(vote.epoch, epoch));
        match quorum {
            Quorum::MostOf(processes) => 2 * close().count() > processes,
            Quorum::BothDatacenters => {
                close().any(|vote| vote.is_local) && close().any(|vote| !vote.is_local)
            }
        }
    };
    let settled = |proposal: Proposal| (Finding::Settled, Some(proposal.epoch));
    let (ours, theirs) = (max_skew.proposal(votes, true), max_skew.proposal(votes, false));
    match (ours, theirs, max_skew.majority(votes)) {
        (Some(ours), Some(theirs), _) if max_skew.allows(ours.epoch, theirs.epoch) => settled(ours),
        (Some(ours), Some(theirs), _) if ours.is_confirmed != theirs.is_confirmed => {
            settled(if ours.is_confirmed { ours } else { theirs })
        }
        (Some(only), None, _) | (None, Some(only), _)
            if only.is_confirmed || has_quorum(only.epoch) =>
        {
            settled(only)
        }
        (Some(ours), None, Some(most))
            if votes.iter().all(|vote| vote.is_local) && max_skew.allows(ours.epoch, most) =>
        {
            (Finding::Unopposed, Some(ours.epoch))
        }
        (None, None, Some(most))
            if votes.iter().all(|vote| vote.standing == Standing::Strayed) && has_quorum(most) =>
        {
            (Finding::Jumped, Some(most))
        }
        _ => (Finding::Disputed, ours.map(|ours| ours.epoch)),
    }
}
