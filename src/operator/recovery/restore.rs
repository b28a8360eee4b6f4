//! `kidoku restore DIR`. The files that a moment needs are read twice: to check them, and to send them.

use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};
use kidoku_model::export::check_headroom;
use kidoku_model::follow::{Rewind, Selected};
use kidoku_model::{Origin, Records, Timestamp};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::catalog::{Catalog, Coverage};
use super::file::{Name, Saved};
use super::time::show;
use crate::operator::backup::Restoring;
use crate::operator::client::Client;

/// Smaller portions are sent together, until they make this much.
const FRAME_BYTES: usize = 256 << 10;

/// The files that make up a moment, all of them checked.
struct Plan {
    until: Timestamp,
    coverage: Coverage,
    files: Vec<Name>,
    bytes: u64,
    rewind: Rewind,
}

pub async fn run(client: &Client, folder: &Path, until: Option<Timestamp>) -> Result<()> {
    let unusable = || format!("cannot restore from {}", folder.display());
    let mut catalog = Catalog::read(folder).with_context(unusable)?;
    let mut plan = make_plan(folder, &mut catalog, until, None).with_context(unusable)?;
    let (restoring, base) = begin(client, &catalog, until, plan.coverage).await?;
    if base != plan.coverage.base {
        plan = make_plan(folder, &mut catalog, until, Some(base)).with_context(unusable)?;
    }
    for flaw in catalog.describe_flaws() {
        tracing::warn!("this restore does without {flaw}");
    }
    let facts = send(&restoring, folder, &plan).await.context(Restoring::STOPPED)?;
    report(client, folder, &catalog, &plan, facts)
}

/// Returns the base to restore from: that of `newest`, or that of the restore which is under way.
///
/// The folder may grow before an interrupted restore is run again. More log only adds facts, but a
/// newer base would not take away the rows of the older one that have been removed since.
async fn begin<'a>(
    client: &'a Client,
    catalog: &Catalog,
    until: Option<Timestamp>,
    newest: Coverage,
) -> Result<(Restoring<'a>, u64)> {
    let begin_from = async |base: u64| {
        let asked = [until.unwrap_or(Timestamp::NEVER).0.to_le_bytes(), base.to_le_bytes()];
        let backup = xxh3_64_with_seed(asked.as_flattened(), catalog.bases[&base].series);
        anyhow::Ok((Restoring::begin(client, backup).await?, base))
    };
    let refusal = match begin_from(newest.base).await {
        Ok(begun) => return Ok(begun),
        Err(refusal) => refusal,
    };
    let leads_to_newest = |it: &Coverage| it.base < newest.base && it.last_log == newest.last_log;
    for older in catalog.coverages().into_iter().rev().filter(leads_to_newest) {
        if let Ok(begun) = begin_from(older.base).await {
            return Ok(begun);
        }
    }
    Err(refusal)
}

fn bar(doing: &'static str, bytes: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
    Ok(ProgressBar::new(bytes)
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear))
}

/// A file that turns out to be damaged is set aside, since an older base may do without it.
fn make_plan(
    folder: &Path,
    catalog: &mut Catalog,
    until: Option<Timestamp>,
    base: Option<u64>,
) -> Result<Plan> {
    catalog.check_one_cluster()?;
    'plan: loop {
        let Some((coverage, until)) = choose(catalog, until, base) else {
            return refuse(folder, catalog, until);
        };
        let logs = catalog.logs.range(coverage.base..=coverage.last_log);
        // What the other datacenter wrote by then may have come in any later file.
        let logs = logs.filter(|(number, log)| {
            **number == coverage.base || log.label.oldest.is_some_and(|oldest| oldest <= until)
        });
        let base = (Name::base(coverage.base), catalog.bases[&coverage.base].bytes);
        let logs = logs.map(|(number, log)| (Name::log(*number), log.bytes));
        let (files, sizes): (Vec<_>, Vec<_>) = [base].into_iter().chain(logs).unzip();
        let (bytes, mut rewind) = (sizes.iter().sum(), Rewind::to(until));
        let progress = bar("checking", bytes)?;
        for &name in &files {
            if let Err(error) = survey(folder, name, &mut rewind, &progress) {
                catalog.reject(name, &error);
                continue 'plan;
            }
        }
        return Ok(Plan { until, coverage, files, bytes, rewind });
    }
}

/// The newest base that can restore the moment, unless it has to be `base`.
fn choose(
    catalog: &Catalog,
    until: Option<Timestamp>,
    base: Option<u64>,
) -> Option<(Coverage, Timestamp)> {
    let mut newest_first =
        catalog.coverages().into_iter().rev().filter(|it| base.is_none_or(|base| base == it.base));
    match until {
        Some(until) => newest_first.find(|it| it.from <= until && until <= it.to).zip(Some(until)),
        // The newest moment is lost with a later file, and an earlier one must not pass for it.
        None => {
            let coverage = newest_first.next()?;
            let is_newest = catalog.flaws.keys().all(|name| name.number <= coverage.last_log);
            is_newest.then_some((coverage, coverage.to))
        }
    }
}

