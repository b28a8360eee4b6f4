//! Three sites some way apart: what staying in sync costs a cart write, and what buyers go through
//! when each site is lost.
//!
//! Begin with [`run`]. `buyer.rs` makes the calls of both parts.

mod buyer;
mod cost;
mod losses;

use anyhow::Result;

use super::harness::Options;
use super::harness::rig::Topology;
use crate::report::Report;

/// One way, between any two sites.
const DELAY: &str = "link.delay=10ms";

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    report.setting("delay each way", DELAY.trim_start_matches("link.delay="));
    let three = Topology { has_witness: true, ..Topology::PAIR };
    let mut witnessed = options.separate_processes(three, &[DELAY]).await?;
    // A witness makes a home ignore `local`, so the baseline needs a pair of its own.
    let pair = options.separate_processes(Topology::PAIR, &[DELAY]).await?;
    cost::run(options, [&pair, &witnessed], report).await?;
    drop(pair);
    losses::run(options, &mut witnessed, report).await
}
