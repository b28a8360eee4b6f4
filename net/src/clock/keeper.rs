//! Which time one process goes by, from one count of the clocks to the next.

use kidoku_model::{Span, Timestamp};

use super::vote::{Finding, MaxSkew, Quorum, Standing, Vote, count};

/// A jump that every clock makes is ignored for this long, in case it is taken back. Not for
/// longer, since it is also how a machine that was paused returns to the right time.
pub(super) const FOLLOW_JUMP_AFTER: Span = Span::seconds(30);
/// A time that nothing confirms or opposes counts as settled once it has stood for this long.
pub(super) const PRESUME_AFTER: Span = Span::seconds(3_600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    /// Of the time to go by.
    pub epoch: Timestamp,
    pub finding: Finding,
}

pub(super) struct Keeper {
    max_skew: MaxSkew,
    /// The epoch that was last found settled.
    confirmed: Option<Timestamp>,
    /// What the counts have been finding, and what the stopwatch showed when they began to.
    streak: Option<(Finding, Timestamp, Span)>,
}

impl Keeper {
    pub fn new(max_skew: MaxSkew) -> Self {
        Self { max_skew, confirmed: None, streak: None }
    }

    /// Of this process's clock, whose epoch is `own`.
    pub fn standing(&self, own: Timestamp) -> Standing {
        match self.confirmed {
            None => Standing::New,
            Some(confirmed) if self.max_skew.allows(confirmed, own) => Standing::Confirmed,
            Some(_) => Standing::Strayed,
        }
    }

    pub fn judge(
        &mut self,
        stopwatch: Span,
        own: Timestamp,
        others: impl IntoIterator<Item = Vote>,
        quorum: Quorum,
    ) -> Verdict {
        let mut votes = vec![Vote { epoch: own, standing: self.standing(own), is_local: true }];
        votes.extend(others);
        let (finding, found) = count(&votes, quorum, self.max_skew);
        let found = found.filter(|found| !self.max_skew.allows(*found, own)).unwrap_or(own);
        let stood = self.extend_streak(finding, found, stopwatch);
        match finding {
            Finding::Settled => self.confirm(found),
            Finding::Jumped if stood >= PRESUME_AFTER => self.confirm(found),
            Finding::Jumped if stood >= FOLLOW_JUMP_AFTER => Verdict { epoch: found, finding },
            // Not confirmed, so it will not overrule the other datacenter when that returns.
            Finding::Unopposed if stood >= PRESUME_AFTER => {
                Verdict { epoch: found, finding: Finding::Settled }
            }
            _ => Verdict { epoch: self.confirmed.unwrap_or(found), finding },
        }
    }

    fn confirm(&mut self, epoch: Timestamp) -> Verdict {
        self.confirmed = Some(epoch);
        Verdict { epoch, finding: Finding::Settled }
    }

    /// Returns for how long every count has found this.
    fn extend_streak(&mut self, finding: Finding, epoch: Timestamp, stopwatch: Span) -> Span {
        self.streak.take_if(|(was, at, _)| *was != finding || !self.max_skew.allows(*at, epoch));
        let (.., since) = self.streak.get_or_insert((finding, epoch, stopwatch));
        Span(stopwatch.0.saturating_sub(since.0))
    }
}
