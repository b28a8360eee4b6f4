//! The fill itself, watched for throughput, memory and disk, and a crash at its end.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::chats::{HUGE, SENDER};
use crate::experiments::harness::batch::{BODY_BYTES, fill};
use crate::experiments::harness::chat;
use crate::experiments::harness::rig::Rig;
use crate::experiments::harness::timing::{at_least, at_most};
use crate::report::Report;

/// Returns the ids of the huge chat's messages.
pub async fn fill_and_restart(
    rig: &mut Rig,
    tenth: usize,
    report: &mut Report,
) -> Result<Vec<u64>> {
    let (target, mut ids, mut rates) = (rig.proxy(0).clone(), Vec::new(), Vec::new());
    report.setting("body bytes", BODY_BYTES);
    for part in 1..=10 {
        let (title, began) = (format!("filling, {part} of 10"), Instant::now());
        ids.extend(fill(&title, &target, 0..tenth, |batch, _| batch.send(HUGE, SENDER)).await?);
        let rate = tenth as f64 / began.elapsed().as_secs_f64();
        report.figure(format!("sends a second, tenth {part} of the fill"), rate);
        rates.push(rate);
        if part == 1 {
            report.figure("peak memory after the first tenth, MB", rig.usage()?.peak_megabytes);
        }
    }
    ensure!(ids.len() == 10 * tenth && ids.is_sorted_by(|a, b| a < b), "ids repeat or go back");
    at_least(report, "sends a second, last tenth over second", rates[9] / rates[1], 0.8);
    at_most(report, "peak memory after the fill, MB", rig.usage()?.peak_megabytes, 1_000.0);
    for (place, name) in [("tables", "node_table_bytes"), ("the WAL", "node_wal_bytes")] {
        let each = rig.metric(name).await? / ids.len() as f64;
        report.figure(format!("bytes for each message in {place}"), each);
    }

    let began = rig.crash_and_restart().await?;
    chat::holds(&mut target.connection(), HUGE, ids.len()).await.context("after the restart")?;
    at_most(report, "restart after kill -9, s", began.elapsed().as_secs_f64(), 5.0);
    Ok(ids)
}
