//! Gives the node a replica of each right half that a split makes.
//!
//! A replica that applies the split forks. Where none will, since it is blank or a snapshot took it past
//! the split, the half gets a blank replica for its leader to fill. Either way it has the id that its
//! group expects of this node, and gets that id only once: the folder's label lists it before it runs.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::iter::successors;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::ShardId;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{MissedTickBehavior, interval};

use super::folder::{Folder, shard_path};
use crate::files::{At, OpenError};
use crate::host::Host;
use crate::raft::fork::Fork;
use crate::raft_types::forked_replica_id;
use crate::shard::{Replica, Replicas, Stored};
use crate::store::ShardFolder;

const LOOK_EVERY: Duration = Duration::from_millis(500);

pub(super) struct Halves {
    pub host: Arc<Host>,
    pub replicas: Arc<Replicas>,
    pub folder: Arc<Mutex<Folder>>,
    /// Of the replicas that this has started.
    pub tasks: JoinSet<()>,
}

impl Halves {
    pub async fn run(
        mut self,
        mut forks: mpsc::Receiver<(Fork, oneshot::Sender<()>)>,
    ) -> Result<Infallible, OpenError> {
        let mut looks = interval(LOOK_EVERY);
        looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some((fork, done)) = forks.recv() => {
                    self.add(fork.half, Some(fork)).await?;
                    done.send(()).ok();
                }
                _ = looks.tick() => {
                    for half in self.missing() {
                        self.add(half, None).await?;
                    }
                }
            }
            while self.tasks.try_join_next().is_some() {}
        }
    }

    /// The right halves that the datacenter's shards imply, and that no replica here is going to fork.
    fn missing(&self) -> BTreeSet<ShardId> {
        let splits = self.host.census.shards().into_iter();
        let splits = splits.flat_map(|shard| successors(shard.parent(), |it| it.parent()));
        let will_not_fork = |whole: &ShardId| {
            let replica = self.replicas.get(*whole);
            replica.is_some_and(|it| it.data.log.is_blank() || !it.shard().contains(*whole))
        };
        let new = splits.filter(|whole| self.replicas.get(whole.halves()[1]).is_none());
        new.filter(will_not_fork).map(|whole| whole.halves()[1]).collect()
    }

    async fn add(&mut self, half: ShardId, fork: Option<Fork>) -> Result<(), OpenError> {
        // An entry is applied again after a restart.
        let is_new = !self.replicas.expected().contains(&half);
        let Some(parent) = self.replicas.parent_of(half).filter(|_| is_new) else { return Ok(()) };
        let (host, folder, is_fork) = (&self.host, self.folder.clone(), fork.is_some());
        let (path, cache) = (shard_path(&host.settings, half), host.block_cache.clone());
        let (id, data) = (forked_replica_id(parent.group.id, half.number()), parent.data.clone());
        let store = spawn_blocking(move || {
            let stored = match fork {
                Some(fork) => Stored::fork(ShardFolder::new(path, id, cache)?, data.store(), fork),
                None => Stored::create(path, id, cache),
            };
            stored.and_then(|stored| stored.tidy().map(|()| stored))
        });
        // From here on the WAL keeps the half's frames.
        self.replicas.expect(half);
        let mut stored = store.await.at(&host.settings.folder)??;
        if let Some(split) = stored.store.view().applied().log_id {
            stored.log.begin_after(split, id, &host.wal).await.at(stored.folder.path())?;
        }
        spawn_blocking(move || folder.lock().add(half)).await.at(&host.settings.folder)??;
        let replica = Replica::start(host.clone(), half, stored, Some(&parent)).await?;
        if is_fork && parent.group.is_warm() {
            replica.group.set_warm();
        }
        self.replicas.insert(replica.clone());
        if is_fork && parent.group.leader_node().as_ref() == Some(&host.settings.name) {
            self.tasks.spawn(replica.clone().stand_at_once());
        }
        let (replicas, halt) = (self.replicas.clone(), host.halt.clone());
        self.tasks.spawn(async move {
            let Err(error) = replicas.run(replica).await;
            halt.because(error);
        });
        Ok(())
    }
}
