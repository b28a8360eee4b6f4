//! Two datacenters some way apart: moving the cart home, keeping up, and catching up.
//!
//! Begin with [`run`]; each of the three has a file.

mod backlog;
mod delay;
mod failover;
mod lag;

use anyhow::Result;

use super::harness::rig::Topology;
use super::harness::{Options, traffic};
use crate::report::Report;
use delay::DELAY;

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    report.setting("delay each way", DELAY.trim_start_matches("link.delay="));
    let rig = options.separate_processes(Topology::PAIR, &[DELAY]).await?;
    traffic::confirmed(rig.proxy(0)).await?;
    failover::run(&rig, report).await?;
    lag::run(options, &rig, report).await?;
    drop(rig);
    backlog::run(options, report).await
}
