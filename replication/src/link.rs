//! The state of one shard's link, and the ways to wait on the other datacenter.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::protocol::{Answer, Call, Failure, LinkHealth, Request, Response};
use kidoku_model::{Fate, Origin, Position, ShardId, Stamp, Tally, Timestamp, Unconfirmed};
use kidoku_net::{Callers, Clock, Endpoint};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, interval_at, sleep, timeout_at};

use crate::sessions::Sessions;
use crate::shard::Shard;

const ASK_AGAIN_AFTER: Duration = Duration::from_millis(20);
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// How a node reaches the other datacenter.
#[derive(Clone)]
pub struct Peer {
    pub endpoint: Endpoint,
    pub callers: Arc<Callers>,
    pub clock: Arc<Clock>,
    /// This side.
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub struct LinkDown;

pub struct Link<S> {
    pub(crate) shard: S,
    pub(crate) id: ShardId,
    pub(crate) peer: Peer,
    pub(crate) sessions: watch::Sender<Sessions>,
    pub(crate) is_leaving: watch::Sender<bool>,
    /// When [`Self::barrier`] last asked the peer for its newest stamp, and the answer.
    barrier: Mutex<Option<(Instant, Stamp)>>,
}

impl<S: Shard> Link<S> {
    /// `follows_handover` says that another leader may have had the link up a moment ago.
    pub fn new(shard: S, id: ShardId, peer: Peer, follows_handover: bool) -> Self {
        let mut sessions = Sessions::new(shard.state().borrow().link.confirmed, Instant::now());
        if follows_handover {
            sessions.expect_handover(Instant::now());
        }
        let (sessions, is_leaving) = (watch::Sender::new(sessions), watch::Sender::new(false));
        Self { shard, id, peer, sessions, is_leaving, barrier: Mutex::default() }
    }

    /// Tells the peer that this leader is handing over, so that its callers wait for the next.
    pub fn announce_leaving(&self) {
        self.is_leaving.send_replace(true);
    }

    /// How much of this side's facts the peer has committed.
    pub fn confirmed(&self) -> Tally {
        self.sessions.borrow().confirmed
    }

    /// Whether the log has to be kept, even past its budget.
    pub fn needs_log(&self) -> bool {
        self.sessions.borrow().log_pin.holds(Instant::now())
    }

    pub fn health(&self) -> LinkHealth {
        if self.is_cut() {
            LinkHealth::Cut
        } else if self.sessions.borrow().is_up() {
            LinkHealth::Up
        } else {
            LinkHealth::Down
        }
    }

    /// `failure`, followed by its likely cause if the other datacenter's nodes are refused.
    pub fn explain(&self, failure: &str) -> String {
        self.peer.endpoint.explain(failure, self.peer.origin.other() as usize)
    }

    /// Whether the link is up, is coming up, or is down only for a change of leader.
    pub fn is_worth_waiting_for(&self) -> bool {
        !self.is_cut() && self.sessions.borrow().lost_at().is_none_or(|at| Instant::now() < at)
    }

    async fn until_lost(&self) {
        let mut sessions = self.sessions.subscribe();
        loop {
            let lost_at = sessions.borrow_and_update().lost_at();
            match lost_at {
                None => drop(sessions.changed().await),
                Some(at) if at <= Instant::now() => return,
                Some(at) => drop(timeout_at(at, sessions.changed()).await),
            }
        }
    }

    /// Whether an operator has cut the link.
    pub fn is_cut(&self) -> bool {
        self.shard.state().borrow().link.cut_until > self.peer.clock.now()
    }

    pub(crate) async fn until_cut(&self) {
        let mut state = self.shard.state();
        let is_cut = |until| until != Timestamp::default() && until > self.peer.clock.now();
        state.wait_for(|state| is_cut(state.link.cut_until)).await.ok();
    }

