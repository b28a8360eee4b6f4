//! The state of one shard's link, and the ways to wait on the other datacenter.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::codec::Codec;
use kidoku_model::protocol::{Answer, Call, Failure, LinkHealth, Request, Response};
use kidoku_model::{Origin, Position, ShardId, Stamp, Tally, Timestamp};
use kidoku_net::{CallError, Caller, Callers, Endpoint, clock};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep};

use crate::Shard;

/// How often the peer's confirmation is written to our own log, for the next leader and the WAL.
const RECORD_CONFIRMATION_EVERY: Duration = Duration::from_secs(1);

const HANDOVER: Duration = Duration::from_millis(500);

/// How a node reaches the other datacenter.
#[derive(Clone)]
pub struct Peer {
    pub endpoint: Endpoint,
    pub callers: Arc<Callers>,
    /// This side.
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub struct LinkDown;

#[derive(Clone, Default)]
pub(crate) struct Sessions {
    /// The peer's leader, while we are shipping the log to it.
    pub outbound: Option<String>,
    pub inbound: u32,
    pub confirmed: Tally,
    /// When a session last ended, or the link began.
    pub broke: Option<Instant>,
}

impl Sessions {
    fn is_up(&self) -> bool {
        self.outbound.is_some() && self.inbound > 0
    }
}

pub struct Link<S> {
    pub(crate) shard: S,
    pub(crate) id: ShardId,
    pub(crate) peer: Peer,
    pub(crate) sessions: watch::Sender<Sessions>,
    /// When the last barrier asked, and the peer's newest stamp that it was told.
    barrier: Mutex<Option<(Instant, Stamp)>>,
}

impl<S: Shard> Link<S> {
    pub fn new(shard: S, id: ShardId, peer: Peer) -> Self {
        let confirmed = shard.state().borrow().link.confirmed;
        let sessions = watch::Sender::new(Sessions {
            confirmed,
            broke: Some(Instant::now()),
            ..Sessions::default()
        });
        Self { shard, id, peer, sessions, barrier: Mutex::default() }
    }

    /// Keeps this side's session going, until dropped.
    pub async fn run(&self) {
        tokio::join!(self.keep_shipping(), self.record_confirmations());
    }

    async fn record_confirmations(&self) {
        loop {
            sleep(RECORD_CONFIRMATION_EVERY).await;
            let confirmed = self.confirmed();
            if confirmed > self.shard.state().borrow().link.confirmed {
                self.shard.propose(move |decider| Ok(decider.confirm(confirmed)?)).await.ok();
            }
        }
    }

    pub fn confirmed(&self) -> Tally {
        self.sessions.borrow().confirmed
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

    /// Whether the link is up, or went down so recently that a handover of leadership, on either
    /// side, may be all that happened.
    pub fn may_return_soon(&self) -> bool {
        let sessions = self.sessions.borrow();
        !self.is_cut()
            && (sessions.is_up() || sessions.broke.is_some_and(|broke| broke.elapsed() < HANDOVER))
    }

    pub fn is_cut(&self) -> bool {
        self.shard.state().borrow().link.cut_until > Timestamp(clock::micros())
    }

    pub(crate) async fn until_cut(&self) {
        let mut state = self.shard.state();
        let is_cut = |until| until != Timestamp::default() && until > Timestamp(clock::micros());
        state.wait_for(|state| is_cut(state.link.cut_until)).await.ok();
    }

    /// Runs `work`, unless the link is down or goes down first.
    async fn while_up<T>(&self, work: impl Future<Output = T>) -> Result<T, LinkDown> {
        let mut sessions = self.sessions.subscribe();
        tokio::select! {
            biased;
            _ = sessions.wait_for(|sessions| !sessions.is_up()) => Err(LinkDown),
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

    /// Waits until this shard holds all that the peer has acknowledged so far. All who arrive
    /// while one question is on its way share the next.
    pub async fn barrier(&self) -> Result<(), LinkDown> {
        let arrived = Instant::now();
        let newest = self.while_up(async {
            let mut last = self.barrier.lock().await;
            if let Some((_, stamp)) = last.filter(|(asked, _)| *asked > arrived) {
                return Ok(stamp);
            }
            let asked = Instant::now();
            match self.call(Call::Position, Duration::from_secs(10)).await {
                Ok(Answer::Position(position)) => {
                    Ok(last.insert((asked, position[self.peer.origin.other()])).1)
                }
                _ => Err(LinkDown),
            }
        });
        self.reach(Position::of(newest.await??)).await
    }

    /// Calls the peer shard's leader.
    pub async fn call(&self, call: Call, patience: Duration) -> Response {
        let leader = self.sessions.borrow().outbound.clone();
        let leader =
            leader.filter(|_| self.health() == LinkHealth::Up).ok_or(Failure::Elsewhere(None))?;
        let request = Request { shard: self.id, patience: patience.into(), call };
        let response = self.while_up(call_node(&self.peer.callers.to(&leader), &request)).await;
        response.unwrap_or_else(|LinkDown| Err(Failure::Lost("the link went down".to_owned())))
    }
}

/// One call to a node in another process.
pub async fn call_node(node: &Caller, request: &Request) -> Response {
    match node.call(&request.encode()).await {
        Ok(reply) => {
            Response::decode(&reply).unwrap_or_else(|bad| Err(Failure::Lost(bad.to_string())))
        }
        Err(CallError::NotSent(_)) => Err(Failure::Elsewhere(None)),
        Err(lost) => Err(Failure::Lost(lost.to_string())),
    }
}
