//! Queries, and the two long polls: the feed and events.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use kidoku_model::home::Role;
use kidoku_model::protocol::{Answer, Failure, Feed, Freshness, Response};
use kidoku_model::{Code, Error, Position, Query, Refusal, Reply};
use tokio::time::{Instant, timeout_at};

use crate::now;
use crate::shard::{Caller, Recent, Replica, Via};
use crate::store::{Allowance, View};

/// Room for a page of a hundred, from both origins.
const SHORT_QUERY_ROWS: usize = 128;
/// How long a poll waits before it answers that nothing happened.
const HEARTBEAT: Duration = Duration::from_millis(300);
/// A follower answers through an election, but not once it is plainly cut off or left out.
const FOLLOWER_TRUST: Duration = Duration::from_secs(10);

impl Replica {
    /// The tables once they are `ready`, or as they are at `deadline`.
    pub(crate) async fn view_when(
        &self,
        deadline: Instant,
        ready: impl Fn(&View) -> bool,
    ) -> Result<View, View> {
        let mut progress = self.applier.progress.subscribe();
        loop {
            let view = self.applier.store.view();
            if ready(&view) {
                return Ok(view);
            }
            drop(view);
            if !matches!(timeout_at(deadline, progress.changed()).await, Ok(Ok(()))) {
                return Err(self.applier.store.view());
            }
        }
    }

    pub(crate) async fn read(
        &self,
        query: Query,
        after: Position,
        freshness: Freshness,
        caller: Caller,
    ) -> Response {
        self.host.reads.fetch_add(1, Relaxed);
        let term = match (self.term(), freshness) {
            (Err(_), Freshness::Index(index)) => {
                return Box::pin(self.read_as_follower(query, after, index, caller)).await;
            }
            (term, _) => term?,
        };
        term.admit(after, caller).await?;
        let mut caught_up = term.link.is_none();
        if freshness == Freshness::Global {
            term.unless_ended(term.catch_up(caller).await)?;
            caught_up = true;
        }
        if !matches!(freshness, Freshness::Index(index) if index <= self.applier.store.view().index())
        {
            self.confirm(&term.mandate).await?;
        }
        let mut view = self.applier.store.view();
        let mut result = self.answer(&query, &view, caller).await?;
        if !caught_up && result.as_ref().is_err_and(|refusal| refusal.stale) {
            caught_up = term.unless_ended(Ok(term.try_to_catch_up(caller).await))?;
            view = self.applier.store.view();
            result = self.answer(&query, &view, caller).await?;
        }
        let result =
            result.map_err(|refusal| Refusal { stale: refusal.stale && !caught_up, ..refusal });
        Ok(Answer::Read(result, view.moment()))
    }

    async fn read_as_follower(
        &self,
        query: Query,
        after: Position,
        index: u64,
        caller: Caller,
    ) -> Response {
        if !self.has_heard_within(FOLLOWER_TRUST) {
            return Err(self.elsewhere());
        }
        let view = self.view_when(caller.deadline, |view| view.index() >= index).await;
        let usable =
            |view: &View| view.state().serves(true) && view.state().position().includes(after);
        let view = view.ok().filter(usable).ok_or_else(|| self.elsewhere())?;
        match self.answer(&query, &view, caller).await? {
            // Only the leader can ask the other datacenter.
            Err(refusal) if refusal.stale && self.host.peer.is_some() => Err(self.elsewhere()),
            result => {
                let result = result.map_err(|refusal| Refusal { stale: false, ..refusal });
                Ok(Answer::Read(result, view.moment()))
            }
        }
    }

    /// A proxy in the same process has no other replica to turn to, so a short query saves the
    /// trip to another thread. All others must not tie up the network's threads on a slow disk.
    async fn answer(
        &self,
        query: &Query,
        view: &View,
        caller: Caller,
    ) -> Result<Result<Reply, Refusal>, Failure> {
        if caller.via == Via::Direct
            && let Some(answer) =
                Allowance::attempt(view, SHORT_QUERY_ROWS, |tables| query.answer(tables, now()))
        {
            return Error::split(answer).map_err(|damage| self.host.halt.because(damage));
        }
        let (query, view) = (query.clone(), view.clone());
        Box::pin(self.host.read(move || Error::split(query.answer(&view, now())))).await
    }

    pub(crate) async fn feed(&self, after: Option<u64>, caller: Caller) -> Response {
        let term = self.term()?;
        let heartbeat = caller.within(HEARTBEAT).deadline;
        term.admit(Position::default(), caller.within(HEARTBEAT)).await?;
        let news = self.view_when(heartbeat, |view| after != Some(view.index()));
        term.ended.run_until_cancelled(news).await.ok_or_else(|| self.elsewhere())?.ok();
        // Under a lease, so that silence from a deposed leader is never taken for "no change".
        self.confirm(&term.mandate).await?;
        let view = self.applier.store.view();
        let members = view.applied().membership.membership();
        let voters = members.voter_ids().filter_map(|id| members.get_node(&id));
        Ok(Answer::Feed(Feed {
            moment: view.moment(),
            changed: after.and_then(|after| self.applier.feed.lock().between(after, view.index())),
            replicas: voters.map(|seat| seat.node.clone()).collect(),
            decides_carts: view.state().role(&self.host.settings.policy) == Role::Decides,
        }))
    }

    pub(crate) async fn events(&self, after: Option<Position>, caller: Caller) -> Response {
        let term = self.term()?;
        term.admit(after.unwrap_or_default(), caller).await?;
        if let Some(after) = after {
            let heartbeat = caller.within(HEARTBEAT).deadline;
            self.view_when(heartbeat, |view| !after.includes(view.state().position())).await.ok();
        }
        self.confirm(&term.mandate).await?;
        let (view, log) = (self.applier.store.view(), self.log.clone());
        let position = view.state().position();
        let Some(after) = after.filter(|after| !after.includes(position)) else {
            return Ok(Answer::Events(Vec::new(), position));
        };
        let events =
            self.host.read(move || Recent { view: &view, log: &log }.events_after(after)).await?;
        let expired = || {
            Refusal::new(Code::CursorExpired, "the log no longer holds the events past this cursor")
        };
        let (events, through) = events.ok_or_else(expired)?;
        Ok(Answer::Events(events, through))
    }
}
