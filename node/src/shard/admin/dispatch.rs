//! Routes each of the operator's calls, and keeps the views that backups and verifications read.

use std::sync::Arc;

use kidoku_model::export::{Digests, Export};
use kidoku_model::placement::adopt_count;
use kidoku_model::protocol::{Admin, Answer, Call, Failure, Response};
use kidoku_model::{Decider, Error, Position, Refusal, sites, split};
use tokio::time::timeout_at;

use super::failover::{failover, silence};
use super::follow::{LastFollower, read_run};
use super::restore::restore;
use super::sessions::{Session, Sessions};
use super::status::status;
use super::verify::{Verifier, audit};
use crate::shard::caller::Caller;
use crate::shard::data::ShardData;
use crate::shard::leader::Leader;
use crate::shard::leader::split::flush;
use crate::store::View;

const EXPORT_CHUNK_BYTES: usize = 256 << 10;

pub struct AdminCalls {
    data: ShardData,
    sessions: Sessions,
    follower: LastFollower,
}

impl AdminCalls {
    pub fn new(data: ShardData) -> Self {
        Self { data, sessions: Sessions::default(), follower: LastFollower::default() }
    }

    /// Runs until dropped.
    pub async fn run(&self) {
        self.sessions.keep_expiring().await;
    }

    /// `leader` fails on a follower.
    pub async fn answer(
        &self,
        leader: impl Fn() -> Result<Arc<Leader>, Failure>,
        admin: Admin,
        caller: Caller,
    ) -> Response {
        let data = &self.data;
        match admin {
            Admin::Node | Admin::Holdings | Admin::Spread => {
                Err(Refusal::invalid("that call is for a node, not a shard").into())
            }
            Admin::Pin { index, after } => self.pin(index, after, caller).await,
            Admin::Inspect { session } => {
                let (digests, recount) = audit(data, self.sessions.take(session)?.view).await?;
                Ok(Answer::Inspected(digests, recount))
            }
            Admin::Export { session: Some(id) } => self.export(self.sessions.take(id)?).await,
            Admin::Export { session: None } => {
                let leader = leader()?;
                let view = leader.reader.fresh_view(caller).await?;
                view.check_whole()?;
                leader.standby.confirm_read(view.state().unconfirmed(), caller).await?;
                self.export(Session { view, export: Export::default() }).await
            }
            Admin::Follow { after, saved } => {
                let leader = leader()?;
                self.follower.note(saved);
                read_run(data, &leader, after, caller).await.map(Answer::Followed)
            }
            Admin::Status => {
                status(data, &*leader()?, &self.follower, caller).await.map(Answer::Status)
            }
            Admin::Carts => Ok(Answer::Carts(leader()?.standby.health(caller).await)),
            Admin::PeerStatus => leader()?.peer.call(Call::Admin(Admin::Status), caller).await,
            Admin::Cut(lasts) => {
                propose(&*leader()?, move |decider| Ok(sites::cut(decider, lasts)?)).await
            }
            Admin::Silence { home, lasts } => silence(data, &*leader()?, home, lasts, caller).await,
            Admin::Failover { to, force } => failover(data, &*leader()?, to, force, caller).await,
            Admin::Replicas(count) => {
                propose(&*leader()?, move |decider| Ok(adopt_count(decider, count)?)).await
            }
            Admin::Place(step) => {
                leader()?.membership.begin(step).await?;
                Ok(Answer::Done)
            }
            Admin::WantShards(count) => {
                propose(&*leader()?, move |decider| Ok(split::want(decider, count)?)).await
            }
            Admin::Split => {
                let leader = leader()?;
                leader.splitting.begin(caller.via);
                let drained = timeout_at(caller.deadline, leader.splitting.drained());
                let drained = leader.admission.during_term(drained).await;
                drained.and_then(Result::ok).map(|()| Answer::Done).ok_or(Failure::Elsewhere(None))
            }
            Admin::Flush => flush(data, &leader()?.lease).await.map(|()| Answer::Done),
            Admin::Verify => {
                Verifier { data, leader: &*leader()? }.verify(caller).await.map(Answer::Verified)
            }
            Admin::Restore { backup, step } => restore(&*leader()?, backup, step, caller).await,
            Admin::Digest => {
                let view = leader()?.reader.fresh_view(caller).await?;
                data.host.read_blocking(move || Digests::of(&view)).await.map(Answer::Digest)
            }
        }
    }

    /// Keeps a view that has reached `index` and `after`, for a later call to inspect.
    async fn pin(&self, index: u64, after: Position, caller: Caller) -> Response {
        let reached =
            |view: &View| view.index() >= index && view.state().position().includes(after);
        let view = self.data.view_when(caller.deadline, reached).await;
        let view = view.map_err(|_| Refusal::unavailable("it is too far behind"))?;
        let moment = view.moment();
        Ok(Answer::Pinned {
            session: self.sessions.keep(Session { view, export: Export::default() })?,
            moment,
        })
    }

    async fn export(&self, mut session: Session) -> Response {
        let read = move || Ok((session.export.chunk(&session.view, EXPORT_CHUNK_BYTES)?, session));
        let (facts, session) = self.data.host.read_blocking(read).await?;
        let session = if facts.is_some() { self.sessions.keep(session)? } else { 0 };
        Ok(Answer::Export { session, facts })
    }
}

async fn propose(
    leader: &Leader,
    decide: impl FnOnce(&mut Decider<'_>) -> Result<(), Error> + Send + 'static,
) -> Response {
    leader.proposals.propose_with_priority(decide).await.map(|_| Answer::Done)
}
