//! Kills the witness, the standby and the home in turn, under buyers, and then audits the books.
//!
//! A purchase is timed with all its repeats, so the longest one is the pause that buyers saw.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::time::sleep;

use super::buyer::{Buyer, ITEMS, LABEL, Sale, in_sync};
use crate::books;
use crate::cluster::{SITES, WITNESS};
use crate::experiments::harness::rig::Rig;
use crate::experiments::harness::timing::{at_most, latency};
use crate::experiments::harness::{Options, traffic};
use crate::load::{self, Pace, Plan, Until};
use crate::report::Report;

const BUYERS: usize = 64;
const BEFORE_LOSS: Duration = Duration::from_secs(1);
/// Longer than `failover.after`, and than a silent connection lasts.
const AFTER_LOSS: Duration = Duration::from_secs(6);

pub async fn run(options: &Options, rig: &mut Rig, report: &mut Report) -> Result<()> {
    books::leave_unfinished(&mut rig.proxy(0).connection()).await?;
    let sale = Sale::open(rig, "steady", 1_000_000_000).await?;
    for (phase, site) in [("losing the witness", WITNESS), ("losing the standby", SITES[1])] {
        in_sync(rig).await?;
        let buyers = Vec::from_iter((0..BUYERS).map(|_| Buyer::new(rig, &sale, 0)));
        let loss = async {
            sleep(BEFORE_LOSS).await;
            let killed = rig.kill_site(site)?;
            sleep(AFTER_LOSS).await;
            Ok(killed)
        };
        let load = async |plan| load::run(phase, plan, buyers).await;
        let pace = Pace::Fixed(options.rate(1_000.0));
        let ((_, measured), killed) = traffic::beside(pace, load, loss).await?;
        report.phase(phase, measured);
        hold_pause_to(report, phase, 2.0)?;
        rig.revive(killed).await?;
    }
    in_sync(rig).await?;
    sale.audit(rig).await?;
    lose_home(options, rig, report).await
}

/// A quarter of the way through a rush for units of which there are too few.
async fn lose_home(options: &Options, rig: &mut Rig, report: &mut Report) -> Result<()> {
    let (phase, stock) = ("losing the home", options.count(750).max(30) as u64);
    let (sale, units) = (Sale::open(rig, "scarce", stock).await?, stock * ITEMS as u64);
    let buyers = Vec::from_iter((0..BUYERS).map(|number| Buyer::new(rig, &sale, number % 2)));
    let until = Until::Turns(units * 4 / 3);
    let plan = Plan { pace: Pace::Closed, warm_up: Duration::ZERO, until };
    let loss = async {
        while sale.begun.load(Relaxed) < units / 3 {
            sleep(Duration::from_millis(1)).await;
        }
        rig.kill_site(SITES[0])
    };
    let ((_, measured), killed) = tokio::try_join!(load::run(phase, plan, buyers), loss)?;
    report.phase(phase, measured);
    hold_pause_to(report, phase, 8.0)?;

    rig.revive(killed).await?;
    in_sync(rig).await?;
    let audit = async {
        ensure!(sale.won() == units, "{} of {units} units were won", sale.won());
        sale.audit(rig).await?;
        for site in 0..SITES.len() {
            books::require_clean(&mut rig.proxy(site).connection()).await?;
        }
        Ok(format!("all {units} units were won, and both datacenters hold each once"))
    };
    let audit = audit.await;
    let name = "nothing is lost, oversold, in conflict or in doubt";
    report.check(name, audit.is_ok(), audit.unwrap_or_else(|error| format!("{error:#}")));
    Ok(())
}

fn hold_pause_to(report: &mut Report, phase: &str, seconds: f64) -> Result<()> {
    let longest = latency(report, &format!("{phase}: {LABEL}"))?.max / 1e3;
    at_most(report, &format!("longest cart write on {phase}, seconds"), longest, seconds);
    Ok(())
}
