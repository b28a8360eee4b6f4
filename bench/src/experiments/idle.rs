//! What `kidoku dev` costs a laptop while nobody calls it.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::sleep;

use super::harness::timing::at_most;
use super::harness::{Options, chat, traffic};
use crate::report::Report;

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.dev(2, &[]).await?;
    chat::send(&mut rig.proxy(0).connection(), "dm:a,b", "a").await?;
    traffic::confirmed(rig.proxy(0)).await?;
    chat::count(&mut rig.proxy(1).connection(), "dm:a,b", "b", 1).await?;
    sleep(Duration::from_secs(1)).await;

    let (before, began) = (rig.usage()?, Instant::now());
    sleep(Duration::from_secs_f64(options.seconds(8.0))).await;
    let after = rig.usage()?;
    let share = (after.cpu_seconds - before.cpu_seconds) / began.elapsed().as_secs_f64();
    at_most(report, "memory, MB", after.megabytes, 100.0);
    at_most(report, "CPU, % of a core", 100.0 * share, 3.0);
    Ok(())
}
