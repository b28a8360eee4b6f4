//! The ordinary checked workloads, as the load that an experiment measures or runs beside.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::batch::BODY_BYTES;
use crate::http::{Call, Consistency, Target};
use crate::load::{Pace, Plan, Spread, Stop, Until};
use crate::report::Measurement;
use crate::workload::{Dataset, KidokuStore, Session, Shape, Workload};

pub const BATCH_SIZE: u16 = 100;
const CATCH_UP_WITHIN: Duration = Duration::from_secs(120);

pub type Traffic = Session<KidokuStore>;

pub fn over(target: &Target, chats: usize, connections: usize) -> Traffic {
    let dataset = Dataset::new(&Shape {
        chats,
        keys: Spread::Uniform,
        zipf_exponent: 1.0,
        history: None,
        body_bytes: BODY_BYTES as u16,
        batch_size: BATCH_SIZE,
        inbox_size: 20,
        seed: 1,
    });
    let stores = KidokuStore::many(target, &dataset, connections);
    Session::new("Kidoku", dataset, stores)
}

pub async fn sends(traffic: &mut Traffic, plan: Plan) -> Result<Vec<Measurement>> {
    traffic.measure(Workload::Sends, Consistency::Cached, plan).await
}

/// Keeps a load going for as long as `work` takes.
pub async fn beside<L, T>(
    pace: Pace,
    load: impl AsyncFnOnce(Plan) -> Result<L>,
    work: impl Future<Output = Result<T>>,
) -> Result<(L, T)> {
    let stop = Stop::default();
    let plan = Plan { pace, warm_up: Duration::ZERO, until: Until::Stopped(stop.clone()) };
    let (load, done) = tokio::join!(load(plan), async {
        let done = work.await;
        stop.stop();
        done
    });
    Ok((load?, done?))
}

/// The `link` part of a datacenter's status.
pub async fn link(target: &Target) -> Result<Value> {
    let reply = target.connection().call_with_retries(Call::get("/v1/admin/status")).await?;
    Ok(reply.json::<Value>()?["link"].take())
}

/// Waits until the other datacenter, if there is one, has confirmed all of this one's writes.
pub async fn confirmed(target: &Target) -> Result<()> {
    let deadline = Instant::now() + CATCH_UP_WITHIN;
    loop {
        let link = link(target).await?;
        if link["state"] == "none" || (link["state"] == "up" && link["pending"] == 0) {
            return Ok(());
        }
        ensure!(Instant::now() < deadline, "after {CATCH_UP_WITHIN:?}, the link is still {link}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