fn survey(folder: &Path, name: Name, rewind: &mut Rewind, progress: &ProgressBar) -> Result<()> {
    let (saved, start) = (Saved::open(folder, name)?, progress.position());
    let (bytes, mut portions) = (saved.bytes, saved.portions()?);
    while let Some(portion) = portions.next()? {
        check_headroom(&portion.facts)?;
        rewind.survey(&portion)?;
        progress.set_position(start + portions.offset());
    }
    progress.set_position(start + bytes);
    Ok(())
}

fn refuse<T>(folder: &Path, catalog: &mut Catalog, until: Option<Timestamp>) -> Result<T> {
    if catalog.flaws.is_empty() {
        match until {
            _ if catalog.logs.is_empty() => bail!("it holds no files of `kidoku backup --follow`"),
            Some(until) if !catalog.times().is_empty() => {
                bail!("it does not cover {}. {}", show(until), catalog.describe_times())
            }
            _ => bail!("it covers no time yet: its first base is not complete"),
        }
    }
    // Where one file is bad others may be, and the times that are named must hold.
    let bases = catalog.bases.iter().map(|(number, it)| (Name::base(*number), it.bytes));
    let logs = catalog.logs.iter().map(|(number, it)| (Name::log(*number), it.bytes));
    let files: Vec<_> = bases.chain(logs).collect();
    let progress = bar("checking the rest", files.iter().map(|(_, bytes)| bytes).sum())?;
    for (name, bytes) in files {
        if let Err(error) = Saved::open(folder, name).and_then(Saved::verify) {
            catalog.reject(name, &error);
        }
        progress.inc(bytes);
    }
    let asked = until.map(|until| format!("it does not cover {}. ", show(until)));
    let hint = if catalog.times().is_empty() { "" } else { "; choose one with `--until`" };
    let (flaws, times) = (catalog.describe_flaws().join("; "), catalog.describe_times());
    bail!("{}{flaws}. {times}{hint}", asked.unwrap_or_default())
}

/// Returns how many facts it sent.
async fn send(restoring: &Restoring<'_>, folder: &Path, plan: &Plan) -> Result<usize> {
    let (progress, mut frame, mut facts) = (bar("restoring", plan.bytes)?, Records::default(), 0);
    for &name in &plan.files {
        let saved = Saved::open(folder, name).with_context(|| name.to_string())?;
        let (start, bytes, mut portions) = (progress.position(), saved.bytes, saved.portions()?);
        while let Some(portion) = portions.next().with_context(|| name.to_string())? {
            let Selected { settled, late } = plan.rewind.select(&portion)?;
            facts += settled.iter().count() + late.iter().count();
            for record in settled.iter() {
                let record = record?;
                frame.copy(record.kind, record);
            }
            if frame.bytes() >= FRAME_BYTES || !late.is_empty() {
                restoring.send("replay", &std::mem::take(&mut frame)).await?;
                restoring.send("frame", &late).await?;
            }
            progress.set_position(start + portions.offset());
        }
        progress.set_position(start + bytes);
    }
    restoring.send("replay", &frame).await?;
    restoring.finish().await?;
    Ok(facts)
}

fn report(
    client: &Client,
    folder: &Path,
    catalog: &Catalog,
    plan: &Plan,
    facts: usize,
) -> Result<()> {
    let Plan { until, coverage, bytes, .. } = *plan;
    let reached = catalog.logs[&coverage.last_log].label.reached;
    let datacenters = catalog.source.iter().flat_map(|source| &source.datacenters);
    // It is not known for a datacenter that was out of reach from the start.
    let time = |of: Origin| (reached[of] > Timestamp::default()).then(|| reached[of].min(until));
    let reached: Vec<_> = datacenters.zip(Origin::BOTH.map(time)).collect();
    let summary = json!({
        "folder": folder.to_string_lossy(),
        "until": until,
        "reached": serde_json::Map::from_iter(reached.iter().map(|(name, time)| ((*name).clone(), json!(time)))),
        "files": plan.files.len(),
        "facts": facts,
        "bytes": bytes,
    });
    client.report(&summary, |_| {
        let (folder, time, bytes) = (folder.display(), show(until), HumanBytes(bytes));
        let mut text = format!("Restored {folder} as of {time}: {facts} facts, {bytes}.\n");
        for (name, time) in reached.iter().filter(|_| reached.len() > 1) {
            text += &match *time {
                Some(time) if time == until => format!("It has all that {name} took by then.\n"),
                Some(time) => format!(
                    "It has all that {name} took by {}; later writes there may be missing.\n",
                    show(time)
                ),
                None => format!("{name} was out of reach; writes there may be missing.\n"),
            };
        }
        if coverage.last_log < catalog.last_number() && until == coverage.to {
            text += "The folder has later files, but no base for them.\n";
        }
        text
    })
}
