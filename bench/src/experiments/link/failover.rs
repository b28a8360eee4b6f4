//! The pause that buyers in both datacenters see while the cart home moves, and moves back.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;
use tokio::time::sleep;

use crate::Failure;
use crate::experiments::harness::rig::Rig;
use crate::experiments::harness::timing::{at_most, latency};
use crate::experiments::harness::{chat, traffic};
use crate::http::{Call, Connection};
use crate::load::{self, Outcome, Pace, Worker};
use crate::report::Report;

/// Each has an item of their own, and there are enough to fall on every shard.
const BUYERS: usize = 16;
const BETWEEN_MOVES: Duration = Duration::from_millis(400);
const GIVE_UP_AFTER: Duration = Duration::from_secs(10);

struct Buyer {
    connection: Connection,
    item: String,
    bought: usize,
}

pub async fn run(rig: &Rig, report: &mut Report) -> Result<()> {
    let (mut admin, mut buyers) = (rig.proxy(0).connection(), Vec::new());
    for number in 0..BUYERS {
        let (item, mut connection) = (format!("item{number}"), rig.proxy(number % 2).connection());
        let path = format!("/v1/items/{item}");
        connection.call_with_retries(Call::put(&path, r#"{"stock":1000000}"#)).await?.success()?;
        buyers.push(Buyer { connection, item, bought: 0 });
    }
    let moves = async {
        for home in ["osaka", "tokyo"] {
            sleep(BETWEEN_MOVES).await;
            let body = format!(r#"{{"to":"{home}"}}"#);
            let status: Value =
                admin.call(Call::post("/v1/admin/failover", &body)).await?.json()?;
            ensure!(status["cart_home"] == home, "the home is {}, not {home}", status["cart_home"]);
        }
        sleep(BETWEEN_MOVES).await;
        Ok(())
    };
    let load = async |plan| load::run("failing over", plan, buyers).await;
    let ((buyers, measured), ()) = traffic::beside(Pace::Closed, load, moves).await?;
    report.phase("two failovers", measured);
    let longest = latency(report, "two failovers: cart write")?.max;
    at_most(report, "longest cart write across a failover, ms", longest, 200.0);
    for Buyer { item, bought, .. } in buyers {
        let reply = admin.call(Call::get(&format!("/v1/items/{item}")).fresh()).await?;
        chat::expect(&reply, "held", bought)?;
    }
    Ok(())
}

impl Buyer {
    /// Repeats at once rather than backing off, which would add to the pause that is measured.
    async fn buy(&mut self, turn: u64) -> Result<u64, Failure> {
        let (key, deadline) = (turn.to_string(), Instant::now() + GIVE_UP_AFTER);
        let body = format!(r#"{{"user":"u{turn}","item":"{}"}}"#, self.item);
        let headers = [("idempotency-key", key.as_str()), ("prefer", "wait=5")];
        let call = Call::post("/v1/cart/requests", &body).headers(&headers);
        let mut reply = self.connection.call(call).await?;
        while reply.status == 503 && Instant::now() < deadline {
            sleep(Duration::from_millis(1)).await;
            reply = self.connection.call(call).await?;
        }
        let status = reply.json::<Value>()?["status"].take();
        if status != "succeeded" {
            return Err(Failure::Error(format!("a cart request ended as {status}")));
        }
        self.bought += 1;
        Ok(1)
    }
}

impl Worker for Buyer {
    async fn step(&mut self, turn: u64) -> Outcome {
        Outcome::new("cart write", self.buy(turn).await)
    }
}
