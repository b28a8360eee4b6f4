//! One caller's work for the proposer, and what the caller learns of it.
//!
//! Until its batch is handed to Raft, a proposal has changed nothing, even if it has been decided.
//! Its caller may therefore withdraw it and go to another leader, without waiting for a proposer
//! that is stuck in a table read.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use kidoku_model::protocol::{Failure, Moment};
use kidoku_model::{Damage, Decider, Error, Refusal, Touched};
use tokio::sync::oneshot;

/// A batch that is applied.
pub struct Commit {
    pub moment: Moment,
    pub touched: Arc<Touched>,
}

pub type Committed<T> = Result<(T, Arc<Commit>), Failure>;

/// A [`Proposal`] of any type, as the queues hold it.
pub trait Job: Send {
    fn decide(&mut self, decider: &mut Decider<'_>) -> Result<(), Damage>;
    /// Ends the time in which it can be withdrawn. If this fails, its batch must not be proposed.
    fn bind(&mut self) -> bool;
    /// For a job whose batch was not proposed after all.
    fn send_elsewhere(&mut self);
    fn finish(&mut self, commit: &Arc<Commit>);
}

/// Taken once: by the proposer to bind the job, or by the caller to withdraw it.
#[derive(Clone, Default)]
struct Claim(Arc<AtomicBool>);

impl Claim {
    fn take(&self) -> bool {
        !self.0.swap(true, SeqCst)
    }
}

struct Proposal<F, T> {
    decide: Option<F>,
    decided: Option<Result<T, Refusal>>,
    claim: Claim,
    reply: Option<oneshot::Sender<Committed<T>>>,
}

impl<F, T> Job for Proposal<F, T>
where
    F: FnOnce(&mut Decider<'_>) -> Result<T, Error> + Send,
    T: Send,
{
    fn decide(&mut self, decider: &mut Decider<'_>) -> Result<(), Damage> {
        let is_awaited = self.reply.as_ref().is_some_and(|reply| !reply.is_closed());
        if let Some(decide) = self.decide.take().filter(|_| is_awaited) {
            self.decided = Some(Error::split(decide(decider))?);
        }
        Ok(())
    }

    fn bind(&mut self) -> bool {
        self.decided.is_none() || self.claim.take()
    }

    fn send_elsewhere(&mut self) {
        self.reply.take().map(|reply| reply.send(Err(Failure::Elsewhere(None))));
    }

    fn finish(&mut self, commit: &Arc<Commit>) {
        if let (Some(decided), Some(reply)) = (self.decided.take(), self.reply.take()) {
            reply.send(decided.map(|value| (value, commit.clone())).map_err(Failure::Refused)).ok();
        }
    }
}

/// The caller's end of a job.
pub struct Receipt<T> {
    claim: Claim,
    replied: oneshot::Receiver<Committed<T>>,
}

pub fn new<T: Send + 'static>(
    decide: impl FnOnce(&mut Decider<'_>) -> Result<T, Error> + Send + 'static,
) -> (Box<dyn Job>, Receipt<T>) {
    let ((reply, replied), claim) = (oneshot::channel(), Claim::default());
    let (decide, reply) = (Some(decide), Some(reply));
    let job = Proposal { decide, decided: None, claim: claim.clone(), reply };
    (Box::new(job), Receipt { claim, replied })
}

impl<T> Receipt<T> {
    /// However the term ends, the caller learns whether their command can have reached the log.
    /// Once `leave` is ready, the job is withdrawn if it still can be.
    pub async fn committed(mut self, leave: impl Future<Output = ()>) -> Committed<T> {
        let replied = tokio::select! {
            biased;
            replied = &mut self.replied => replied,
            () = leave => match self.claim.take() {
                true => return Err(Failure::Elsewhere(None)),
                false => self.replied.await,
            },
        };
        replied.unwrap_or_else(|_| match self.claim.take() {
            true => Err(Failure::Elsewhere(None)),
            false => Err(Failure::Lost("the shard's leader changed during the write".to_owned())),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use futures_util::FutureExt;

    use super::*;

    type Decide = fn(&mut Decider<'_>) -> Result<u8, Error>;

    /// A job that has been decided, but not yet bound.
    fn decided() -> (Box<dyn Job>, Receipt<u8>) {
        let ((reply, replied), claim) = (oneshot::channel(), Claim::default());
        let decide = None::<Decide>;
        let job =
            Proposal { decide, decided: Some(Ok(7)), claim: claim.clone(), reply: Some(reply) };
        (Box::new(job), Receipt { claim, replied })
    }

    #[test]
    fn a_job_that_was_decided_and_then_withdrawn_keeps_its_batch_from_being_proposed() {
        let (mut job, receipt) = decided();
        let told = receipt.committed(ready(())).now_or_never();
        assert!(matches!(told, Some(Err(Failure::Elsewhere(_)))));
        assert!(!job.bind());
    }

    #[test]
    fn a_bound_job_cannot_be_withdrawn_and_gets_its_result() {
        let (mut job, receipt) = decided();
        assert!(job.bind());
        let mut told = Box::pin(receipt.committed(ready(())));
        assert!(told.as_mut().now_or_never().is_none());
        job.finish(&Arc::new(Commit { moment: Moment::default(), touched: Arc::default() }));
        assert!(matches!(told.now_or_never(), Some(Ok((7, _)))));
    }

    #[test]
    fn a_term_that_ends_loses_only_the_jobs_that_may_have_reached_the_log() {
        let is_lost = |end: fn(&mut dyn Job)| {
            let (mut job, receipt) = decided();
            end(&mut *job);
            drop(job);
            matches!(receipt.committed(pending()).now_or_never(), Some(Err(Failure::Lost(_))))
        };
        assert!(!is_lost(|_| ()));
        assert!(is_lost(|job| assert!(job.bind())));
        assert!(!is_lost(|job| {
            assert!(job.bind());
            job.send_elsewhere();
        }));
    }
}
