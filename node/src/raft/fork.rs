//! What a replica hands to its node when it applies a split, so that the right half gets a replica too.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use kidoku_model::tables::Writes;
use kidoku_model::{Damage, ShardId, ShardState};
use openraft::Membership;
use tokio::sync::{mpsc, oneshot};

use crate::raft_types::{RaftNode, ReplicaId, StoredMembership, forked_replica_id};
use crate::store::Applied;

/// The right half is the shard's tables as they stand, with this committed to them.
pub struct Fork {
    pub half: ShardId,
    pub applied: Applied,
    pub writes: Writes,
    pub state: ShardState,
}

/// The shard applies nothing more until its fork is done.
pub type Forks = mpsc::Sender<(Fork, oneshot::Sender<()>)>;

impl Fork {
    /// `parent` reflects the split's own entry.
    pub fn new(
        (half, writes, state): (ShardId, Writes, ShardState),
        parent: &Applied,
    ) -> Result<Self, Damage> {
        let forked = |id: ReplicaId| forked_replica_id(id, half.number());
        let members = parent.membership.membership();
        let voters = |ids: &BTreeSet<_>| ids.iter().copied().map(forked).collect();
        let nodes = members.nodes().map(|(id, node)| {
            (forked(*id), RaftNode { replaces: node.replaces.map(forked), ..node.clone() })
        });
        let configs = members.get_joint_config().iter().map(voters).collect();
        let members = Membership::new(configs, BTreeMap::from_iter(nodes))
            .map_err(|cause| Damage::Storage(cause.to_string()))?;
        let membership = Arc::new(StoredMembership::new(parent.log_id, members));
        Ok(Self { half, applied: Applied { log_id: parent.log_id, membership }, writes, state })
    }

    /// Fails if the node stops first. The entry is then applied again at its next start.
    pub async fn hand_to(self, forks: &Forks) -> io::Result<()> {
        let (done, forked) = oneshot::channel();
        forks.send((self, done)).await.ok();
        forked.await.map_err(|_| io::Error::other("the node stopped during a split"))
    }
}
