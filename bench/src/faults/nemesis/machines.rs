//! Faults of one or two machines.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::injector::Injector;
use crate::cluster::{REPLICAS, nodes, proxy};
use crate::http::Call;

impl Injector<'_> {
    pub(super) async fn kill_leader(&mut self, site: usize, down: Range<f64>) -> Result<()> {
        let node = self.random_leader(site).await?;
        self.kill(&node)?;
        self.pause(down).await;
        self.start(&node)
    }

    pub(super) async fn kill_majority(&mut self, site: usize) -> Result<()> {
        let mut nodes = nodes(site);
        self.random.shuffle(&mut nodes);
        for node in &nodes[1..] {
            self.kill(node)?;
            self.pause(0.0..3.0).await;
        }
        for node in &nodes[1..] {
            self.start(node)?;
            self.pause(0.0..3.0).await;
        }
        Ok(())
    }

    pub(super) async fn kill_proxy(&mut self, site: usize) -> Result<()> {
        self.kill(&proxy(site))?;
        self.pause(0.0..1.0).await;
        self.start(&proxy(site))
    }

    /// From too short to be noticed to longer than a connection lasts.
    pub(super) async fn freeze(&mut self, site: usize) -> Result<()> {
        let node = self.random_leader(site).await?;
        self.cluster.signal(&node, "STOP")?;
        self.pause(0.5..7.0).await;
        self.cluster.signal(&node, "CONT")
    }

    /// The second change may overtake the first.
    pub(super) async fn resize(&mut self, site: usize) -> Result<()> {
        for count in [1, REPLICAS] {
            let body = format!(r#"{{"count":{count}}}"#);
            self.cluster.call_until_ok(site, Call::put("/v1/admin/replicas", &body)).await?;
            self.pause(0.0..2.0).await;
            self.kill_leader(site, 0.0..3.0).await?;
        }
        Ok(())
    }

    pub(super) async fn wipe(&mut self, site: usize) -> Result<()> {
        let node = &nodes(site)[self.random.usize(..REPLICAS)];
        self.kill(node)?;
        self.cluster.wipe(node)?;
        self.pause(0.0..3.0).await;
        self.start(node)?;
        if self.random.bool() {
            // Again, perhaps in the middle of being rebuilt.
            self.pause(0.5..2.5).await;
            self.kill(node)?;
            self.start(node)?;
        }
        Ok(())
    }

    /// With `remote` durability half the time, so that every write needs the link.
    pub(super) async fn rolling_restart(&mut self, site: usize) -> Result<()> {
        *self.history.remote_durability.write().await = self.random.bool();
        for node in &nodes(site) {
            self.cluster.signal(node, "TERM")?;
            let status = self.cluster.wait_for_exit(node).await?;
            ensure!(status.success(), "SIGTERM ended {node} with {status}");
            self.start(node)?;
            self.cluster.wait_until_healthy().await?;
        }
        *self.history.remote_durability.write().await = false;
        Ok(())
    }

    pub(super) async fn slow_disk(&mut self, site: usize) -> Result<()> {
        let node = self.random_leader(site).await?;
        self.afflict(&[node], "slow 0.02", 3.0..6.0).await
    }

    /// From too short to be noticed to long enough for another replica to take over.
    pub(super) async fn hang_disk(&mut self, site: usize) -> Result<()> {
        let node = self.random_leader(site).await?;
        let fault = if self.random.u8(..3) == 0 { "hung-flush" } else { "hung" };
        self.afflict(&[node], fault, 1.0..20.0).await
    }

    /// The node has to stop by itself, and say `cause`.
    pub(super) async fn break_disk(&mut self, site: usize, state: &str, cause: &str) -> Result<()> {
        let node = self.random_leader(site).await?;
        let earlier = self.cluster.log(&node).len();
        self.cluster.set_fault(&node, state)?;
        let status = self
            .cluster
            .wait_for_exit(&node)
            .await
            .with_context(|| format!("its disk is {state}"))?;
        ensure!(
            status.code() == Some(1) && self.cluster.log(&node)[earlier..].contains(cause),
            "with its disk {state}, {node} ended with {status}: {}",
            self.cluster.last_log_line(&node)
        );
        self.pause(0.0..3.0).await;
        self.start(&node)
    }
}
