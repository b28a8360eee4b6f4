//! A cart write that waits for the standby, against one that asks for `local`.

use anyhow::Result;

use super::buyer::{Buyer, Sale, in_sync};
use crate::Failure;
use crate::experiments::harness::Options;
use crate::experiments::harness::rig::Rig;
use crate::experiments::harness::timing::{Stopwatch, at_least, at_most, in_turn, latency, plan};
use crate::experiments::harness::traffic;
use crate::http::{Call, Connection};
use crate::load::{self, Pace};
use crate::report::{Report, throughput};

const SIDES: [&str; 2] = ["local", "in sync"];
const WRITES: [&str; 2] =
    ["one connection, local: cart write", "one connection, in sync: cart write"];
const SENDS: [&str; 2] = ["one connection, local: send", "one connection, remote: send"];
const ROUNDS: usize = 4;

/// The first rig has no witness, and the second has one.
pub async fn run(options: &Options, rigs: [&Rig; 2], report: &mut Report) -> Result<()> {
    let sales = [
        Sale::open(rigs[0], "plenty", 1_000_000_000).await?,
        Sale::open(rigs[1], "plenty", 1_000_000_000).await?,
    ];
    let buyer = |side: usize| Buyer::new(rigs[side], &sales[side], 0).local(side == 0);
    in_sync(rigs[1]).await?;

    let (watch, mut buyers) = (Stopwatch::start(), [buyer(0), buyer(1)]);
    let mut sender = rigs[1].proxy(0).connection();
    for round in 0..options.count(200).max(20) {
        for side in in_turn(round) {
            watch.time(WRITES[side], buyers[side].buy()).await?;
            watch.time(SENDS[side], send(&mut sender, ["local", "remote"][side])).await?;
        }
    }
    watch.finish(report);
    let added = |[base, other]: [&str; 2]| {
        anyhow::Ok(latency(report, other)?.p50 - latency(report, base)?.p50)
    };
    // Measured, since a round trip also takes the other side's fsync and the timers that delay it.
    let (wait, round_trip) = (added(WRITES)?, added(SENDS)?);
    report.figure("what staying in sync adds to a cart write, ms", wait);
    report.figure("a round trip: what `remote` adds to a send, ms", round_trip);
    at_most(report, "round trips that are added to a cart write", wait / round_trip, 1.1);

    let mut totals = [0.0; 2];
    for (round, side) in (0..ROUNDS).flat_map(|round| in_turn(round).map(|side| (round, side))) {
        let buyers = (0..options.count(1_000)).map(|_| buyer(side)).collect();
        let plan = plan(Pace::Closed, 1.0, options.seconds(3.0));
        let (_, measured) = load::run(SIDES[side], plan, buyers).await?;
        totals[side] += throughput(&measured);
        report.phase(&format!("round {}, {}", round + 1, SIDES[side]), measured);
        // Or what it has left to ship would be charged to the other side.
        traffic::confirmed(rigs[side].proxy(0)).await?;
        in_sync(rigs[side]).await?;
    }
    let name = format!("throughput in sync over local, on {} connections", options.count(1_000));
    at_least(report, &name, totals[1] / totals[0], 0.8);
    sales[0].audit(rigs[0]).await?;
    sales[1].audit(rigs[1]).await
}

async fn send(http: &mut Connection, durability: &str) -> Result<(), Failure> {
    let headers = [("kidoku-durability", durability)];
    let call = Call::post("/v1/chats/dm:a,b/messages", r#"{"sender":"a"}"#).headers(&headers);
    http.call(call).await?.success().map(drop)
}
