//! Splitting shards, with another fault in the middle.

use anyhow::{Result, ensure};
use serde_json::json;

use super::injector::Injector;
use crate::cluster::{SITES, retry_until_ok};
use crate::http::Call;

/// Shards never merge, and each costs the machine six replicas. Once there are so many, only the
/// fault in the middle is left.
const MOST_SHARDS: usize = 32;

impl Injector<'_> {
    /// Asks once. The splits have to finish by themselves, in both sites.
    pub(super) async fn split(&mut self, site: usize) -> Result<()> {
        let count = MOST_SHARDS.min(self.cluster.shard_count(site).await? + 2);
        self.history.note(format_args!("SHARDS {count}"))?;
        let body = json!({ "count": count }).to_string();
        self.cluster.call_until_ok(site, Call::put("/v1/admin/shards", &body)).await?;
        self.pause(0.0..0.3).await;
        let either = self.random.usize(..SITES.len());
        match self.random.u8(..6) {
            0 => self.kill_leader(either, 0.0..3.0).await?,
            1 => self.kill_proxy(site).await?,
            2 => self.blackout(either).await?,
            3 => self.cut(either).await?,
            _ => {}
        }
        for (site, name) in SITES.iter().enumerate() {
            retry_until_ok(async || {
                let found = self.cluster.status(site).await?.shards.len();
                ensure!(found == count, "{name} has {found} of {count} shards");
                Ok(())
            })
            .await?;
        }
        Ok(())
    }
}
