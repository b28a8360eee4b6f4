//! The built-in worker: claims external requests and posts them to `cart.backend.url`.
//!
//! It is a worker like any other, so its requests run at most once for the same reason. It claims
//! only what it can start at once; the rest stay in their queues, where they can still time out.

mod backend;
mod limiter;

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::cart::{CartCommand, Lane, RequestView, Status, Transition};
use kidoku_model::{Command, Span};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until, timeout};

pub use backend::BackendSettings;
use backend::{Backend, Verdict};
use limiter::Limiter;

use crate::Proxy;
use crate::cart::claims::Claimer;
use crate::http::StartError;

/// How soon a change of home, or of the number of live proxies, is acted on.
const RECHECK: Duration = Duration::from_millis(250);
/// How far behind its rate a lane may fall and still make it up, since claiming takes time too.
const BURST: Duration = Duration::from_millis(50);
const RETRY_PAUSE: (Duration, Duration) = (Duration::from_millis(50), Duration::from_secs(2));

/// The most that all of a datacenter's built-in workers do together in one lane.
#[derive(Clone, Copy, Debug)]
pub struct LaneLimits {
    /// Starts a second.
    pub rate: Option<f64>,
    pub concurrency: usize,
}

pub struct Worker {
    backend: Backend,
    lease: Duration,
    pub limiter: Mutex<Limiter>,
    finished: Notify,
}

impl Worker {
    pub fn new(settings: BackendSettings) -> Result<Self, StartError> {
        let lease = (3 * settings.timeout).max(Duration::from_secs(30));
        Ok(Self {
            backend: Backend::new(settings)?,
            lease,
            limiter: Mutex::default(),
            finished: Notify::new(),
        })
    }

    /// Works one lane until the proxy stops.
    pub async fn run(self: Arc<Self>, proxy: Arc<Proxy>, lane: Lane) {
        let limits = proxy.settings.lanes[lane as usize];
        let mut claimer = Claimer::new(&proxy, Some(lane), self.lease.into());
        // When an even pace would start the next request.
        let mut next = Instant::now();
        while !proxy.stopping.is_cancelled() {
            let (rank, proxies) = proxy.siblings.rank();
            let ceiling =
                limits.concurrency / proxies + usize::from(rank < limits.concurrency % proxies);
            let finished = self.finished.notified();
            let mut room = self.limiter.lock().room(lane, ceiling);
            if room == 0 {
                timeout(RECHECK, finished).await.ok();
                continue;
            }
            let sharers = proxies.min(limits.concurrency) as f64;
            let interval = limits.rate.map(|rate| Duration::from_secs_f64(sharers / rate));
            if let Some(interval) = interval {
                next = next.max(Instant::now() - BURST);
                let Some(behind) = Instant::now().checked_duration_since(next) else {
                    sleep_until(next.min(Instant::now() + RECHECK)).await;
                    continue;
                };
                room = room.min(1 + behind.div_duration_f64(interval) as usize);
            }

            // Keyed, so that a claim whose reply is lost is asked for again rather than left in doubt.
            let key = format!("{:032x}", fastrand::u128(..)).parse().ok();
            let is_home = |shard| proxy.cluster.shard(shard).route.borrow().decides_carts;
            let leased = Instant::now() + self.lease;
            let taken = claimer
                .take(room.min(1_000) as u16, key.as_ref(), &proxy.own_terms(), is_home)
                .await;
            let Ok(taken) = taken else {
                sleep(RECHECK).await;
                continue;
            };
            if taken.is_empty() {
                claimer.wait(Instant::now() + RECHECK).await;
            }
            next += interval.unwrap_or_default() * taken.len() as u32;
            for request in taken {
                self.limiter.lock().start(lane);
                proxy.work.spawn(self.clone().carry_out(proxy.clone(), request, leased));
            }
        }
    }

    async fn carry_out(
        self: Arc<Self>,
        proxy: Arc<Proxy>,
        mut request: RequestView,
        leased: Instant,
    ) {
        let claim = request.claim.take();
        let verdict = self.call(&proxy, &request, leased).await;
        self.limiter.lock().finish(request.lane);
        self.finished.notify_waiters();
        let (to, reason, result) = match verdict {
            Verdict::Ran { status, reason, result } => (status, reason, result),
            Verdict::NotRun => (Status::InDoubt, Some("backend_unavailable".to_owned()), None),
        };
        let reason = reason.and_then(|reason| reason.parse().ok());
        let report = Transition {
            to,
            claim,
            result,
            reason,
            lease: Span::ZERO,
            key: None,
            seed: 0,
            is_admin: false,
        };
        let (shard, report) = (
            proxy.cluster.shard_of(request.id.slot()),
            Command::Cart(CartCommand::Transition(request.id, report)),
        );
        // A late report is still taken, so it is worth outlasting an election or a failover.
        while let Err(refusal) = proxy.write_one(shard, report.clone(), &proxy.own_terms()).await {
            if Instant::now() > leased + self.lease {
                return tracing::warn!(request = %request.id, "the backend's answer was {to:?}, but could not be recorded: {refusal}");
            }
            sleep(RECHECK).await;
        }
    }

    /// Posts the request, again while the backend turns it away and the lease has time for a call.
    async fn call(&self, proxy: &Proxy, request: &RequestView, leased: Instant) -> Verdict {
        let mut pause = RETRY_PAUSE.0;
        loop {
            let (generation, began) = (self.limiter.lock().generation(), Instant::now());
            let verdict = self.backend.post(request).await;
            let is_sound =
                matches!(verdict, Verdict::Ran { status, .. } if status != Status::InDoubt);
            self.limiter.lock().observe(generation, is_sound.then(|| began.elapsed()));
            let has_time = Instant::now() + pause + self.backend.settings.timeout < leased;
            if !matches!(verdict, Verdict::NotRun) || !has_time || proxy.stopping.is_cancelled() {
                return verdict;
            }
            sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
            pause = RETRY_PAUSE.1.min(2 * pause);
        }
    }
}
