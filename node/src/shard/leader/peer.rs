//! The leader's way to the other datacenter. With one datacenter there is no link, and nothing to
//! catch up with.

use std::sync::Arc;

use kidoku_model::protocol::{Call, Failure, LinkHealth, Response};
use kidoku_model::sites::Frame;
use kidoku_model::{Code, Damage, Decider, Error, Refusal, ShardState, SyncMode, Tally};
use kidoku_replication::{Incoming, Link, LinkDown, Shard, Shipper};
use tokio::sync::watch;
use tokio::time::timeout_at;
use tokio_util::sync::CancellationToken;

use super::proposer::Proposals;
use crate::shard::caller::{Caller, Via};
use crate::shard::data::ShardData;
use crate::shard::group::Group;
use crate::store::View;

/// The shard, as its link sees it.
pub struct LeaderShard {
    data: ShardData,
    proposals: Proposals,
}

impl Shard for LeaderShard {
    type Tables = View;

    fn state(&self) -> watch::Receiver<ShardState> {
        self.data.applier.progress.subscribe()
    }

    fn tables(&self) -> View {
        self.data.view()
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Damage> + Send + 'static,
    ) -> Result<T, Failure> {
        self.data.host.read_blocking(work).await
    }

    async fn propose<T: Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Decider<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Failure> {
        Ok(self.proposals.propose_with_priority(decide).await?.0)
    }

    async fn frame_after(&self, previous: Tally) -> Result<Option<Frame>, Failure> {
        self.data.frame_after(self.data.view(), previous).await
    }
}

#[derive(Clone)]
pub struct PeerLink {
    link: Option<Arc<Link<LeaderShard>>>,
    ended: CancellationToken,
}

impl PeerLink {
    /// Every wait on the link is given up once the term has `ended`.
    pub fn new(
        data: &ShardData,
        group: &Group,
        proposals: &Proposals,
        ended: CancellationToken,
    ) -> Self {
        let link = data.host.peer.clone().map(|peer| {
            let shard = LeaderShard { data: data.clone(), proposals: proposals.clone() };
            Arc::new(Link::new(shard, group.shard(), peer, group.is_warm()))
        });
        Self { link, ended }
    }

    /// `None` with one datacenter.
    pub fn link(&self) -> Option<&Link<LeaderShard>> {
        self.link.as_deref()
    }

    /// Ships this side's facts, until dropped.
    pub async fn run(&self) {
        match self.link() {
            Some(link) => Shipper { link }.run().await,
            None => std::future::pending().await,
        }
    }

    pub async fn receive(&self, incoming: Incoming) {
        if let Some(link) = self.link() {
            self.ended.run_until_cancelled(incoming.receive(link)).await;
        }
    }

    pub fn health(&self) -> LinkHealth {
        self.link().map_or(LinkHealth::None, Link::health)
    }

    /// See [`Link::explain`].
    pub fn explain(&self, failure: &str) -> String {
        self.link().map_or_else(|| failure.to_owned(), |link| link.explain(failure))
    }

    pub fn down(&self) -> Refusal {
        Refusal::new(
            Code::PeerUnreachable,
            self.explain("the link to the other datacenter is down"),
        )
    }

    /// Why a shard in this state, whose role is `Unsure`, decides no carts.
    pub fn why_unsure(&self, state: &ShardState) -> String {
        self.explain(if state.link.wants_reseed {
            "this datacenter lost data, and is waiting to be reseeded by the other"
        } else if state.link.stamp_at_cold_start.is_some() && !state.link.forced {
            "this datacenter was the cart home when it stopped, but may have been replaced; it \
             waits to hear from the other, or for a forced failover"
        } else if state.sync.has_peer_lost {
            "the other datacenter lost data, and this one waits to hear from the witness whether it is still the cart home"
        } else if state.sync.mode == SyncMode::Stalled {
            "the other datacenter is silent, and the witness has not let this one go on alone"
        } else if state.sync.mode == SyncMode::Reseeded {
            "this datacenter lost data, and waits to hear from the witness whether it is still the cart home"
        } else {
            "the cart home has moved, and this datacenter has yet to receive all that led up to that"
        })
    }

    /// Bounds a wait for the other datacenter by the caller's deadline and by this term.
    pub async fn wait(
        &self,
        caller: Caller,
        wait: impl Future<Output = Result<(), LinkDown>>,
    ) -> Result<(), Refusal> {
        let detail = match self.ended.run_until_cancelled(timeout_at(caller.deadline, wait)).await {
            Some(Ok(Ok(()))) => return Ok(()),
            Some(Ok(Err(LinkDown))) => return Err(self.down()),
            Some(Err(_)) => "the other datacenter did not answer in time",
            None => "the shard's leader changed while waiting for the other datacenter",
        };
        Err(Refusal::new(Code::PeerUnreachable, detail))
    }

    /// Passes a call on to the peer shard's leader.
    pub async fn call(&self, call: Call, caller: Caller) -> Response {
        let link = self.link().filter(|_| caller.via != Via::Link).ok_or_else(|| self.down())?;
        match timeout_at(caller.deadline, link.call_when_up(call, caller.deadline)).await {
            Ok(answer @ (Ok(_) | Err(Failure::Refused(_)))) => answer,
            _ => Err(self.down().into()),
        }
    }

    /// Waits until this shard holds all that the other datacenter has acknowledged.
    pub async fn catch_up(&self, caller: Caller) -> Result<(), Refusal> {
        match self.link() {
            Some(link) => Box::pin(self.wait(caller, link.barrier())).await,
            None => Ok(()),
        }
    }

    /// The same, for a chat or item that is unknown here and may have just been made there. Returns
    /// whether it succeeded, and leaves time to answer without the peer.
    pub async fn try_to_catch_up(&self, caller: Caller) -> bool {
        self.catch_up(caller.within(caller.time_left() * 3 / 4)).await.is_ok()
    }
}
