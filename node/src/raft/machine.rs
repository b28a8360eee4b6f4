//! Applies committed entries to a shard's tables, and tells those who wait for them.

use std::io;
use std::sync::Arc;

use futures_util::{Stream, TryStreamExt};
use kidoku_model::tables::Writes;
use kidoku_model::{Damage, Effects, Entry, Ledger, ShardState, Touched, split};
use openraft::EntryPayload;
use openraft::storage::{EntryResponder, RaftSnapshotBuilder, RaftStateMachine};
use openraft::type_config::alias::{SnapshotMetaOf, SnapshotOf};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::fork::{Fork, Forks};
use super::snapshot::Rows;
use crate::halt::Halt;
use crate::raft_types::{LogEntry, LogId, StoredMembership, Types};
use crate::store::{Budget, Feed, ShardFolder, Store, TableReads, View};

pub type Raft = openraft::Raft<Types, Machine>;

/// What the leader found, while deciding, that its entry does. Applying it again would give the
/// same rows, so the work is done once.
pub struct Prepared {
    pub entry: Entry,
    pub writes: Writes,
    pub state: ShardState,
    pub touched: Arc<Touched>,
}

impl Prepared {
    pub fn new(entry: Entry, Effects { writes, state, touched }: Effects) -> Self {
        Self { entry, writes, state, touched: Arc::new(touched) }
    }
}

/// The part of the state machine that the rest of the replica shares with openraft.
pub struct Applier {
    pub store: Store,
    pub folder: Arc<ShardFolder>,
    pub feed: Mutex<Feed>,
    pub prepared: Mutex<Option<Prepared>>,
    /// Changes with every entry applied, after the store and the feed have.
    pub progress: watch::Sender<ShardState>,
    halt: Halt,
    budget: Arc<Budget>,
    table_reads: Arc<TableReads>,
    forks: Forks,
}

#[derive(Clone)]
pub struct Machine(pub Arc<Applier>);

impl Machine {
    pub fn new(
        store: Store,
        folder: ShardFolder,
        halt: Halt,
        budget: Arc<Budget>,
        table_reads: Arc<TableReads>,
        forks: Forks,
    ) -> Self {
        let view = store.view();
        let (feed, progress) =
            (Mutex::new(Feed::from(view.index())), watch::Sender::new(*view.state()));
        Self(Arc::new(Applier {
            store,
            folder: Arc::new(folder),
            feed,
            prepared: Mutex::default(),
            progress,
            halt,
            budget,
            table_reads,
            forks,
        }))
    }

    fn snapshot(&self) -> SnapshotOf<Types, Rows> {
        let view = self.0.store.view();
        let (last_log_id, last_membership) =
            (view.applied().log_id, (*view.applied().membership).clone());
        SnapshotOf::<Types, _> {
            meta: SnapshotMetaOf::<Types> { last_log_id, last_membership },
            snapshot: Rows::Local(view),
        }
    }
}

impl Applier {
    async fn apply(&self, entry: LogEntry) -> io::Result<()> {
        let failed = |damage| self.halt.io_error(damage);
        let view = self.store.view();
        let (mut applied, before) = (view.applied().clone(), *view.state());
        applied.log_id = Some(entry.log_id);
        let prepared = match entry.payload {
            EntryPayload::Blank => None,
            EntryPayload::Membership(members) => {
                applied.membership = Arc::new(StoredMembership::new(applied.log_id, members));
                None
            }
            EntryPayload::Normal(batch) => Some(self.prepare(&view, batch.0).map_err(failed)?),
        };
        drop(view);
        let mut outcome = None;
        if let Some(Prepared { writes, state, touched, .. }) = prepared {
            if let Some(half) = split::right_half(&before, (&writes, &state)) {
                Fork::new(half, &applied).map_err(failed)?.hand_to(&self.forks).await?;
            }
            // Before the rows show, so that no answer is newer than what the feed has told.
            self.feed.lock().push(entry.log_id.index, touched);
            outcome = Some((writes, state));
        }
        let state = outcome.as_ref().map_or(before, |(_, state)| *state);
        self.store.commit(applied, outcome);
        self.budget.note_use();
        self.progress.send_replace(state);
        Ok(())
    }

    fn prepare(&self, view: &View, batch: Entry) -> Result<Prepared, Damage> {
        self.store.add_unflushed_log(batch.as_bytes().len());
        if let Some(ours) = self.prepared.lock().take().filter(|ours| ours.entry == batch) {
            return Ok(ours);
        }
        self.table_reads.run(|| {
            let mut ledger = Ledger::open(view)?;
            ledger.replay(&batch)?;
            Ok(Prepared::new(batch, ledger.close()?))
        })
    }

    fn install(&self, rows: Rows) -> Result<(), Damage> {
        let tree = rows.into_tree(&self.folder)?;
        self.folder.adopt(&tree).map_err(|error| Damage::Storage(error.to_string()))?;
        *self.feed.lock() = Feed::from(u64::MAX);
        self.store.replace(tree)?.set_delete_on_drop(true);
        let view = self.store.view();
        *self.feed.lock() = Feed::from(view.index());
        self.progress.send_replace(*view.state());
        Ok(())
    }
}

impl RaftStateMachine<Types> for Machine {
    type SnapshotData = Rows;
    type SnapshotBuilder = Self;

    async fn applied_state(&mut self) -> io::Result<(Option<LogId>, StoredMembership)> {
        let meta = self.snapshot().meta;
        Ok((meta.last_log_id, meta.last_membership))
    }

    async fn apply<S>(&mut self, mut entries: S) -> io::Result<()>
    where
        S: Stream<Item = io::Result<EntryResponder<Types>>> + Unpin + Send,
    {
        while let Some((entry, responder)) = entries.try_next().await? {
            self.0.budget.wait_for_space().await;
            self.0.store.run_budget.wait_for_space().await;
            self.0.apply(entry).await?;
            match responder {
                Some(responder) => responder.send(()),
                // A follower may have a long run to apply, and heartbeats to answer meanwhile.
                None => tokio::task::yield_now().await,
            }
        }
        Ok(())
    }

    async fn get_snapshot_builder(&mut self) -> Self {
        self.clone()
    }

    async fn install_snapshot(&mut self, _: &SnapshotMetaOf<Types>, rows: Rows) -> io::Result<()> {
        let applier = self.0.clone();
        tokio::task::spawn_blocking(move || {
            applier.install(rows).map_err(|d| applier.halt.io_error(d))
        })
        .await?
    }

    async fn get_current_snapshot(&mut self) -> io::Result<Option<SnapshotOf<Types, Rows>>> {
        Ok(Some(self.snapshot()).filter(|snapshot| snapshot.meta.last_log_id.is_some()))
    }
}

/// A snapshot is only a view, so it costs nothing to build. It is not what makes purging the log
/// safe: the node's upkeep purges no further than the last flush.
impl RaftSnapshotBuilder<Types> for Machine {
    type SnapshotData = Rows;

    async fn build_snapshot(&mut self) -> io::Result<SnapshotOf<Types, Rows>> {
        Ok(self.snapshot())
    }
}
