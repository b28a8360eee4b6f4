//! The operator's calls to a shard.

use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::audit::Digests;
use kidoku_model::export::{self, Export};
use kidoku_model::protocol::{
    Admin, Answer, Call, Failure, ReplicaState, ReplicaStatus, Response, ShardStatus,
};
use kidoku_model::{Decider, Error, Origin, Position, Refusal, Span};

use super::sessions::Session;
use crate::raft::network::probe;
use crate::shard::group::membership::Member;
use crate::shard::{Caller, Recent, Replica, Term};
use crate::store::View;
use crate::{VERSION, now};

const EXPORT_CHUNK_BYTES: usize = 256 << 10;
const PROBE_PATIENCE: Duration = Duration::from_millis(400);

impl Replica {
    pub(crate) async fn administer(&self, admin: Admin, caller: Caller) -> Response {
        match admin {
            Admin::Pin { index, after } => self.pin(index, after, caller).await,
            Admin::Inspect { session } => self.inspect(session).await,
            Admin::Status => self.status(&*self.term()?).await.map(Answer::Status),
            Admin::PeerStatus => self.term()?.ask_peer(Call::Admin(Admin::Status), caller).await,
            Admin::Node => Err(Refusal::invalid("that call is for a node, not a shard").into()),
            Admin::Cut(lasts) => self.order(move |decider| Ok(decider.cut(lasts)?)).await,
            Admin::Failover { to, force } => self.failover(to, force, caller).await,
            Admin::Move { from, to } => self.begin_move(&from, &to).await,
            Admin::Verify => self.verify(caller).await.map(Answer::Verified),
            Admin::Export { session } => self.export(session, caller).await,
            Admin::Import(facts) => self.order(move |decider| decider.import(&facts)).await,
            Admin::FinishRestore => self.order(|decider| Ok(decider.finish_restore()?)).await,
            Admin::Digest => {
                let view = self.fresh_view(caller).await?;
                self.host.read(move || Digests::of(&view)).await.map(Answer::Digest)
            }
            Admin::IsEmpty => {
                let view = self.fresh_view(caller).await?;
                self.host.read(move || export::is_empty(&view)).await.map(Answer::IsEmpty)
            }
        }
    }

    async fn order(
        &self,
        decide: impl FnOnce(&mut Decider<'_>) -> Result<(), Error> + Send + 'static,
    ) -> Response {
        self.term()?.proposals.insist(decide).await.map(|_| Answer::Done)
    }

    pub(crate) async fn fresh_view(&self, caller: Caller) -> Result<View, Failure> {
        let term = self.term()?;
        term.admit(Position::default(), caller.within(Duration::from_secs(5))).await?;
        self.confirm(&term.mandate).await?;
        Ok(self.applier.store.view())
    }

    async fn export(&self, session: Option<u64>, caller: Caller) -> Response {
        let mut session = match session {
            Some(id) => self.sessions.take(id)?,
            None => Session { view: self.fresh_view(caller).await?, export: Export::default() },
        };
        let read = move || Ok((session.export.chunk(&session.view, EXPORT_CHUNK_BYTES)?, session));
        let (facts, session) = self.host.read(read).await?;
        let session = if facts.is_some() { self.sessions.keep(session)? } else { 0 };
        Ok(Answer::Export { session, facts })
    }

    async fn failover(&self, to: Origin, force: bool, caller: Caller) -> Response {
        let (term, origin) = (self.term()?, self.host.settings.policy.origin);
        if force {
            return self.order(|decider| decider.take_over()).await;
        }
        let Some(link) = &term.link else { return Ok(Answer::Done) };
        // Either side may be unaware of a move that the other has made.
        term.catch_up(caller).await?;
        let is_home = self.applier.progress.borrow().homes.current.datacenter == origin;
        if is_home && to != origin {
            let (_, commit) = term.proposals.insist(move |decider| decider.hand_over(to)).await?;
            term.across_link(caller, link.delivered(commit.moment.position[origin])).await?;
        } else if !is_home && to == origin {
            return term.ask_peer(Call::Admin(Admin::Failover { to, force }), caller).await;
        }
        Ok(Answer::Done)
    }

    async fn status(&self, term: &Term) -> Result<ShardStatus, Failure> {
        let (queued, _) = term.proposals.insist(|decider| Ok(decider.queued())).await?;
        let mut members = self.members();
        // A node that is being rebuilt has its old seat and its new one; the new one is the news.
        members.sort_by(|a, b| (&a.seat.node, a.is_voter).cmp(&(&b.seat.node, b.is_voter)));
        members.dedup_by(|a, b| a.seat.node == b.seat.node);
        let replicas =
            join_all(members.into_iter().map(|member| self.replica_status(member))).await;

        // Read before the view, so that a write between the two can only count as pending.
        let (link, confirmed) =
            (term.link_health(), term.link.as_ref().map(|link| link.confirmed()));
        let (view, log, origin) =
            (self.applier.store.view(), self.log.clone(), self.host.settings.policy.origin);
        let (own, home) = (view.state().held[origin], view.state().homes.current);
        let confirmed = confirmed.unwrap_or(own);
        let pending =
            own.count.saturating_sub(confirmed.count).max(u64::from(own.stamp > confirmed.stamp));
        let mut lag = Span::ZERO;
        if pending > 0 {
            let oldest = self.host.read(move || {
                let frame = Recent { view: &view, log: &log }.frame_after(origin, confirmed)?;
                frame
                    .and_then(|frame| frame.facts.iter().next().map(|fact| Ok(fact?.stamp)))
                    .transpose()
            });
            // If the log is gone, the oldest is only known to follow the last one confirmed.
            let known = if confirmed.count > 0 { confirmed } else { own };
            lag = now() - oldest.await?.unwrap_or(known.stamp).time();
        }
        let leader = self.host.settings.name.clone();
        Ok(ShardStatus {
            leader,
            serving: term.is_serving(),
            home,
            link,
            pending,
            lag,
            queued,
            replicas,
        })
    }

    async fn replica_status(&self, member: Member) -> ReplicaStatus {
        let version = if member.id == self.id {
            Some(VERSION.to_owned())
        } else {
            let probe = probe(&self.host, &member.seat.node, self.shard, PROBE_PATIENCE).await;
            probe.filter(|probe| probe.id == member.id).map(|probe| probe.version)
        };
        let state = match version {
            None => ReplicaState::Down,
            Some(_) if member.is_voter && member.is_caught_up() => ReplicaState::Voter,
            Some(_) => ReplicaState::CatchingUp,
        };
        ReplicaStatus { node: member.seat.node, state, lag: member.lag, version }
    }
}
