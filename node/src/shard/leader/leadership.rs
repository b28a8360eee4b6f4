//! Becoming leader, staying sure of it, and handing it on.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use kidoku_model::agenda::Agenda;
use kidoku_model::protocol::Failure;
use openraft::async_runtime::WatchReceiver;
use openraft::impls::ProgressResponder;
use openraft::type_config::alias::CommittedLeaderIdOf;
use openraft::{Instant as _, ReadPolicy};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::proposer::Proposer;
use crate::raft::{Batch, FOLLOWER_PROMISE, LEASE, Metrics, ReplicaId, Types};
use crate::shard::{Replica, Term};

/// A leader that has heard from no majority for this long has surely been replaced.
const FORSAKEN_AFTER: Duration = Duration::from_secs(3);
const WATCH_EVERY: Duration = Duration::from_millis(250);

/// The election that a leader's decisions rest on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mandate(CommittedLeaderIdOf<Types>);

impl Mandate {
    /// The replica's mandate, if a majority has backed it within `time`.
    fn held(metrics: &Metrics, time: Duration) -> Option<Self> {
        let is_alone = metrics.membership_config.voter_ids().eq([metrics.id]);
        let is_backed =
            is_alone || metrics.last_quorum_acked.is_some_and(|acked| acked.elapsed() < time);
        (metrics.state.is_leader() && is_backed).then(|| Self(*metrics.vote.leader_id()))
    }
}

fn deposed() -> Failure {
    Failure::Elsewhere(None)
}

impl Replica {
    fn holds(&self, mandate: &Mandate, time: Duration) -> bool {
        self.metrics(|metrics| Mandate::held(metrics, time)) == Some(*mandate)
    }

    /// Succeeds if no other leader can have acknowledged a write before this call.
    pub(crate) async fn confirm(&self, mandate: &Mandate) -> Result<(), Failure> {
        if self.holds(mandate, LEASE) {
            return Ok(());
        }
        match Box::pin(self.raft.ensure_linearizable(ReadPolicy::ReadIndex)).await {
            Ok(read) if *read.committed_leader_id() == mandate.0 => Ok(()),
            _ => Err(self.elsewhere()),
        }
    }

    /// Returns once the batch is applied. One decided under an earlier mandate is refused.
    pub(crate) async fn commit(&self, mandate: &Mandate, batch: Batch) -> Result<(), Failure> {
        let (responder, applied) = ProgressResponder::complete_only();
        self.raft
            .write(batch)
            .with_leader(mandate.0)
            .responder(responder)
            .await
            .map_err(|_| deposed())?;
        applied.await.map_err(|_| deposed())?.map(drop).map_err(|_| deposed())
    }

    /// Leads whenever Raft says so, until dropped.
    pub async fn keep_leading(self: Arc<Self>) {
        let mut changes = self.raft.server_metrics();
        loop {
            if let Err(fatal) = self.metrics(|metrics| metrics.running_state.clone()) {
                self.host.halt.because(format_args!("shard {}: {fatal}", self.shard));
                return;
            }
            let Some(mandate) = self.metrics(|metrics| Mandate::held(metrics, LEASE)) else {
                let is_elected = self.metrics(|metrics| metrics.state.is_leader());
                let patience = if is_elected { Duration::from_millis(5) } else { WATCH_EVERY };
                timeout(patience, changes.changed()).await.ok();
                continue;
            };
            let forsaken = async {
                while self.holds(&mandate, FORSAKEN_AFTER) {
                    timeout(WATCH_EVERY, changes.changed()).await.ok();
                }
            };
            let successor = tokio::select! {
                ended = self.lead(mandate) => ended.ok(),
                () = forsaken => None,
            };
            self.end_term();
            match successor {
                Some(successor) => self.hand_over(successor, &mandate).await,
                None => sleep(Duration::from_millis(20)).await,
            }
        }
    }

    pub fn end_term(&self) {
        if let Some(term) = self.term.send_replace(None) {
            term.ended.cancel();
            tracing::debug!(shard = %self.shard, "no longer leading");
        }
    }

    /// Returns the replica to hand over to, once nothing is in flight.
    async fn lead(self: &Arc<Self>, mandate: Mandate) -> Result<ReplicaId, Failure> {
        // Once an entry of our own is applied, so is all that any earlier leader left in the log.
        let blank = self.raft.write_blank().await.map_err(|_| deposed())?;
        if *blank.log_id.committed_leader_id() != mandate.0 {
            return Err(deposed());
        }
        let view = self.applier.store.view();
        let (proposer, proposals) =
            Proposer::new(self.host.read(move || Agenda::rebuild(&view)).await?);
        let term = Arc::new(Term::new(self, mandate, proposals));

        let stop = CancellationToken::new();
        let (replica, stopped) = (self.clone(), stop.clone());
        let proposer =
            tokio::spawn(async move { proposer.run(&replica, &mandate, &stopped).await });
        let mut proposer = tokio_util::task::AbortOnDropHandle::new(proposer);
        let serve = async {
            if term.link.is_some() && !self.is_warm() {
                term.proposals.insist(|decider| Ok(decider.start_cold()?)).await?;
            }
            self.warm.store(true, Relaxed);
            self.term.send_replace(Some(term.clone()));
            tracing::debug!(shard = %self.shard, "leading");
            let retire = async {
                let successor = self.steward().await;
                term.wind_down().await;
                successor
            };
            tokio::select! {
                successor = retire => Ok::<_, Failure>(successor),
                _ = async { tokio::join!(term.run_link(), self.keep_forgetting(&term)) } => Err(deposed()),
            }
        };
        let successor = tokio::select! {
            _ = &mut proposer => return Err(deposed()),
            successor = serve => successor?,
        };
        stop.cancel();
        proposer.await.ok();
        Ok(successor)
    }

    async fn hand_over(&self, successor: ReplicaId, mandate: &Mandate) {
        timeout(FORSAKEN_AFTER, self.give_seat_to(successor)).await.ok();
        self.raft.trigger().transfer_leader(successor).await.ok();
        // A transfer releases the followers from their promise, so the lease must not be used again.
        let mut changes = self.raft.server_metrics();
        let replaced = async {
            while self.holds(mandate, Duration::MAX) && changes.changed().await.is_ok() {}
        };
        timeout(2 * FOLLOWER_PROMISE, replaced).await.ok();
    }
}