    /// Runs `work`, unless the link is lost first.
    async fn while_up<T>(&self, work: impl Future<Output = T>) -> Result<T, LinkDown> {
        tokio::select! {
            biased;
            () = self.until_lost() => Err(LinkDown),
            () = self.until_cut() => Err(LinkDown),
            done = work => Ok(done),
        }
    }

    /// Waits until this shard holds `position`.
    pub async fn reach(&self, position: Position) -> Result<(), LinkDown> {
        let mut state = self.shard.state();
        if state.borrow().position().includes(position) {
            return Ok(());
        }
        let reached =
            async { state.wait_for(|state| state.position().includes(position)).await.is_ok() };
        self.while_up(reached).await?.then_some(()).ok_or(LinkDown)
    }

    /// Waits until the peer has committed this side's facts up to `stamp`.
    pub async fn delivered(&self, stamp: Stamp) -> Result<(), LinkDown> {
        if self.confirmed().stamp >= stamp {
            return Ok(());
        }
        let mut sessions = self.sessions.subscribe();
        self.while_up(async { drop(sessions.wait_for(|s| s.confirmed.stamp >= stamp).await) }).await
    }

    /// Waits until these cart facts are safe to show, or void. That may outlast the link.
    pub async fn fate(&self, facts: Unconfirmed) -> Fate {
        let (mut sessions, mut state) = (self.sessions.subscribe(), self.shard.state());
        // `state` changes with every batch, and matters only when the peer is silent.
        let mut looks = interval_at(Instant::now() + LOOK_EVERY, LOOK_EVERY);
        loop {
            let confirmed = sessions.borrow_and_update().confirmed.stamp;
            let fate = facts.fate(confirmed, &state.borrow_and_update().sync);
            if fate != Fate::Pending {
                return fate;
            }
            tokio::select! { _ = sessions.changed() => {}, _ = looks.tick() => {} }
        }
    }

    /// Waits until this shard holds all that the peer has acknowledged so far. All who arrive
    /// while one question is on its way share the next.
    pub async fn barrier(&self) -> Result<(), LinkDown> {
        let arrived = Instant::now();
        let newest = self.while_up(async {
            let mut last = self.barrier.lock().await;
            if let Some((_, stamp)) = last.filter(|(asked, _)| *asked > arrived) {
                return Ok(stamp);
            }
            loop {
                let asked = Instant::now();
                match self.call(Call::Position, Duration::from_secs(10)).await {
                    Ok(Answer::Position(position)) => {
                        return Ok(last.insert((asked, position[self.peer.origin.other()])).1);
                    }
                    Err(Failure::Elsewhere(_)) => sleep(ASK_AGAIN_AFTER).await,
                    _ => return Err(LinkDown),
                }
            }
        });
        self.reach(Position::of(newest.await??)).await
    }

    /// Like [`Self::call`], but tries again while the link is worth waiting for.
    pub async fn call_when_up(&self, call: Call, deadline: Instant) -> Response {
        loop {
            match self.call(call.clone(), deadline - Instant::now()).await {
                Err(Failure::Elsewhere(_)) if self.is_worth_waiting_for() => {}
                response => return response,
            }
            if timeout_at(deadline, sleep(ASK_AGAIN_AFTER)).await.is_err() {
                return Err(Failure::Elsewhere(None));
            }
        }
    }

    /// Calls the peer shard's leader.
    pub async fn call(&self, call: Call, patience: Duration) -> Response {
        let leader = self.sessions.borrow().outbound.clone();
        let leader =
            leader.filter(|_| self.health() == LinkHealth::Up).ok_or(Failure::Elsewhere(None))?;
        let request = Request { shard: self.id, patience: patience.into(), call };
        let response = self.while_up(self.peer.callers.to(&leader).call_node(&request)).await;
        match response {
            // The link is about to break, and this side to split as well.
            Ok(Err(Failure::Split)) => Err(Failure::Elsewhere(None)),
            Ok(response) => response,
            Err(LinkDown) => Err(Failure::Lost("the link went down".to_owned())),
        }
    }
}
