//! The built-in worker: claims external requests and posts them to `cart.backend.url`.
//!
//! It is a worker like any other, so its requests run at most once for the same reason. It claims
//! only what it can start at once; the rest stay in their queues, where they can still time out.

mod backend;
mod breaker;
mod limiter;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::cart::{CartCommand, Lane, RequestView, Status, Transition};
use kidoku_model::{Command, Name, ShardId, Span};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::claimer::Claimer;
use super::shard_queue::ShardQueues;
use crate::cluster::Cluster;
use crate::http::RequestOptions;
use crate::lifecycle::{Shutdown, StartError};
use crate::observe::{BackendLoad, Siblings};
use crate::write::Writer;
use backend::{Backend, BackendOutcome};
use breaker::Breaker;
use limiter::Limiter;

pub use backend::BackendSettings;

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
    cluster: Arc<Cluster>,
    writer: Arc<Writer>,
    backend: Backend,
    lease: Duration,
    limiter: Mutex<Limiter>,
    breaker: Mutex<Breaker>,
    /// Signalled when a call to the backend ends, which makes room for another.
    finished: Notify,
    /// By lane: requests whose claim was answered late, each with the end of its lease.
    recovered: [Mutex<VecDeque<(RequestView, Instant)>>; 2],
    shutdown: Shutdown,
}

impl Worker {
    pub fn new(
        settings: BackendSettings,
        cluster: Arc<Cluster>,
        writer: Arc<Writer>,
        shutdown: Shutdown,
    ) -> Result<Self, StartError> {
        let lease = (3 * settings.timeout).max(Duration::from_secs(30));
        Ok(Self {
            cluster,
            writer,
            backend: Backend::new(settings)?,
            lease,
            limiter: Mutex::default(),
            breaker: Mutex::default(),
            finished: Notify::new(),
            recovered: Default::default(),
            shutdown,
        })
    }

    pub fn load(&self) -> BackendLoad {
        let is_failing = self.breaker.lock().next_probe().is_some();
        let limiter = self.limiter.lock();
        BackendLoad {
            running: Lane::BOTH.map(|lane| limiter.running(lane)),
            limit: limiter.limit(),
            is_failing,
        }
    }

    fn call_options(&self) -> RequestOptions {
        RequestOptions::internal(self.cluster.deadline())
    }

