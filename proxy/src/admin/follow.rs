//! What `kidoku backup --follow` reads, and what status says of it.
//!
//! A follower asks by slot, and is told the range of the shard that answered. So it needs no map of
//! the shards, and the proxy keeps nothing for it.

use std::time::Duration;

use kidoku_model::follow::{Content, SlotRange};
use kidoku_model::protocol::{Admin, Answer, Call, FollowerSeen};
use kidoku_model::{Refusal, Slot, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::cluster::{Cluster, across_splits, unexpected_answer};

/// Long enough for an election, or for a home to go on without its standby.
const TIMEOUT: Duration = Duration::from_secs(10);
/// A follower calls twice a second, unless it is waiting for a shard.
const SILENT_AFTER: Span = Span::seconds(30);

/// Makes a follower's call to the shard that holds `slot`.
pub async fn read(
    cluster: &Cluster,
    slot: Slot,
    admin: Admin,
) -> Result<(SlotRange, Content), Refusal> {
    let is_repeatable = matches!(admin, Admin::Follow { .. });
    let (call, deadline) = (Call::Admin(admin), Instant::now() + TIMEOUT);
    let ask = || async {
        let shard = cluster.shard_of(slot);
        Ok((shard, cluster.call(shard, &call, is_repeatable, deadline).await?))
    };
    let (shard, answer) = across_splits(ask).await?;
    let content = match answer {
        Answer::Followed(run) => Content::Log(run),
        Answer::Export { session, facts } => Content::Rows { session, facts },
        _ => return Err(unexpected_answer()),
    };
    Ok((shard.slots(), content))
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct BackupStatus {
    /// Whether `kidoku backup --follow` has read from this datacenter in the last 30 seconds.
    pub following: bool,
    /// Writes older than this can be restored from its folder. Null until it has a base, and if no
    /// follower has called since the shards' leaders started.
    pub lag_seconds: Option<Span>,
}

impl BackupStatus {
    /// A follower tells every shard the same, so the one that heard from it last knows best.
    pub fn of(shards: impl Iterator<Item = FollowerSeen>) -> Self {
        shards.min_by_key(|seen| seen.silent).map_or_else(Self::default, |seen| Self {
            following: seen.silent < SILENT_AFTER,
            lag_seconds: seen.behind,
        })
    }
}
