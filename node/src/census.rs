//! What this node last learned of the whole datacenter's replicas. `upkeep/placement/` keeps it current.

use std::collections::BTreeMap;

use kidoku_model::ShardId;
use kidoku_model::placement::Layout;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Census {
    replicas: Mutex<Option<usize>>,
    shards: Mutex<Vec<ShardId>>,
    pub spreading: tokio::sync::Mutex<()>,
    leaders: Mutex<BTreeMap<ShardId, Vec<String>>>,
}

impl Census {
    pub fn note(&self, layout: &Layout) {
        let (leaders, mut replicas) = (layout.leaders(), self.replicas.lock());
        *replicas = layout.replicas().or(*replicas);
        *self.leaders.lock() = leaders;
        *self.shards.lock() = layout.shards.keys().copied().collect();
    }

    /// How many replicas the datacenter keeps of each shard, once that is known.
    pub fn replicas(&self) -> Option<usize> {
        *self.replicas.lock()
    }

    /// The shards that any node which answered holds.
    pub fn shards(&self) -> Vec<ShardId> {
        self.shards.lock().clone()
    }

    /// The shard's nodes, in the order in which they should lead it. Empty until that is known.
    pub fn leaders(&self, shard: ShardId) -> Vec<String> {
        self.leaders.lock().get(&shard).cloned().unwrap_or_default()
    }
}
