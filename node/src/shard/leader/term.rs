//! What a replica has only while it leads: the way to its proposer, and the link.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::link::Frame;
use kidoku_model::protocol::{Call, Failure, LinkHealth, Response};
use kidoku_model::{Code, Decider, Error, Position, Refusal, ShardState, Tables, Tally};
use kidoku_replication::{Incoming, Link, LinkDown, Shard};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::task_tracker::{TaskTracker, TaskTrackerToken};

use super::proposer::Proposals;
use crate::host::Host;
use crate::raft::log::Log;
use crate::raft::machine::Applier;
use crate::shard::leader::leadership::Mandate;
use crate::shard::{Caller, Recent, Replica, Via};

/// After a cold start, how long chats wait for the peer to say whether this side lost data.
const GREETING_GRACE: Duration = Duration::from_secs(3);

/// Before a handover: the least time for the peer to be told, and the most for writes to end.
const WIND_DOWN: (Duration, Duration) = (Duration::from_millis(10), Duration::from_secs(1));

pub struct Term {
    pub mandate: Mandate,
    pub proposals: Proposals,
    /// `None` with one datacenter.
    pub link: Option<Link<Led>>,
    pub ended: CancellationToken,
    /// The writes under way; closed to new ones when a handover begins.
    writes: TaskTracker,
    progress: watch::Receiver<ShardState>,
    greeting_due: Instant,
}

/// The shard, as its link sees it.
pub struct Led {
    host: Arc<Host>,
    applier: Arc<Applier>,
    log: Log,
    proposals: Proposals,
}

impl Shard for Led {
    fn state(&self) -> watch::Receiver<ShardState> {
        self.applier.progress.subscribe()
    }

    fn tables(&self) -> impl Tables + Send + 'static {
        self.applier.store.view()
    }

    async fn propose<T: Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Decider<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Failure> {
        Ok(self.proposals.insist(decide).await?.0)
    }

    async fn frame_after(&self, previous: Tally) -> Result<Option<Frame>, Failure> {
        let (view, log) = (self.applier.store.view(), self.log.clone());
        let origin = self.host.settings.policy.origin;
        self.host
            .read(move || Recent { view: &view, log: &log }.frame_after(origin, previous))
            .await
    }
}

impl Term {
    pub fn new(replica: &Replica, mandate: Mandate, proposals: Proposals) -> Self {
        let link = replica.host.peer.clone().map(|peer| {
            let (host, applier, log) =
                (replica.host.clone(), replica.applier.clone(), replica.log.clone());
            Link::new(
                Led { host, applier, log, proposals: proposals.clone() },
                replica.shard,
                peer,
                replica.is_warm(),
            )
        });
        let grace = if replica.is_warm() { Duration::ZERO } else { GREETING_GRACE };
        Self {
            mandate,
            proposals,
            link,
            ended: CancellationToken::new(),
            writes: TaskTracker::new(),
            progress: replica.applier.progress.subscribe(),
            greeting_due: Instant::now() + grace,
        }
    }

    pub async fn run_link(&self) {
        match &self.link {
            Some(link) => link.run().await,
            None => std::future::pending().await,
        }
    }

    /// A handover waits until the token is dropped.
    pub fn begin_write(&self) -> Result<TaskTrackerToken, Failure> {
        let token = self.writes.token();
        if self.writes.is_closed() { Err(Failure::Elsewhere(None)) } else { Ok(token) }
    }

    /// Lets writes that wait for the other datacenter finish: no successor could answer them.
    pub async fn wind_down(&self) {
        self.writes.close();
        if let Some(link) = &self.link {
            link.announce_leaving();
            sleep(WIND_DOWN.0).await;
        }
        timeout(WIND_DOWN.1, self.writes.wait()).await.ok();
    }

    /// For a call that has changed nothing: if the term ended under it, the next leader can answer.
    pub fn unless_ended<T>(&self, waited: Result<T, Refusal>) -> Result<T, Failure> {
        if self.ended.is_cancelled() { Err(Failure::Elsewhere(None)) } else { Ok(waited?) }
    }

