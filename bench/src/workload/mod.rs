//! Steady workloads over a set of direct chats and one item, on any [`Store`].
//!
//! The choice of calls and the checks on their answers live here, apart from any protocol, so
//! `run` and `compare` hold every system to the same work and the same checks.
//!
//! Begin with [`Op`], the operations that a system must offer. `worker.rs` chooses the next one,
//! `tally.rs` knows which answers can be right, and a [`Session`] fills, measures and audits.

mod dataset;
mod kidoku;
mod kind;
mod options;
mod session;
mod store;
mod tally;
#[cfg(test)]
mod tests;
mod worker;

use anyhow::Result;

pub use dataset::{Dataset, Shape, unique_prefix};
pub use kidoku::KidokuStore;
pub use kind::Workload;
pub use options::{Load, Options};
pub use session::Session;
pub use store::{Op, PAGE, STOCK, Store};

use crate::http::Target;
use crate::load::fill_report;
use crate::report::{Report, throughput};

/// `kidoku-bench run` for one of these workloads.
pub async fn run(workload: Workload, options: &Options, target: &Target) -> Result<Report> {
    let mut report = Report::new(format!("Workload: {}", workload.name()));
    report.setting("url", target);
    report.setting("consistency", format!("{:?}", options.consistency).to_lowercase());
    options.load.describe(&mut report);
    options.shape.describe(&mut report);
    fill_report(report, async |report| measure(workload, options, target, report).await).await
}

async fn measure(
    workload: Workload,
    options: &Options,
    target: &Target,
    report: &mut Report,
) -> Result<()> {
    target.ready().await?;
    let dataset = Dataset::new(&options.shape);
    let stores = KidokuStore::many(target, &dataset, options.load.connections);
    let mut session = Session::new("Kidoku", dataset, stores);
    session.prepare(&[workload]).await?;
    report.measurements =
        session.measure(workload, options.consistency, options.load.plan()).await?;

    let total = throughput(&report.measurements);
    report.figure("operations a second", total);
    let per_call = if workload == Workload::Batches { options.shape.batch_size } else { 1 };
    let reached = total / f64::from(per_call);
    if let Some(rate) = options.load.rate.filter(|rate| reached < 0.95 * rate) {
        report.notes.push(format!(
            "only {reached:.0} of {rate} calls a second succeeded; latencies include the backlog"
        ));
    }
    report.require_clean_calls();
    session.audit(report).await;
    Ok(())
}
