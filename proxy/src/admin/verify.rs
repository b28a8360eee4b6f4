//! Checking that the copies of the data agree. Both jobs read all of it.

use kidoku_model::Refusal;
use kidoku_model::protocol::{Admin, Answer, Call};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::cluster::{Cluster, unexpected_answer};

#[derive(Serialize, JsonSchema)]
pub struct Digest {
    /// Equal in both datacenters once each has confirmed all of the other's writes.
    digest: String,
}

pub async fn digest(cluster: &Cluster, deadline: Instant) -> Result<Digest, Refusal> {
    let mut sum = 0_u128;
    for answer in cluster.admin_all(Admin::Digest, deadline).await? {
        let Answer::Digest(digests) = answer else { return Err(unexpected_answer()) };
        sum = sum.wrapping_add(digests.total());
    }
    Ok(Digest { digest: format!("{sum:032x}") })
}

/// What a check of the stored data found.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    /// Whether there are no `findings`.
    pub passed: bool,
    /// Copies of shards that were recounted and compared.
    pub copies: u64,
    /// Counters that were recounted.
    pub counters: u64,
    /// Slots, of 4,096, that were written while the copies were being pinned, and not compared.
    pub skipped_slots: u64,
    /// A sentence for each thing that is wrong.
    pub findings: Vec<String>,
}

pub async fn verify(cluster: &Cluster, deadline: Instant) -> Result<Verification, Refusal> {
    let mut all = Verification::default();
    // One shard at a time, to leave the nodes room for traffic.
    let mut waiting = Vec::from_iter(cluster.ids().rev());
    while let Some(shard) = waiting.pop() {
        let answer = cluster.call(shard, &Call::Admin(Admin::Verify), true, deadline).await;
        if answer.as_ref().is_err_and(|refusal| refusal.is_split) {
            waiting.extend(shard.halves());
            continue;
        }
        let Answer::Verified(verified) = answer? else { return Err(unexpected_answer()) };
        all.copies += verified.copies;
        all.counters += verified.counters;
        all.skipped_slots += verified.skipped_slots;
        all.findings.extend(verified.findings);
    }
    Ok(Verification { passed: all.findings.is_empty(), ..all })
}
