//! The built-in worker, with no rate set, between a rush of buyers and a backend that is too small.
//!
//! The worker must keep the backend busy but not slow, and call it once for each request. Begin with
//! [`run`]; `server.rs` is the backend.

mod server;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::harness::Options;
use super::harness::timing::{at_least, at_most, plan, ratio};
use crate::Failure;
use crate::http::{Call, Connection};
use crate::load::{self, Outcome, Pace, Recorder, Worker, each};
use crate::report::Report;
use server::{Backend, CAPACITY};

struct Buyer(Connection);

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let backend = Backend::start().await?;
    let url = format!("--set=cart.backend.url=http://{}/", backend.address);
    let rig = options.dev(1, &[&url]).await?;
    let target = rig.proxy(0);
    let item = Call::put("/v1/items/ticket", r#"{"executor":"external"}"#);
    target.connection().call_with_retries(item).await?.success()?;
    report.setting("backend", format!("{CAPACITY}/s"));

    for (phase, demand, warm_up, seconds) in
        [("unloaded", 0.1, 0.0, 2.0), ("overloaded", 10.0, 2.0, options.seconds(8.0))]
    {
        let (rate, buyers) = (demand * CAPACITY, target.connections(64).into_iter().map(Buyer));
        let start = Instant::now() + Duration::from_secs_f64(warm_up);
        backend.log.lock().calls = Recorder::new(start);
        let plan = plan(Pace::Fixed(rate), warm_up, seconds);
        let (_, offered) = load::run(phase, plan, buyers.collect()).await?;
        let served = backend.log.lock().calls.finish(Instant::now());
        if demand > 1.0 {
            let answered: u64 = offered.iter().map(|row| row.operations + row.refused).sum();
            let reached = answered as f64 / seconds / CAPACITY;
            at_least(report, "demand over the backend's capacity", reached, 0.9 * demand);
            let busy = served.first().map_or(0.0, |row| row.per_second) / CAPACITY;
            at_least(report, "how busy the backend was, %", 100.0 * busy, 80.0);
        }
        report.phase(phase, offered.into_iter().chain(served).collect());
    }
    let slowdown = ratio(report, "overloaded: backend", "unloaded: backend")?;
    at_most(report, "the backend's median latency, overloaded over unloaded", slowdown, 3.0);

    let called: Vec<_> = backend.log.lock().keys.iter().cloned().collect();
    each("auditing", &mut target.connections(16), called.into_iter(), async |connection, id| {
        let path = format!("/v1/cart/requests/{id}");
        let call = Call::get(&path).fresh().headers(&[("prefer", "wait=5")]);
        let status = connection.call(call).await?.json::<Value>()?["status"].take();
        ensure!(status == "succeeded", "the backend served request {id}, which is {status}");
        Ok(())
    })
    .await?;
    at_most(report, "calls doubled", backend.log.lock().doubled as f64, 0.0);
    Ok(())
}

impl Worker for Buyer {
    async fn step(&mut self, turn: u64) -> Outcome {
        let body = format!(r#"{{"user":"u{turn}","item":"ticket"}}"#);
        let reply = self.0.call(Call::post("/v1/cart/requests", &body)).await;
        let result = reply.map_err(Failure::from).and_then(|reply| match reply.status {
            429 => Err(Failure::Refused),
            _ => reply.success().map(|_| 1),
        });
        Outcome::new("request", result)
    }
}
