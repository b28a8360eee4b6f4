//! Whether a proxy can serve, for `/readyz`.
//!
//! Anyone may ask, and an answer takes a call to every shard. So callers share the round of calls
//! that is under way, and it runs to its end even if they all hang up.

use std::sync::Arc;

use kidoku_model::protocol::{Admin, Answer, Call};
use kidoku_model::{Code, Refusal};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

use super::carts::why_unserved;
use super::status::PROBE_TIMEOUT;
use crate::cluster::{Cluster, unexpected_answer};

type Verdict = Result<(), Refusal>;

pub struct Readiness {
    cluster: Arc<Cluster>,
    shards: Rounds,
    carts: Rounds,
}

impl Readiness {
    pub fn new(cluster: Arc<Cluster>) -> Self {
        Self { cluster, shards: Rounds::default(), carts: Rounds::default() }
    }

    /// Whether every shard has a leader that serves.
    pub async fn of_shards(&self) -> Verdict {
        let (cluster, deadline) = (self.cluster.clone(), self.deadline());
        self.shards.join(async move { cluster.check_ready(deadline).await }).await
    }

    /// Whether, beyond that, a cart write sent here could be decided.
    pub async fn for_carts(&self) -> Verdict {
        let (cluster, deadline) = (self.cluster.clone(), self.deadline());
        let carts = self.carts.join(async move { check_carts(&cluster, deadline).await });
        let (shards, carts) = tokio::join!(self.of_shards(), carts);
        shards.and(carts)
    }

    fn deadline(&self) -> Instant {
        self.cluster.deadline().min(Instant::now() + PROBE_TIMEOUT)
    }
}

async fn check_carts(cluster: &Cluster, deadline: Instant) -> Verdict {
    let call = Call::Admin(Admin::Carts);
    let check = async |shard| {
        let Answer::Carts(health) = cluster.call(shard, &call, true, deadline).await? else {
            return Err(unexpected_answer());
        };
        why_unserved(shard, Some(health))
            .map_or(Ok(()), |why| Err(Refusal::new(Code::HomeUnreachable, why)))
    };
    cluster.in_every_shard(check).await.map(drop)
}

/// The last round's verdict, once it has one.
#[derive(Default)]
struct Rounds(Mutex<Option<watch::Receiver<Option<Verdict>>>>);

impl Rounds {
    /// Runs `round`, unless one is under way.
    async fn join(&self, round: impl Future<Output = Verdict> + Send + 'static) -> Verdict {
        let mut verdict = {
            let mut last = self.0.lock();
            // A round drops its sender as it ends.
            last.take_if(|last| last.has_changed().is_err() || last.borrow().is_some());
            let start = || {
                let (sender, receiver) = watch::channel(None);
                tokio::spawn(async move { sender.send(Some(round.await)) });
                receiver
            };
            last.get_or_insert_with(start).clone()
        };
        let verdict = verdict.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        verdict.unwrap_or_else(|| Err(Refusal::unavailable("this proxy is stopping")))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    use std::time::Duration;

    use futures_util::FutureExt;
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn callers_share_a_round_even_one_whose_caller_hung_up_but_never_one_that_has_ended() {
        static BEGUN: AtomicU32 = AtomicU32::new(0);
        let round = async || {
            let number = BEGUN.fetch_add(1, Relaxed);
            tokio::time::sleep(Duration::from_secs(1)).await;
            Err(Refusal::unavailable(format!("round {number}")))
        };
        let rounds = Rounds::default();
        assert!(rounds.join(round()).now_or_never().is_none());
        for expected in ["round 0", "round 1"] {
            for verdict in join_all((0..100).map(|_| rounds.join(round()))).await {
                assert_eq!(verdict.unwrap_err().to_string(), expected);
            }
        }
        assert_eq!(BEGUN.load(Relaxed), 2);
    }
}
