//! A leader's part in a split: getting both datacenters to a point where it fails no call.
//!
//! 1. All replicas write their memtables out while writes go on, so that little is left to fork.
//! 2. This side takes no more writes, finishes those under way, and ships what they wrote.
//! 3. The other side does likewise. Its writes may need this one, whose link is up until then.
//! 4. Each ends its term and commits the split.
//!
//! Every wait is bounded, and none is needed for safety: a side that is left out splits when it next
//! meets a narrower peer.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use kidoku_model::protocol::{Admin, Call, Failure, LinkHealth};
use kidoku_model::{ShardId, split};
use tokio_util::sync::CancellationToken;

use super::peer::PeerLink;
use super::write::Writer;
use crate::raft_types::Batch;
use crate::shard::caller::{Caller, Via};
use crate::shard::data::ShardData;
use crate::shard::group::{Lease, Membership, halves};

/// The first may take a while, and the second writes what arrived meanwhile.
const FLUSHES: usize = 2;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
/// For each of the steps that hold writes up. Only a busy node takes this long, and a split that
/// did not wait for it would leave writes in doubt. A link that fails ends the wait sooner.
const STEP_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Splitting {
    wanted: CancellationToken,
    /// The other datacenter has stopped taking writes, or has split already.
    is_peer_waiting: AtomicBool,
    drained: CancellationToken,
}

impl Splitting {
    pub fn begin(&self, via: Via) {
        self.is_peer_waiting.fetch_or(via == Via::Link, Relaxed);
        self.wanted.cancel();
    }

    /// Returns once this side has finished its last write.
    pub async fn drained(&self) {
        self.drained.cancelled().await;
    }

    /// Returns when the term should end in a split.
    pub(super) async fn until_ready(
        &self,
        data: &ShardData,
        lease: &Lease,
        (writer, peer): (&Writer, &PeerLink),
    ) {
        self.wanted.cancelled().await;
        let caller = |patience: Duration| Caller::new(Via::Direct, patience.into());
        for _ in 0..FLUSHES {
            if !self.is_peer_waiting.load(Relaxed) {
                let theirs = peer.call(Call::Admin(Admin::Flush), caller(FLUSH_TIMEOUT));
                drop(tokio::join!(flush(data, lease), theirs));
            }
        }
        writer.drain(STEP_TIMEOUT).await;
        if let Some(link) = peer.link().filter(|_| peer.health() == LinkHealth::Up) {
            let own = data.state().held[data.policy().origin].stamp;
            peer.wait(caller(STEP_TIMEOUT), link.delivered(own)).await.ok();
        }
        self.drained.cancel();
        if !self.is_peer_waiting.load(Relaxed) {
            peer.call(Call::Admin(Admin::Split), caller(STEP_TIMEOUT)).await.ok();
        }
    }
}

/// Has each of this datacenter's replicas write its memtable out.
pub async fn flush(data: &ShardData, lease: &Lease) -> Result<(), Failure> {
    let members = Membership::new(lease.clone()).members();
    tokio::join!(data.flush(), halves::flush_followers(lease.group(), members)).0
}

/// For after the term has ended. The right half may elect a leader while this replica still holds its
/// lease, so no read of the whole shard may be answered from here on.
pub(super) async fn commit(data: &ShardData, lease: &Lease, shard: ShardId) -> Result<(), Failure> {
    let ([left, right], view, policy) = (shard.halves(), data.view(), data.policy().clone());
    let entry = data.host.read_blocking(move || split::entry(&view, &policy, left)).await?;
    lease.commit(Batch(entry)).await?;
    tracing::info!(%shard, "split in two; the upper half of its slots is shard {right}");
    Ok(())
}
