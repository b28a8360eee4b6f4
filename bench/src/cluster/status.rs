//! What the cluster says of itself, and waiting for it to be healthy.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::{Cluster, REPLICAS, SITES};
use crate::http::Call;

const GIVE_UP_AFTER: Duration = Duration::from_secs(90);

#[derive(Debug, Deserialize)]
pub struct Status {
    pub link: Link,
    pub shards: Vec<Shard>,
    pub cart_home: Option<String>,
    #[serde(default)]
    pub carts: Carts,
}

#[derive(Debug, Default, Deserialize)]
pub struct Carts {
    pub in_sync: bool,
    pub witness: String,
}

#[derive(Debug, Deserialize)]
pub struct Link {
    pub state: String,
    pub pending: u64,
}

#[derive(Debug, Deserialize)]
pub struct Shard {
    pub leader: Option<String>,
    pub replicas: Vec<Replica>,
}

#[derive(Debug, Deserialize)]
pub struct Replica {
    pub node: String,
    pub state: String,
}

/// Tries until it succeeds, or returns the last error.
pub async fn retry_until_ok<T>(mut attempt: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + GIVE_UP_AFTER;
    loop {
        match attempt().await {
            Err(_) if Instant::now() < deadline => sleep(Duration::from_millis(100)).await,
            result => return result.with_context(|| format!("even after {GIVE_UP_AFTER:?}")),
        }
    }
}

impl Cluster {
    pub async fn status(&self, site: usize) -> Result<Status> {
        Ok(self.proxies[site].connection().call(Call::get("/v1/admin/status")).await?.json()?)
    }

    pub async fn shard_count(&self, site: usize) -> Result<usize> {
        retry_until_ok(async || Ok(self.status(site).await?.shards.len())).await
    }

    pub async fn leader(&self, site: usize, shard: usize) -> Result<String> {
        retry_until_ok(async || {
            let shards = self.status(site).await?.shards;
            shards.into_iter().nth(shard).and_then(|shard| shard.leader).context("no leader")
        })
        .await
    }

    /// Repeats an admin call until it succeeds.
    pub async fn call_until_ok(&self, site: usize, call: Call<'_>) -> Result<()> {
        let mut connection = self.proxies[site].connection();
        let done =
            retry_until_ok(async || Ok(connection.call(call).await?.success().map(drop)?)).await;
        done.with_context(|| format!("{} {} in {}", call.path, call.body, SITES[site]))
    }

    /// A counter or gauge of the site's proxy, summed over the series that start with `name`.
    pub async fn metric(&self, site: usize, name: &str) -> Result<f64> {
        let reply = self.proxies[site].connection().call(Call::get("/metrics")).await?;
        let lines = str::from_utf8(&reply.success()?.body)?.lines();
        let series = lines.filter(|line| line.starts_with(name));
        let values = series.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok());
        values.reduce(|sum, value| sum + value).with_context(|| format!("/metrics lacks {name}"))
    }

    async fn require_healthy(&self, site: usize) -> Result<()> {
        let Status { link, shards, cart_home, carts } = self.status(site).await?;
        for (number, Shard { leader, replicas }) in shards.iter().enumerate() {
            ensure!(leader.is_some(), "shard {number} has no leader");
            ensure!(replicas.len() == REPLICAS, "shard {number} has {} replicas", replicas.len());
            for Replica { node, state } in replicas {
                ensure!(state == "voter", "shard {number} on {node} is {state}");
            }
        }
        ensure!(matches!(&*link.state, "up" | "none"), "the link is {}", link.state);
        if self.has_witness {
            ensure!(cart_home.is_some(), "the shards disagree on the cart home");
            ensure!(carts.witness == "up", "the witness is {}", carts.witness);
            ensure!(carts.in_sync, "the standby is not in sync");
        }
        Ok(self.proxies[site].connection().call(Call::get("/readyz")).await?.success().map(drop)?)
    }

    /// Waits until every replica votes, the link is up and every shard serves; and with a
    /// witness, until any one site could be lost.
    pub async fn wait_until_healthy(&mut self) -> Result<()> {
        for (site, name) in SITES.iter().enumerate().take(self.proxies.len()) {
            let attempt = async || match self.require_running() {
                Ok(()) => self.require_healthy(site).await.map(Ok),
                ended => Ok(ended),
            };
            retry_until_ok(attempt).await.with_context(|| format!("{name} is not whole"))??;
        }
        Ok(())
    }

    /// Waits until a cart write that is sent to this site can be decided.
    pub async fn wait_until_selling(&self, site: usize) -> Result<()> {
        self.call_until_ok(site, Call::get("/readyz?for=carts")).await
    }

    /// Waits until each site has, at some moment, shipped all that it had.
    pub async fn wait_until_shipped(&self) -> Result<()> {
        for (site, name) in SITES.iter().enumerate() {
            retry_until_ok(async || {
                let Link { state, pending } = self.status(site).await?.link;
                ensure!(state == "up" && pending == 0, "{name} has {pending} writes to ship");
                Ok(())
            })
            .await?;
        }
        Ok(())
    }
}
