//! Faults of a whole site, or of the link between the two.

use anyhow::Result;
use serde_json::json;

use super::injector::Injector;
use crate::cluster::{SITES, nodes, processes};
use crate::http::Call;

impl Injector<'_> {
    pub(super) async fn cut(&mut self, site: usize) -> Result<()> {
        self.cluster.call_until_ok(site, Call::put("/v1/admin/link", r#"{"state":"cut"}"#)).await?;
        self.pause(1.0..10.0).await;
        self.cluster.call_until_ok(site, Call::put("/v1/admin/link", r#"{"state":"up"}"#)).await?;
        if self.random.bool() {
            self.pause(0.0..0.5).await;
            let either = self.random.usize(..SITES.len());
            self.kill_leader(either, 0.0..3.0).await?;
        }
        Ok(())
    }

    /// To `site` and back, so that the home moves wherever it was.
    pub(super) async fn failover(&mut self, site: usize) -> Result<()> {
        for to in [site, 1 - site] {
            let (asked, struck) = (self.random.usize(..2), self.random.usize(..4));
            let victim = match struck < SITES.len() {
                true => Some(self.random_leader(struck).await?),
                false => None,
            };
            let body = json!({"to": SITES[to]}).to_string();
            let (call, wait) =
                (Call::post("/v1/admin/failover", &body), self.random_duration(0.0..0.03));
            let Some(victim) = victim else {
                self.cluster.call_until_ok(asked, call).await?;
                continue;
            };
            let mut connection = self.cluster.proxies[asked].connection();
            let interrupt = async {
                tokio::time::sleep(wait).await;
                self.kill(&victim)
            };
            tokio::join!(connection.call(call), interrupt).1?;
            self.cluster.call_until_ok(asked, call).await?;
            self.start(&victim)?;
            self.cluster.wait_until_healthy().await?;
        }
        Ok(())
    }

    pub(super) async fn blackout(&mut self, site: usize) -> Result<()> {
        processes(site).try_for_each(|name| self.kill(&name))?;
        self.stay_away(site).await?;
        processes(site).try_for_each(|name| self.start(&name))
    }

    pub(super) async fn freeze_site(&mut self, site: usize) -> Result<()> {
        processes(site).try_for_each(|name| self.cluster.signal(&name, "STOP"))?;
        self.stay_away(site).await?;
        processes(site).try_for_each(|name| self.cluster.signal(&name, "CONT"))
    }

    /// How long a lost site is gone. With a witness, half the time that is until the other sells
    /// without it; otherwise its return races the takeover.
    pub(super) async fn stay_away(&mut self, site: usize) -> Result<()> {
        self.pause(0.0..6.0).await;
        if self.cluster.has_witness && self.random.bool() {
            self.cluster.wait_until_selling(1 - site).await?;
            self.pause(0.0..3.0).await;
        }
        Ok(())
    }

    /// A lost site takes its unshipped writes with it, by design. So until it is gone, writes ask
    /// for `remote` durability, and then nothing that was acknowledged may be missing. With a witness
    /// only chats ask, and nobody forces a failover.
    pub(super) async fn lose_site(&mut self, site: usize) -> Result<()> {
        *self.history.remote_durability.write().await = true;
        self.cluster.wait_until_shipped().await?;
        self.pause(0.5..1.0).await;
        self.cluster.wait_until_healthy().await?;
        processes(site).try_for_each(|name| self.kill(&name))?;
        nodes(site).iter().try_for_each(|node| self.cluster.wipe(node))?;
        *self.history.remote_durability.write().await = false;

        if self.cluster.has_witness {
            self.stay_away(site).await?;
        } else {
            let body = json!({"to": SITES[1 - site], "force": true}).to_string();
            self.cluster.call_until_ok(1 - site, Call::post("/v1/admin/failover", &body)).await?;
            self.pause(1.0..4.0).await;
        }
        processes(site).try_for_each(|name| self.start(&name))
    }
}