    /// Works one lane until the proxy stops, taking an equal share of `limits` with its `siblings`.
    pub async fn run(self: Arc<Self>, lane: Lane, limits: LaneLimits, siblings: Arc<Siblings>) {
        let mut claimer = Claimer::new(
            &self.cluster,
            &self.writer,
            &self.shutdown.stopping,
            Some(lane),
            self.lease.into(),
        );
        // When an even pace would start the next request.
        let mut next = Instant::now();
        while !self.shutdown.stopping.is_cancelled() {
            let (rank, proxies) = siblings.rank();
            let ceiling =
                limits.concurrency / proxies + usize::from(rank < limits.concurrency % proxies);
            let finished = self.finished.notified();
            let mut room = self.room(lane, ceiling);
            if room == 0 || self.backend.resumes_at() > Instant::now() {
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

            let recovered = self.recovered[lane as usize].lock().pop_front();
            let taken = match recovered {
                Some(recovered) => vec![recovered],
                None => self.claim(&mut claimer, lane, room).await,
            };
            next += interval.unwrap_or_default() * taken.len() as u32;
            for (request, lease_ends) in taken {
                self.limiter.lock().start(lane);
                self.shutdown.work.spawn(self.clone().execute(request, lease_ends));
            }
        }
    }

    /// How many requests `lane` may claim now. A probe is claimed only when it is due, and no
    /// request that was claimed earlier can serve as one.
    fn room(&self, lane: Lane, ceiling: usize) -> usize {
        let limiter = self.limiter.lock();
        let room = limiter.room(lane, ceiling);
        let Some(next_probe) = self.breaker.lock().next_probe() else { return room };
        let is_idle = Lane::BOTH.into_iter().all(|lane| limiter.running(lane) == 0);
        room.min((is_idle && next_probe <= Instant::now()).into())
    }

    /// Up to `room` requests, each with the end of its lease. Waits a little if there are none.
    async fn claim(
        self: &Arc<Self>,
        claimer: &mut Claimer<'_>,
        lane: Lane,
        room: usize,
    ) -> Vec<(RequestView, Instant)> {
        // Keyed, so that a claim whose reply is lost is asked for again rather than left in doubt.
        let key: Option<Name> = format!("{:032x}", fastrand::u128(..)).parse().ok();
        let is_home = |shard| self.cluster.shard(shard).placement.borrow().decides_carts;
        let (lease_ends, options) = (Instant::now() + self.lease, self.call_options());
        let haul = claimer.take(room.min(1_000) as u16, key.as_ref(), &options, is_home).await;
        for shard in haul.unanswered {
            self.shutdown.work.spawn(self.clone().recover(shard, lane, key.clone(), lease_ends));
        }
        match (haul.requests.is_empty(), haul.failure) {
            (true, Some(_)) => sleep(RECHECK).await,
            (true, None) => claimer.wait(Instant::now() + RECHECK).await,
            (false, _) => {}
        }
        haul.requests.into_iter().map(|request| (request, lease_ends)).collect()
    }

    /// Asks a shard what a claim that it never answered has taken.
    async fn recover(
        self: Arc<Self>,
        shard: ShardId,
        lane: Lane,
        key: Option<Name>,
        lease_ends: Instant,
    ) {
        let (cluster, writer) = (&*self.cluster, &*self.writer);
        let queues = ShardQueues { cluster, writer, lane: Some(lane), lease: self.lease.into() };
        let mut waiting = vec![shard];
        while !self.shutdown.stopping.is_cancelled()
            && Instant::now() < lease_ends + self.lease
            && let Some(shard) = waiting.pop()
        {
            match queues.claim(shard, 0, key.as_ref(), &self.call_options()).await.1 {
                Ok(answered) => {
                    // One that is no longer this worker's to run is only reported as never sent.
                    let leased =
                        answered.requests.into_iter().map(|request| match request.status {
                            Status::IsRequested => (request, lease_ends),
                            _ => (request, Instant::now()),
                        });
                    self.recovered[lane as usize].lock().extend(leased);
                }
                Err(_) => {
                    waiting.extend(cluster.parts_of(shard));
                    sleep(RECHECK).await;
                }
            }
        }
    }

    /// Posts a claimed request to the backend, and reports the outcome to its shard.
    async fn execute(self: Arc<Self>, mut request: RequestView, lease_ends: Instant) {
        let claim = request.claim.take();
        let outcome = self.call(&request, lease_ends).await;
        self.limiter.lock().finish(request.lane);
        self.finished.notify_waiters();
        let (to, reason, result) = match outcome {
            BackendOutcome::Ran { status, reason, result } => (status, reason, result),
            BackendOutcome::NotRun => {
                (Status::Failed, Some("backend_unavailable".to_owned()), None)
            }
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
            self.cluster.shard_of(request.id.slot()),
            Command::Cart(CartCommand::Transition(request.id, report)),
        );
        // A late report is still taken, so it is worth outlasting an election or a failover.
        while let Err(refusal) =
            self.writer.write_one(shard, report.clone(), &self.call_options()).await
        {
            if Instant::now() > lease_ends + self.lease {
                return tracing::warn!(request = %request.id, "the backend's answer was {to:?}, but could not be recorded: {refusal}");
            }
            sleep(RECHECK).await;
        }
    }

    /// Posts the request, and again while that is safe, has not settled it, and the lease has time
    /// for a call. Once a call may have run, the outcome is never `NotRun`.
    async fn call(&self, request: &RequestView, lease_ends: Instant) -> BackendOutcome {
        let (mut pause, mut next, mut known) =
            (RETRY_PAUSE.0, Instant::now(), BackendOutcome::NotRun);
        while self.await_turn(next, lease_ends).await {
            let (generation, began) = (self.limiter.lock().generation(), Instant::now());
            let is_repeat = !matches!(known, BackendOutcome::NotRun);
            let outcome = self.backend.post(request, is_repeat).await;
            let is_sound =
                matches!(outcome, BackendOutcome::Ran { status, .. } if status != Status::InDoubt);
            self.limiter.lock().observe(generation, is_sound.then(|| began.elapsed()));
            self.breaker.lock().observe(is_sound, Instant::now());
            match outcome {
                BackendOutcome::NotRun => {}
                _ if is_sound || !self.backend.settings.is_idempotent => return outcome,
                _ => known = outcome,
            }
            next = Instant::now() + pause.mul_f64(0.5 + fastrand::f64() / 2.0);
            pause = RETRY_PAUSE.1.min(2 * pause);
        }
        known
    }

    /// Waits for `earliest`, the backend's `Retry-After` and the breaker. False if a call would then
    /// outlast the lease, or the proxy is stopping.
    async fn await_turn(&self, earliest: Instant, lease_ends: Instant) -> bool {
        loop {
            let (now, next_probe) = (Instant::now(), self.breaker.lock().next_probe());
            let start = earliest.max(self.backend.resumes_at()).max(next_probe.unwrap_or(now));
            if start.max(now) + self.backend.settings.timeout >= lease_ends {
                return false;
            }
            if start <= now && self.breaker.lock().admit(now) {
                return true;
            }
            // Another call may take the probe meanwhile, or be told to wait for longer.
            if self.shutdown.stopping.run_until_cancelled(sleep_until(start)).await.is_none() {
                return false;
            }
        }
    }
}
