//! Decides whether a damaged replica may be given up, to be rebuilt by the other nodes.
//!
//! It may once another node leads its shard, since a leader holds all that was acknowledged. The
//! other datacenter is no such proof: it lacks what this one had not shipped.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::ShardId;
use kidoku_net::Callers;
use tokio::time::{sleep, timeout};

use crate::files::OpenError;
use crate::raft::network::probe;

/// Long enough for the other nodes to start too, and elect a leader.
const PATIENCE: Duration = Duration::from_secs(30);
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);
const ROUND: Duration = Duration::from_millis(200);

/// The other nodes of this datacenter.
pub(super) struct Neighbours {
    pub names: Vec<String>,
    pub callers: Arc<Callers>,
}

impl Neighbours {
    /// Returns once others lead all of `shards`. If they do not, or `error` is about anything but
    /// damage, that is the result.
    pub async fn can_rebuild(&self, shards: &[ShardId], error: OpenError) -> Result<(), OpenError> {
        let (OpenError::Damaged(damage), false) = (&error, self.names.is_empty()) else {
            return Err(error);
        };
        tracing::error!("{damage}; asking the other nodes whether they can rebuild it");
        let led = join_all(shards.iter().map(|shard| self.until_one_leads(*shard)));
        timeout(PATIENCE, led).await.map_err(|_| error)?;
        tracing::warn!(?shards, "other nodes hold the damaged data; rebuilding from them");
        Ok(())
    }

    async fn until_one_leads(&self, shard: ShardId) {
        let nodes: Vec<_> = self.names.iter().map(|name| self.callers.to(name)).collect();
        loop {
            let probes = join_all(nodes.iter().map(|node| probe(node, shard, PROBE_TIMEOUT))).await;
            // Only a leader that holds its lease lists the members.
            if probes.iter().flatten().any(|probe| probe.members.is_some()) {
                return;
            }
            sleep(ROUND).await;
        }
    }
}
