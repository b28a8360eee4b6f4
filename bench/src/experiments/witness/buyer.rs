//! A buyer who repeats a request under its key until it has an outcome, in either datacenter.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::Failure;
use crate::cluster::retry_until_ok;
use crate::experiments::harness::rig::Rig;
use crate::http::{Call, Connection};
use crate::load::{Outcome, Worker};

/// Enough to fall on every shard.
pub const ITEMS: usize = 16;
pub const LABEL: &str = "cart write";
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);
/// Short, since it adds to the pause that is measured.
const RETRY_PAUSE: Duration = Duration::from_millis(20);

/// Items of one name, and what their buyers have been told.
pub struct Sale {
    name: &'static str,
    /// Numbers the buyers, so that none comes twice.
    pub begun: AtomicU64,
    won: [AtomicU64; ITEMS],
}

impl Sale {
    pub async fn open(rig: &Rig, name: &'static str, stock_of_each: u64) -> Result<Arc<Self>> {
        let (mut http, body) = (rig.proxy(0).connection(), json!({"stock": stock_of_each}));
        for item in 0..ITEMS {
            let (path, body) = (format!("/v1/items/{name}{item}"), body.to_string());
            http.call_with_retries(Call::put(&path, &body)).await?.success()?;
        }
        Ok(Arc::new(Self { name, begun: AtomicU64::new(0), won: Default::default() }))
    }

    pub fn won(&self) -> u64 {
        self.won.iter().map(|won| won.load(Relaxed)).sum()
    }

    /// Both datacenters must hold just what buyers were told that they had won.
    pub async fn audit(&self, rig: &Rig) -> Result<()> {
        for mut http in [0, 1].map(|site| rig.proxy(site).connection()) {
            for (item, won) in self.won.iter().enumerate() {
                let (path, won) = (format!("/v1/items/{}{item}", self.name), won.load(Relaxed));
                let call = Call::get(&path).headers(&[("kidoku-consistency", "global")]);
                let item: Value = http.call_with_retries(call).await?.json()?;
                ensure!(item["held"] == won && item["oversold"] == 0, "{won} were won of {item}");
            }
        }
        Ok(())
    }
}

/// Waits until both datacenters say that the standby is in sync, and miss no witness.
pub async fn in_sync(rig: &Rig) -> Result<()> {
    retry_until_ok(async || {
        for site in 0..2 {
            let reply = rig.proxy(site).connection().call(Call::get("/v1/admin/status")).await?;
            let carts = reply.json::<Value>()?["carts"].take();
            ensure!(carts["in_sync"] == true && carts["witness"] != "down", "carts are {carts}");
        }
        Ok(())
    })
    .await
}

#[derive(Deserialize)]
struct Request {
    status: String,
    reason: Option<String>,
}

pub struct Buyer {
    sale: Arc<Sale>,
    connections: [Connection; 2],
    site: usize,
    is_local: bool,
}

impl Buyer {
    /// It stays with `site` until a call there fails.
    pub fn new(rig: &Rig, sale: &Arc<Sale>, site: usize) -> Self {
        let connections = [0, 1].map(|site| rig.proxy(site).connection());
        Self { sale: sale.clone(), connections, site, is_local: false }
    }

    /// Has it ask for `Kidoku-Durability: local`, or not.
    pub fn local(self, is_local: bool) -> Self {
        Self { is_local, ..self }
    }

    pub async fn buy(&mut self) -> Result<u64, Failure> {
        let (number, deadline) =
            (self.sale.begun.fetch_add(1, Relaxed), Instant::now() + GIVE_UP_AFTER);
        let item = number as usize % ITEMS;
        let body = format!(r#"{{"user":"u{number}","item":"{}{item}"}}"#, self.sale.name);
        let headers =
            [("idempotency-key", "once"), ("prefer", "wait=5"), ("kidoku-durability", "local")];
        let call = Call::post("/v1/cart/requests", &body)
            .headers(&headers[..2 + usize::from(self.is_local)]);
        while Instant::now() < deadline {
            let reply = self.connections[self.site].call(call).await;
            let Some(reply) = reply.ok().filter(|reply| reply.status != 503) else {
                self.site = 1 - self.site;
                sleep(RETRY_PAUSE).await;
                continue;
            };
            let Request { status, reason } = reply.json()?;
            match (&*status, reason.as_deref()) {
                ("is_queuing", _) => continue,
                ("succeeded", _) => drop(self.sale.won[item].fetch_add(1, Relaxed)),
                ("failed", Some("out_of_stock")) => {}
                _ => {
                    return Err(Failure::Wrong(format!("a request ended as {status}: {reason:?}")));
                }
            }
            return Ok(1);
        }
        Err(Failure::Error(format!("a request had no outcome after {GIVE_UP_AFTER:?}")))
    }
}

impl Worker for Buyer {
    async fn step(&mut self, _: u64) -> Outcome {
        Outcome::new(LABEL, self.buy().await)
    }
}
