//! Holds a call back until the shard may answer it.
//!
//! After a cold start this datacenter may have lost data without knowing, so the shard waits for
//! its peer's greeting. A call that carries a token also waits for the writes that it stands for.

use std::time::Duration;

use kidoku_model::protocol::Failure;
use kidoku_model::{Code, Position, Refusal, ShardState};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::peer::PeerLink;
use crate::shard::caller::Caller;

/// After a cold start, how long chats wait for the peer to say whether this side lost data.
const GREETING_GRACE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Admission {
    progress: watch::Receiver<ShardState>,
    peer: PeerLink,
    ended: CancellationToken,
    greeting_due: Instant,
}

impl Admission {
    pub fn new(
        progress: watch::Receiver<ShardState>,
        peer: PeerLink,
        is_warm: bool,
        ended: CancellationToken,
    ) -> Self {
        let grace = if is_warm { Duration::ZERO } else { GREETING_GRACE };
        Self { progress, peer, ended, greeting_due: Instant::now() + grace }
    }

    /// Runs `wait`, or returns `None` as soon as the term ends.
    pub async fn during_term<T>(&self, wait: impl Future<Output = T>) -> Option<T> {
        self.ended.run_until_cancelled(wait).await
    }

    /// For a call that has changed nothing: if the term ended under it, the next leader can answer.
    pub fn unless_ended<T>(&self, waited: Result<T, Refusal>) -> Result<T, Failure> {
        if self.ended.is_cancelled() { Err(Failure::Elsewhere(None)) } else { Ok(waited?) }
    }

    pub fn is_serving(&self) -> bool {
        let state = self.progress.borrow();
        self.peer.link().is_none()
            || state.serves(false)
            || state.serves(Instant::now() >= self.greeting_due)
    }

    /// Waits until the shard serves calls, and holds `after`.
    pub async fn admit(&self, after: Position, caller: Caller) -> Result<(), Failure> {
        if self.is_serving() && self.progress.borrow().position().includes(after) {
            return Ok(());
        }
        let admitted = self.during_term(Box::pin(self.wait_to_admit(after, caller))).await;
        self.unless_ended(admitted.ok_or(Failure::Elsewhere(None))?)
    }

    async fn wait_to_admit(&self, after: Position, caller: Caller) -> Result<(), Refusal> {
        let mut progress = self.progress.clone();
        while !self.is_serving() {
            let now = Instant::now();
            if now >= caller.deadline {
                let why = if progress.borrow().link.wants_reseed {
                    "this datacenter lost data, and is waiting to be reseeded by the other"
                } else {
                    "this datacenter has yet to meet the other; to go on alone, force a failover to it"
                };
                return Err(Refusal::unavailable(self.peer.explain(why)));
            }
            let wake = if now < self.greeting_due { self.greeting_due } else { caller.deadline };
            timeout_at(wake.min(caller.deadline), progress.changed()).await.ok();
        }
        // `stale` says that waiting longer would not have helped.
        let mut stale = self.peer.link().is_none();
        let reached = match self.peer.link() {
            Some(link) => {
                let reach = async { link.reach(after).await.inspect_err(|_| stale = true) };
                self.peer.wait(caller, reach).await.is_ok()
            }
            None => progress.borrow().position().includes(after),
        };
        let detail = "this datacenter does not hold the writes that the token or cursor stands for";
        reached
            .then_some(())
            .ok_or_else(|| Refusal { stale, ..Refusal::new(Code::TokenNotReached, detail) })
    }
}
