//! Reading one replica's tables and log. Whether what is read is fresh is the caller's concern.

use std::sync::Arc;

use kidoku_model::protocol::{Failure, Moment};
use kidoku_model::sites::Frame;
use kidoku_model::tables::{RowLimit, Spent};
use kidoku_model::{Damage, Error, Policy, Query, Refusal, Reply, ShardState, Tally};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::caller::Caller;
use crate::host::Host;
use crate::raft::applied_log::AppliedLog;
use crate::raft::history::History;
use crate::raft::log::Log;
use crate::raft::machine::Applier;
use crate::store::{Store, View};

/// Enough for a page of a hundred, from both origins.
const SHORT_QUERY_ROWS: usize = 128;
const SHORT_QUERY_BYTES: usize = 128 << 10;

#[derive(Clone)]
pub struct ShardData {
    pub host: Arc<Host>,
    pub applier: Arc<Applier>,
    pub log: Log,
    pub history: History,
}

impl ShardData {
    pub fn policy(&self) -> &Policy {
        &self.host.settings.policy
    }

    pub fn store(&self) -> &Store {
        &self.applier.store
    }

    pub fn view(&self) -> View {
        self.store().view()
    }

    /// The state after the last applied entry. Applying waits while this is held.
    pub fn state(&self) -> watch::Ref<'_, ShardState> {
        self.applier.progress.borrow()
    }

    /// The tables once they are `ready`, or as they are at `deadline`.
    pub async fn view_when(
        &self,
        deadline: Instant,
        ready: impl Fn(&View) -> bool,
    ) -> Result<View, View> {
        let mut progress = self.applier.progress.subscribe();
        loop {
            let view = self.view();
            if ready(&view) {
                return Ok(view);
            }
            drop(view);
            if !matches!(timeout_at(deadline, progress.changed()).await, Ok(Ok(()))) {
                return Err(self.view());
            }
        }
    }

    /// Queries run on another thread, so that a slow disk cannot tie up the network's. That hop
    /// costs more than a short query does, so those skip it while the disk is quick.
    pub async fn answer(
        &self,
        query: &Query,
        view: &View,
        caller: Caller,
    ) -> Result<(Result<Reply, Refusal>, Moment), Failure> {
        view.check_whole()?;
        let (now, state, moment) = (self.host.clock.now(), *view.state(), view.moment());
        let finish = |answer| match Error::split(answer).map_err(|it| self.host.halt.because(it))? {
            Ok((reply, position)) => Ok((Ok(reply), Moment { position, ..moment })),
            Err(refusal) => Ok((Err(refusal), moment)),
        };
        let is_short =
            |spent: Spent| spent.rows <= SHORT_QUERY_ROWS && spent.bytes <= SHORT_QUERY_BYTES;
        let attempt =
            || RowLimit::attempt(view, &is_short, |tables| query.answer(tables, &state, now));
        if let Some(answer) = self.host.table_reads.run_if_quick(attempt).flatten() {
            return finish(answer);
        }
        let (query, view) = (query.clone(), view.clone());
        let answer = self
            .host
            .queries
            .run(view, caller.deadline, move |tables| query.answer(tables, &state, now));
        finish(Box::pin(answer).await?)
    }

    /// Writes the memtable out, on another thread.
    pub async fn flush(&self) -> Result<(), Failure> {
        let applier = self.applier.clone();
        self.host.read_blocking(move || applier.store.flush()).await
    }

    /// Reads the log, up to the entry that `view` reflects, on another thread.
    pub async fn read_log<T: Send + 'static>(
        &self,
        view: View,
        read: impl FnOnce(AppliedLog<'_>) -> Result<T, Damage> + Send + 'static,
    ) -> Result<T, Failure> {
        let log = self.history.clone();
        self.host.read_blocking(move || read(AppliedLog { view: &view, log: &log })).await
    }

    /// This datacenter's next facts, or `None` if the log no longer reaches back to them.
    pub async fn frame_after(&self, view: View, previous: Tally) -> Result<Option<Frame>, Failure> {
        let origin = self.policy().origin;
        self.read_log(view, move |log| log.frame_after(origin, previous)).await
    }
}
