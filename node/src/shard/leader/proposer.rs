//! Group commit: the one task that decides for a shard.
//!
//! It takes whatever arrived while the last batch was in flight, decides it on an overlay, and
//! proposes one entry. Every answer waits for that entry, refusals and repeats included, because
//! they may rest on an earlier command of the same batch. Nothing in here waits for the other
//! datacenter.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::protocol::Failure;
use kidoku_model::{Agenda, Code, Damage, Decider, Error, Refusal, Timestamp};
use tokio::sync::mpsc;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::proposal::{self, Commit, Committed, Job};
use crate::raft::machine::Prepared;
use crate::raft_types::Batch;
use crate::shard::data::ShardData;
use crate::shard::group::Lease;

/// Calls waiting for a shard; past this they are turned away.
const QUEUE: usize = 8_192;
/// A batch takes no more work past this size, which bounds what one commit makes others wait.
pub const BATCH_BYTES: usize = 512 << 10;
const BATCH_CALLS: usize = 1_024;
/// Timers are looked at this often at least, in case the time jumps or becomes settled.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// The way in to a proposer.
#[derive(Clone)]
pub struct Proposals {
    callers: mpsc::Sender<Box<dyn Job>>,
    /// For the link and the operator, so that neither waits behind a full queue.
    priority: mpsc::Sender<Box<dyn Job>>,
    leaving: CancellationToken,
}

impl Proposals {
    /// Runs `decide` in a coming batch, and returns once that is applied. A full queue refuses it.
    pub async fn try_propose<T: Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Decider<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Committed<T> {
        let (job, receipt) = proposal::new(decide);
        if let Err(mpsc::error::TrySendError::Full(_)) = self.callers.try_send(job) {
            return Err(
                Refusal::new(Code::Unavailable, "the shard has too many writes waiting").into()
            );
        }
        receipt.committed(self.leaving.cancelled()).await
    }

    /// The same, but ahead of the callers' queue, and waiting for a place instead of being refused.
    pub async fn propose_with_priority<T: Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Decider<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Committed<T> {
        let (job, receipt) = proposal::new(decide);
        self.priority.send(job).await.ok();
        receipt.committed(std::future::pending()).await
    }

    /// From now on, callers whose batch has not been proposed are sent on to the next leader.
    pub fn turn_callers_away(&self) {
        self.leaving.cancel();
    }

    pub fn queued(&self) -> usize {
        QUEUE - self.callers.capacity()
    }
}

pub struct Proposer {
    data: ShardData,
    lease: Lease,
    callers: mpsc::Receiver<Box<dyn Job>>,
    priority: mpsc::Receiver<Box<dyn Job>>,
    agenda: Agenda,
}

/// What the tables say is left to do.
pub async fn read_agenda(data: &ShardData) -> Result<Agenda, Failure> {
    let view = data.view();
    data.host.read_blocking(move || Agenda::rebuild(&view)).await
}

impl Proposer {
    pub fn new(data: ShardData, lease: Lease, agenda: Agenda) -> (Self, Proposals) {
        let (callers, priority) = (mpsc::channel(QUEUE), mpsc::channel(16));
        let leaving = CancellationToken::new();
        let proposals = Proposals { callers: callers.0, priority: priority.0, leaving };
        (Self { data, lease, callers: callers.1, priority: priority.1, agenda }, proposals)
    }

    /// Runs until a batch fails, or until `stop`, after which it proposes nothing more.
    pub async fn run(mut self, stop: CancellationToken) -> Result<(), Failure> {
        stop.run_until_cancelled(self.data.host.clock.compared()).await;
        let (host, mut jobs) = (self.data.host.clone(), Vec::new());
        while !stop.is_cancelled() {
            let first = match self.next_ready() {
                Some(job) => Some(job),
                None => self.wait(&stop).await,
            };
            // Calls that have already arrived get to join this batch; an idle shard loses nothing.
            tokio::task::yield_now().await;
            let prepared = host.table_reads.run(|| self.decide(first, &mut jobs));
            let prepared = prepared.map_err(|damage| host.halt.because(damage))?;
            // Deciding may have waited for the disk, and outlasted its callers or the whole term.
            if prepared.is_some() && (stop.is_cancelled() || !jobs.iter_mut().all(|job| job.bind()))
            {
                jobs.drain(..).for_each(|mut job| job.send_elsewhere());
                // The agenda has taken in that batch. Forwarded writes still need the link's facts.
                if let Some(rebuilt) = stop.run_until_cancelled(read_agenda(&self.data)).await {
                    self.agenda = rebuilt?;
                }
                continue;
            }
            let touched =
                prepared.as_ref().map(|prepared| prepared.touched.clone()).unwrap_or_default();
            match prepared {
                Some(prepared) => {
                    let batch = Batch(prepared.entry.clone());
                    *self.data.applier.prepared.lock() = Some(prepared);
                    self.lease.commit(batch).await?;
                }
                None if jobs.is_empty() => continue,
                None => self.lease.check_lease().await?,
            }
            let commit = Arc::new(Commit { moment: self.data.view().moment(), touched });
            jobs.drain(..).for_each(|mut job| job.finish(&commit));
        }
        Ok(())
    }

    fn next_ready(&mut self) -> Option<Box<dyn Job>> {
        self.priority.try_recv().or_else(|_| self.callers.try_recv()).ok()
    }

    /// Returns `None` when it is time for a tick.
    async fn wait(&mut self, stop: &CancellationToken) -> Option<Box<dyn Job>> {
        let due = self.agenda.due(&self.data.state(), self.data.policy());
        let (clock, is_time_unsettled) = (&self.data.host.clock, self.agenda.is_time_unsettled);
        let timer = async {
            match due {
                Timestamp::NEVER if !is_time_unsettled => std::future::pending().await,
                due => sleep(LONGEST_SLEEP.min((due - clock.now()).into())).await,
            }
        };
        tokio::select! {
            biased;
            job = self.priority.recv() => job,
            Some(job) = self.callers.recv() => Some(job),
            () = timer => None,
            () = stop.cancelled() => None,
        }
    }

    fn decide(
        &mut self,
        mut first: Option<Box<dyn Job>>,
        jobs: &mut Vec<Box<dyn Job>>,
    ) -> Result<Option<Prepared>, Damage> {
        let view = self.data.view();
        let settled = self.data.host.clock.settled_now();
        let now = settled.unwrap_or_else(|| self.data.host.clock.now());
        self.agenda.is_time_unsettled = settled.is_none();
        let mut decider = Decider::open(&view, &mut self.agenda, self.data.policy(), now)?;
        kidoku_model::tick(&mut decider)?;
        // Callers get a turn in every batch, however much the link has brought.
        for queue in [&mut self.priority, &mut self.callers] {
            let start = decider.bytes();
            while jobs.len() < BATCH_CALLS
                && decider.bytes() - start < BATCH_BYTES
                && let Some(mut job) = first.take().or_else(|| queue.try_recv().ok())
            {
                job.decide(&mut decider)?;
                jobs.push(job);
            }
        }
        Ok(decider.close()?.map(|(entry, effects)| Prepared::new(entry, effects)))
    }
}
