//! Insights keep few keys out of many. This holds what they report to an exact tally.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::Deserialize;

use super::harness::Options;
use super::harness::batch::Batch;
use super::harness::rig::Topology;
use super::harness::timing::{at_least, at_most, plan};
use crate::http::{Call, Connection, Target};
use crate::load::{self, Keys, Outcome, Pace, Spread, Worker};
use crate::report::{Measurement, Report};

const EXPONENT: f64 = 0.99;
const CALLS_IN_A_BATCH: u64 = 200;
const TOP: usize = 10;

/// Chats whose names start alike, and how often each was asked about.
struct Chats {
    prefix: &'static str,
    keys: Keys,
    tally: Mutex<Vec<u32>>,
}

struct Reader {
    connection: Connection,
    chats: Arc<Chats>,
    random: fastrand::Rng,
}

#[derive(Deserialize)]
struct Top {
    keys: Vec<Counted>,
}

#[derive(Deserialize)]
struct Counted {
    key: String,
    count: f64,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.separate_processes(Topology::SINGLE, &["cache.ttl=0s"]).await?;
    let (target, keys) = (rig.proxy(0), options.count(1_000_000).max(1_000));
    report.setting("keys", format!("{keys}, zipf {EXPONENT}"));

    // The same calls about a few chats first, so that the proxy's buffers have grown already.
    let few = Chats::new("few", Spread::Uniform, 100);
    report.phase("few keys", few.ask(target, 1.0).await?);
    let before = rig.usage_of("tokyo-proxy0")?.megabytes;
    let chats = Chats::new("k", Spread::Zipf, keys);
    report.phase("zipf", chats.ask(target, options.seconds(10.0)).await?);
    let grown = rig.usage_of("tokyo-proxy0")?.peak_megabytes - before;

    let call = Call::get("/v1/insights/top?by=chat&seconds=60&limit=200");
    let mut top: Top = target.connection().call(call).await?.json()?;
    top.keys.retain(|counted| !counted.key.starts_with("dm:few"));
    top.keys.truncate(TOP);
    let mut tally: Vec<_> = chats.tally.lock().iter().copied().enumerate().collect();
    tally.retain(|(_, count)| *count > 0);
    tally.sort_unstable_by_key(|(_, count)| Reverse(*count));
    let errors = tally.iter().take(TOP).filter_map(|&(key, count)| {
        let reported = top.keys.iter().find(|counted| counted.key == chats.name(key))?;
        Some((reported.count / f64::from(count) - 1.0).abs())
    });
    let errors: Vec<f64> = errors.collect();
    report.figure("keys that were asked about", tally.len() as f64);
    at_least(report, "of the true top ten, those reported", errors.len() as f64, TOP as f64);
    at_most(report, "their worst error, %", 100.0 * errors.into_iter().fold(0.0, f64::max), 5.0);
    at_most(report, "growth of the proxy's memory, MB", grown, 32.0);
    Ok(())
}

impl Chats {
    fn new(prefix: &'static str, spread: Spread, count: usize) -> Arc<Self> {
        let keys = Keys::new(spread, count, EXPONENT);
        Arc::new(Self { prefix, keys, tally: Mutex::new(vec![0; count]) })
    }

    fn name(&self, key: usize) -> String {
        format!("dm:{}{key},z", self.prefix)
    }

    async fn ask(self: &Arc<Self>, target: &Target, seconds: f64) -> Result<Vec<Measurement>> {
        let readers = (0..16).map(|seed| Reader {
            connection: target.connection(),
            chats: self.clone(),
            random: fastrand::Rng::with_seed(seed),
        });
        Ok(load::run("asking", plan(Pace::Closed, 0.0, seconds), readers.collect()).await?.1)
    }
}

impl Worker for Reader {
    async fn step(&mut self, _turn: u64) -> Outcome {
        let (chats, mut batch) = (&self.chats, Batch::default());
        for _ in 0..CALLS_IN_A_BATCH {
            let key = chats.keys.pick(&mut self.random);
            chats.tally.lock()[key] += 1;
            let path = format!("/v1/chats/{}/members/{}{key}", chats.name(key), chats.prefix);
            batch.push("GET", path, "null");
        }
        Outcome::new("count", batch.submit(&mut self.connection).await.map(|_| CALLS_IN_A_BATCH))
    }
}
