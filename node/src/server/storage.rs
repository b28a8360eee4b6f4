//! Opens a node's WAL and shards, and finds out which of them are damaged.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use kidoku_model::ShardId;
use lsm_tree::Cache;

use super::folder::{Folder, Stage, shard_path, wal_path};
use super::rebuild::Neighbours;
use crate::files::OpenError;
use crate::halt::Halt;
use crate::raft_types::{ReplicaId, new_replica_id};
use crate::settings::Settings;
use crate::shard::Stored;
use crate::wal::{RealDisk, Tail, Wal};

/// In the order of [`Folder::shards`].
type Shards = Vec<Result<Stored, OpenError>>;

pub(super) struct Storage<'a> {
    pub settings: &'a Settings,
    pub cache: &'a Arc<Cache>,
    pub halt: &'a Halt,
}

impl Storage<'_> {
    /// A damaged shard is left to the caller if `neighbours` might rebuild it, so that it holds up
    /// no other: they may need those for their own majorities.
    pub async fn open(
        &self,
        folder: &mut Folder,
        neighbours: &Neighbours,
    ) -> Result<(Wal, Shards), OpenError> {
        let all = folder.shards();
        let refuse_if_alone = |shard: Result<Stored, OpenError>| match shard {
            Err(OpenError::Damaged(_)) if !neighbours.names.is_empty() => Ok(shard),
            shard => shard.map(Ok),
        };
        // Merely opening the tables or the WAL writes to them.
        folder.claim(self.settings)?;
        let open = |shard: &ShardId| match folder.stage() {
            Stage::New => self.create(*shard, new_replica_id()),
            _ => Stored::open(shard_path(self.settings, *shard), self.cache.clone()),
        };
        let mut shards =
            all.iter().map(open).map(refuse_if_alone).collect::<Result<Shards, _>>()?;

        let tail = if folder.stage() == Stage::Upgrading { Tail::Unknown } else { Tail::Padded };
        let wal = match self.replay(&mut shards, tail) {
            Ok(wal) => wal,
            Err(error) => {
                neighbours.can_rebuild(&all, error).await?;
                // New ids first, so that whatever a crash leaves of the WAL belongs to nobody.
                shards.clear();
                for shard in all {
                    shards.push(Ok(self.create(shard, new_replica_id())?));
                }
                Wal::delete(&RealDisk(wal_path(self.settings)))?;
                self.replay(&mut shards, Tail::Padded)?
            }
        };
        let shards = shards.into_iter().map(refuse_if_alone).collect::<Result<Shards, _>>()?;
        shards.iter().flatten().try_for_each(Stored::tidy)?;
        folder.set_ready()?;
        Ok((wal, shards))
    }

    /// A blank replica. All that the shard's folder held is deleted.
    pub fn create(&self, shard: ShardId, id: ReplicaId) -> Result<Stored, OpenError> {
        let blank = Stored::create(shard_path(self.settings, shard), id, self.cache.clone())?;
        blank.tidy()?;
        Ok(blank)
    }

    /// Gives each shard its log, or the damage that shows when the two are compared.
    fn replay(&self, shards: &mut Shards, tail: Tail) -> Result<Wal, OpenError> {
        let mut logs: HashMap<_, _> = shards
            .iter_mut()
            .flatten()
            .map(|shard| (shard.folder.replica, &mut shard.log))
            .collect();
        // Mostly replicas that have since been moved away.
        let mut unclaimed = BTreeSet::new();
        let replay = |lsn, owner, payload: &[u8]| match logs.get_mut(&owner) {
            Some(log) => log.replay(lsn, payload).map_err(|damage| damage.to_string()),
            None => {
                unclaimed.insert(owner);
                Ok(())
            }
        };
        let (disk, halt) = (Arc::new(RealDisk(wal_path(self.settings))), self.halt.clone());
        let on_failure = move |error| drop(halt.because(error));
        let wal = Wal::open(disk, self.settings.wal_segment, tail, replay, on_failure)?;
        for shard in shards {
            if let Ok(Err(damage)) = shard.as_ref().map(|stored| stored.check(&unclaimed)) {
                *shard = Err(damage);
            }
        }
        Ok(wal)
    }
}
