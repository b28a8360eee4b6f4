//! Applies committed entries to a shard's tables, and tells those who wait for them.

use std::io;
use std::sync::Arc;

use futures_util::{Stream, TryStreamExt};
use kidoku_model::tables::Writes;
use kidoku_model::{Damage, Effects, Entry, Ledger, ShardState, Touched};
use openraft::EntryPayload;
use openraft::storage::{EntryResponder, RaftSnapshotBuilder, RaftStateMachine};
use openraft::type_config::alias::{SnapshotMetaOf, SnapshotOf};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::snapshot::Rows;
use super::{LogEntry, LogId, Membership, Types};
use crate::halt::Halt;
use crate::shard::{Feed, ShardFolder};
use crate::store::Store;
use crate::upkeep::Room;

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

pub struct Applier {
    pub store: Store,
    pub folder: ShardFolder,
    pub feed: Mutex<Feed>,
    pub prepared: Mutex<Option<Prepared>>,
    /// Changes with every entry applied, after the store and the feed have.
    pub progress: watch::Sender<ShardState>,
    halt: Halt,
    room: Arc<Room>,
}

#[derive(Clone)]
pub struct Machine(pub Arc<Applier>);

impl Machine {
    pub fn new(store: Store, folder: ShardFolder, halt: Halt, room: Arc<Room>) -> Self {
        let view = store.view();
        let (feed, progress) =
            (Mutex::new(Feed::from(view.index())), watch::Sender::new(*view.state()));
        Self(Arc::new(Applier {
            store,
            folder,
            feed,
            prepared: Mutex::default(),
            progress,
            halt,
            room,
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
    fn apply(&self, entry: LogEntry) -> Result<(), Damage> {
        let view = self.store.view();
        let (mut applied, mut state, mut outcome) = (view.applied().clone(), *view.state(), None);
        applied.log_id = Some(entry.log_id);
        match entry.payload {
            EntryPayload::Blank => {}
            EntryPayload::Membership(members) => {
                applied.membership = Arc::new(Membership::new(applied.log_id, members));
            }
            EntryPayload::Normal(batch) => {
                let prepared = self.prepared.lock().take().filter(|ours| ours.entry == batch.0);
                let prepared = match prepared {
                    Some(prepared) => prepared,
                    None => {
                        let mut ledger = Ledger::open(&view)?;
                        ledger.replay(&batch.0)?;
                        Prepared::new(batch.0, ledger.close())
                    }
                };
                // Before the rows show, so that no answer is newer than what the feed has told.
                self.feed.lock().push(entry.log_id.index, prepared.touched);
                state = prepared.state;
                outcome = Some((prepared.writes, state));
            }
        }
        drop(view);
        self.store.commit(applied, outcome);
        self.progress.send_replace(state);
        Ok(())
    }

    fn install(&self, rows: Rows) -> Result<(), Damage> {
        let tree = rows.into_tree(&self.folder)?;
        self.folder.adopt(&tree).map_err(|error| Damage::Storage(error.to_string()))?;
        *self.feed.lock() = Feed::from(u64::MAX);
        self.store.replace(tree)?.set_doomed(true);
        let view = self.store.view();
        *self.feed.lock() = Feed::from(view.index());
        self.progress.send_replace(*view.state());
        Ok(())
    }

    fn fail(&self, damage: Damage) -> io::Error {
        self.halt.because(&damage);
        io::Error::other(damage)
    }
}

impl RaftStateMachine<Types> for Machine {
    type SnapshotData = Rows;
    type SnapshotBuilder = Self;

    async fn applied_state(&mut self) -> io::Result<(Option<LogId>, Membership)> {
        let meta = self.snapshot().meta;
        Ok((meta.last_log_id, meta.last_membership))
    }

    async fn apply<S>(&mut self, mut entries: S) -> io::Result<()>
    where
        S: Stream<Item = io::Result<EntryResponder<Types>>> + Unpin + Send,
    {
        while let Some((entry, responder)) = entries.try_next().await? {
            self.0.room.wait().await;
            self.0.apply(entry).map_err(|damage| self.0.fail(damage))?;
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
        tokio::task::spawn_blocking(move || applier.install(rows).map_err(|d| applier.fail(d)))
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
