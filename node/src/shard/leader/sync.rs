//! Keeps the standby in sync: carries out what the shard's [`Mirror`] asks for, and holds back
//! answers about carts until the standby has what they rest on.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_model::protocol::{Admin, Answer, Call, CartHealth, Failure, LinkHealth};
use kidoku_model::sites::sync::{Action, Contact, Mirror, SyncStep, WitnessCall, WitnessReply};
use kidoku_model::{Code, Fate, Refusal, Role, ShardId, Span, Timestamp, Unconfirmed};
use kidoku_replication::Link;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::peer::{LeaderShard, PeerLink};
use super::proposer::Proposals;
use crate::shard::caller::{Caller, Via};
use crate::shard::data::ShardData;

const TICK: Duration = Duration::from_millis(150);
/// For the witness, and for the home when its standby asks after it.
const CALL_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Standby(Arc<Inner>);

struct Inner {
    shard: ShardId,
    data: ShardData,
    peer: PeerLink,
    proposals: Proposals,
    ended: CancellationToken,
    /// The mirror's time counts from here.
    began: Instant,
    mirror: Mutex<Mirror>,
    home_heard_at: Mutex<Timestamp>,
    shuns_witness_until: Mutex<Timestamp>,
}

impl Standby {
    pub(super) fn new(
        shard: ShardId,
        data: ShardData,
        peer: PeerLink,
        proposals: Proposals,
        ended: CancellationToken,
    ) -> Self {
        let mirror = Mutex::new(Mirror::new(shard, data.policy(), Timestamp::default()));
        Self(Arc::new(Inner {
            shard,
            data,
            peer,
            proposals,
            ended,
            began: Instant::now(),
            mirror,
            home_heard_at: Mutex::default(),
            shuns_witness_until: Mutex::default(),
        }))
    }

    /// For a drill: makes no call to the witness for this long, or until the term ends.
    pub fn shun_witness(&self, lasts: Duration) {
        *self.0.shuns_witness_until.lock() = self.0.now() + Span::from(lasts);
    }

    /// Runs until dropped.
    pub(super) async fn run(&self) {
        match self.0.peer.link() {
            Some(link) => drop(tokio::join!(self.0.follow_mirror(link), self.0.watch_home(link))),
            None => std::future::pending().await,
        }
    }

    /// Like [`Self::confirm`], for a call that changed nothing and so may simply be made again.
    pub async fn confirm_read(
        &self,
        facts: Option<Unconfirmed>,
        caller: Caller,
    ) -> Result<(), Failure> {
        self.confirm(facts, caller).await.map_err(|failure| match failure {
            Failure::Lost(_) => Failure::Elsewhere(None),
            other => other,
        })
    }

    /// Waits until the standby has these facts, or the home may go on without it.
    pub async fn confirm(&self, facts: Option<Unconfirmed>, caller: Caller) -> Result<(), Failure> {
        let Some((facts, link)) = facts.zip(self.0.peer.link()) else { return Ok(()) };
        // The rest of the time is for the calls about chats that follow in a batch.
        let fate = timeout(caller.time_left() * 9 / 10, link.fate(facts));
        let lost = |why: &str| Err(Failure::Lost(why.to_owned()));
        match Box::pin(self.0.ended.run_until_cancelled(fate)).await {
            Some(Ok(Fate::Safe)) => Ok(()),
            Some(Ok(_)) => lost("the other datacenter took over the cart home during the write"),
            None => lost("the shard's leader changed while waiting for the other datacenter"),
            Some(Err(_)) => {
                let detail = "the other datacenter has not confirmed the latest cart writes";
                Err(Refusal::new(Code::HomeUnreachable, detail).into())
            }
        }
    }

    /// Outside the home, this asks the home.
    pub async fn health(&self, caller: Caller) -> CartHealth {
        let Inner { data, peer, mirror, .. } = &*self.0;
        let state = *data.state();
        let (role, witness_up) = (state.role(data.policy()), mirror.lock().is_witness_up());
        let mut health =
            CartHealth { witness_up, is_unsure: role == Role::Unsure, ..CartHealth::default() };
        match (role, peer.link()) {
            (Role::Decides, link) => {
                (health.deciding, health.is_served) = (true, true);
                let contact = link.map(|link| self.0.contact(link));
                health.in_sync = contact.is_some_and(|it| mirror.lock().is_in_sync(&state, &it));
            }
            (Role::Forwards, Some(link)) if caller.via != Via::Link => {
                let home = ask_home(link, caller.time_left() * 3 / 4).await.unwrap_or_default();
                (health.is_served, health.in_sync) = (home.deciding, home.in_sync);
            }
            _ => {}
        }
        health
    }
}

async fn ask_home(link: &Link<LeaderShard>, patience: Duration) -> Option<CartHealth> {
    match timeout(patience, link.call(Call::Admin(Admin::Carts), patience)).await {
        Ok(Ok(Answer::Carts(health))) => Some(health),
        _ => None,
    }
}

impl Inner {
    fn now(&self) -> Timestamp {
        Timestamp::default() + Span::from(self.began.elapsed())
    }

    fn contact(&self, link: &Link<LeaderShard>) -> Contact {
        let health = link.health();
        Contact {
            confirmed: (health == LinkHealth::Up).then(|| link.confirmed().stamp),
            is_cut: health == LinkHealth::Cut,
            home_heard_at: *self.home_heard_at.lock(),
        }
    }

    async fn follow_mirror(&self, link: &Link<LeaderShard>) {
        loop {
            let (contact, state) = (self.contact(link), *self.data.state());
            let action = self.mirror.lock().next(&state, &contact, self.now());
            match action {
                Some(Action::Commit(step)) => self.commit(step).await,
                Some(Action::Call(ask)) => {
                    let reply = self.call_witness(&ask.call).await;
                    self.mirror.lock().heard(&ask, reply);
                }
                None => sleep(TICK).await,
            }
        }
    }

    async fn commit(&self, step: SyncStep) {
        let commit = self.proposals.propose_with_priority(move |decider| Ok(step.commit(decider)?));
        let stamp = commit.await.ok().and_then(|(stamp, _)| stamp);
        self.mirror.lock().committed(&step, stamp);
        match (stamp, step.news()) {
            (None, _) => sleep(TICK).await,
            (_, Some(news)) => tracing::warn!(shard = %self.shard, "{news}"),
            (_, None) => {}
        }
    }

    async fn call_witness(&self, call: &WitnessCall) -> Option<WitnessReply> {
        if self.now() < *self.shuns_witness_until.lock() {
            return None;
        }
        let host = &self.data.host;
        let witness = host.witness_callers.to(&host.endpoint.directory().witness()?);
        let reply = timeout(CALL_TIMEOUT, witness.call(&call.to_bytes())).await.ok()?.ok()?;
        Option::<WitnessReply>::from_bytes(&reply).ok()?
    }

    /// A home that has only lost its way to the witness still answers here, and so stays the home.
    async fn watch_home(&self, link: &Link<LeaderShard>) {
        let Some(heartbeat) = self.mirror.lock().heartbeat() else { return };
        loop {
            let is_standby = self.data.state().role(self.data.policy()) == Role::Forwards;
            if !is_standby || ask_home(link, CALL_TIMEOUT).await.is_some_and(|home| home.deciding) {
                *self.home_heard_at.lock() = self.now();
            }
            sleep(heartbeat.into()).await;
        }
    }
}