    pub async fn receive_link(&self, incoming: Incoming) {
        if let Some(link) = &self.link {
            self.ended.run_until_cancelled(link.receive(incoming)).await;
        }
    }

    pub fn link_health(&self) -> LinkHealth {
        self.link.as_ref().map_or(LinkHealth::None, Link::health)
    }

    pub fn is_serving(&self) -> bool {
        let state = self.progress.borrow();
        self.link.is_none()
            || state.serves(false)
            || state.serves(Instant::now() >= self.greeting_due)
    }

    /// Waits until the shard serves calls, and holds `after`.
    pub async fn admit(&self, after: Position, caller: Caller) -> Result<(), Failure> {
        if self.is_serving() && self.progress.borrow().position().includes(after) {
            return Ok(());
        }
        let admitted =
            self.ended.run_until_cancelled(Box::pin(self.wait_to_admit(after, caller))).await;
        self.unless_ended(admitted.ok_or(Failure::Elsewhere(None))?)
    }

    async fn wait_to_admit(&self, after: Position, caller: Caller) -> Result<(), Refusal> {
        let mut progress = self.progress.clone();
        while !self.is_serving() {
            let now = Instant::now();
            if now >= caller.deadline {
                return Err(Refusal::unavailable(if progress.borrow().link.wants_reseed {
                    "this datacenter lost data, and is waiting to be reseeded by the other"
                } else {
                    "this datacenter has yet to meet the other; to go on alone, force a failover to it"
                }));
            }
            let wake = if now < self.greeting_due { self.greeting_due } else { caller.deadline };
            timeout_at(wake.min(caller.deadline), progress.changed()).await.ok();
        }
        let reached = match &self.link {
            Some(link) => self.across_link(caller, link.reach(after)).await.is_ok(),
            None => progress.borrow().position().includes(after),
        };
        let detail = "this datacenter does not hold the writes that the token or cursor stands for";
        reached.then_some(()).ok_or_else(|| Refusal::new(Code::TokenNotReached, detail))
    }

    /// Bounds a wait for the other datacenter by the caller's deadline and by this term.
    pub async fn across_link(
        &self,
        caller: Caller,
        wait: impl Future<Output = Result<(), LinkDown>>,
    ) -> Result<(), Refusal> {
        let detail = match self.ended.run_until_cancelled(timeout_at(caller.deadline, wait)).await {
            Some(Ok(Ok(()))) => return Ok(()),
            Some(Ok(Err(LinkDown))) => return Err(link_down()),
            Some(Err(_)) => "the other datacenter did not answer in time",
            None => "the shard's leader changed while waiting for the other datacenter",
        };
        Err(Refusal::new(Code::PeerUnreachable, detail))
    }

    /// Passes a call on to the peer shard's leader.
    pub async fn ask_peer(&self, call: Call, caller: Caller) -> Response {
        let link = self.link.as_ref().filter(|_| caller.via != Via::Link).ok_or_else(link_down)?;
        match timeout_at(caller.deadline, link.call(call, caller.patience())).await {
            Ok(answer @ (Ok(_) | Err(Failure::Refused(_)))) => answer,
            _ => Err(link_down().into()),
        }
    }

    /// Waits until this shard holds all that the other datacenter has acknowledged.
    pub async fn catch_up(&self, caller: Caller) -> Result<(), Refusal> {
        match &self.link {
            Some(link) => Box::pin(self.across_link(caller, link.barrier())).await,
            None => Ok(()),
        }
    }

    /// The same, for a name that is missing here. It leaves time to answer without the peer.
    pub async fn try_to_catch_up(&self, caller: Caller) -> bool {
        self.catch_up(caller.within(caller.patience() * 3 / 4)).await.is_ok()
    }
}

pub fn link_down() -> Refusal {
    Refusal::new(Code::PeerUnreachable, "the link to the other datacenter is down")
}
