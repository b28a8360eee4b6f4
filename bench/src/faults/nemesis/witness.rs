//! Faults of the witness. Both datacenters have to go on selling without it.

use anyhow::Result;

use super::injector::Injector;
use crate::cluster::{SITES, WITNESS};

impl Injector<'_> {
    pub(super) async fn kill_witness(&mut self, wipes: bool) -> Result<()> {
        self.kill(WITNESS)?;
        if wipes {
            self.cluster.wipe(WITNESS)?;
        }
        self.go_without_witness().await?;
        self.start(WITNESS)
    }

    pub(super) async fn freeze_witness(&mut self) -> Result<()> {
        self.cluster.signal(WITNESS, "STOP")?;
        self.go_without_witness().await?;
        self.cluster.signal(WITNESS, "CONT")
    }

    /// From too short to be noticed to longer than `failover.after`.
    async fn go_without_witness(&mut self) -> Result<()> {
        self.pause(0.0..8.0).await;
        for site in 0..SITES.len() {
            self.cluster.wait_until_selling(site).await?;
        }
        Ok(())
    }
}
