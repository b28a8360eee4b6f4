//! `kidoku-bench compare`: the same work on Kidoku, Valkey and PostgreSQL, every write fsynced.
//!
//! One generator drives all three, each through its own protocol, with the same checks. They take
//! turns in every round, so a machine whose speed drifts favours none of them.
//!
//! Begin with [`run`]. `system.rs` starts a server; `valkey.rs` and `postgres.rs` each hold a schema
//! and a `Store` for it.

mod postgres;
mod process;
mod system;
mod valkey;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::flags;
use crate::http::Consistency;
use crate::report::{Measurement, Report, throughput};
use crate::workload::{Dataset, Load, Shape, Workload};
use system::{Running, System};

/// The work that all three schemas can do. Reads come first, while every system holds the same.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Case {
    Unread,
    Pages,
    FreshPages,
    Sends,
    Batches,
    Reads,
    HotItem,
}

#[derive(Debug, clap::Args)]
#[command(mut_arg("duration", |arg| arg.default_value("3s")))]
#[command(mut_arg("warm_up", |arg| arg.default_value("1s")))]
pub struct Options {
    /// The systems to start, separated by commas [default: all that are installed]
    #[arg(long, value_enum, value_delimiter = ',')]
    systems: Vec<System>,
    /// The work to compare, separated by commas [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    workloads: Vec<Case>,
    /// How often each is measured; the median round is reported
    #[arg(long, default_value = "3", value_parser = flags::count)]
    rounds: usize,
    /// A folder on the disk to measure, for the servers' data [default: the temporary folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    load: Load,
    #[command(flatten)]
    shape: Shape,
}

impl Case {
    fn work(self) -> (Workload, Consistency) {
        match self {
            Self::Unread => (Workload::Unread, Consistency::Cached),
            Self::Pages => (Workload::Pages, Consistency::Cached),
            Self::FreshPages => (Workload::Pages, Consistency::Fresh),
            Self::Sends => (Workload::Sends, Consistency::Cached),
            Self::Batches => (Workload::Batches, Consistency::Cached),
            Self::Reads => (Workload::Reads, Consistency::Cached),
            Self::HotItem => (Workload::HotItem, Consistency::Cached),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::FreshPages => "fresh-pages",
            _ => self.work().0.name(),
        }
    }
}

pub async fn run(options: &Options) -> Result<Report> {
    let mut report = Report::new("Comparison, with every write fsynced");
    report.setting("rounds", options.rounds);
    options.load.describe(&mut report);
    options.shape.describe(&mut report);

    let cases = chosen(&options.workloads);
    let workloads: Vec<_> = cases.iter().map(|case| case.work().0).collect();
    let dataset = Dataset::new(&options.shape);
    let parent = options.data.clone().unwrap_or_else(std::env::temp_dir);
    let mut systems = Vec::new();
    for (system, program) in installed(options, &mut report)? {
        report.setting(system.name(), crate::machine::version(&program)?);
        let running =
            system.start(&program, &parent, &dataset, options.load.connections, &workloads);
        systems.push(running.await.with_context(|| format!("cannot start {}", system.name()))?);
    }

    let mut failures = 0;
    for case in cases {
        let results = measure(case, &mut systems, options).await?;
        failures += compare(case, results, options.load.rate.is_none(), &mut report);
    }
    report.check(
        "every call of every round was answered correctly",
        failures == 0,
        format!("{failures} failed"),
    );
    for system in &mut systems {
        system.session.audit(&mut report).await;
    }
    Ok(report)
}

/// Those that were named, or else all, in the order of their declaration.
fn chosen<T: ValueEnum + PartialEq + Copy>(named: &[T]) -> Vec<T> {
    T::value_variants()
        .iter()
        .copied()
        .filter(|value| named.is_empty() || named.contains(value))
        .collect()
}

/// A missing system is left out with a note, unless it was asked for by name.
fn installed(options: &Options, report: &mut Report) -> Result<Vec<(System, PathBuf)>> {
    let mut found = Vec::new();
    for system in chosen(&options.systems) {
        match system.locate() {
            Ok(program) => found.push((system, program)),
            Err(error) if options.systems.is_empty() => {
                eprintln!("{error}");
                report.notes.push(error.to_string());
            }
            Err(error) => return Err(error),
        }
    }
    ensure!(!found.is_empty(), "none of the systems is installed");
    Ok(found)
}

/// Each system's name and rounds.
type Results = Vec<(&'static str, Vec<Vec<Measurement>>)>;

async fn measure(case: Case, systems: &mut [Running], options: &Options) -> Result<Results> {
    let (workload, consistency) = case.work();
    let mut results: Results =
        systems.iter().map(|system| (system.session.system, Vec::new())).collect();
    for _ in 0..options.rounds {
        for (system, (_, rounds)) in systems.iter_mut().zip(&mut results) {
            rounds.push(system.session.measure(workload, consistency, options.load.plan()).await?);
        }
    }
    Ok(results)
}

/// Reports each system's median round and the first system's ratio to the others, which at a set
/// rate would say nothing. Returns how many calls failed.
fn compare(case: Case, results: Results, is_flat_out: bool, report: &mut Report) -> u64 {
    let (mut first, mut failures) = (None, 0);
    for (name, rounds) in results {
        let phase = format!("{} on {name}", case.name());
        failures += rounds.iter().flatten().map(Measurement::failed).sum::<u64>();
        if rounds.iter().any(|round| throughput(round) == 0.0) {
            report.check(format!("{phase} was measured"), false, "a round completed no operation");
        }
        let round = representative(rounds);
        let rate = throughput(&round);
        match first {
            None => first = Some((name, rate)),
            Some((first, first_rate)) if is_flat_out && rate > 0.0 => {
                report.figure(format!("{}: {first} over {name}", case.name()), first_rate / rate)
            }
            Some(_) => {}
        }
        report.phase(&phase, round);
    }
    failures
}

/// The median round, unless one had failures: their causes matter more than any figure.
fn representative(mut rounds: Vec<Vec<Measurement>>) -> Vec<Measurement> {
    rounds.sort_by(|a, b| throughput(a).total_cmp(&throughput(b)));
    let failed =
        rounds.iter().position(|round| round.iter().any(|measurement| measurement.failed() > 0));
    rounds.swap_remove(failed.unwrap_or(rounds.len() / 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round(per_second: f64, errors: u64) -> Vec<Measurement> {
        vec![Measurement { per_second, errors, ..Measurement::default() }]
    }

    #[test]
    fn the_median_round_is_reported_unless_one_failed() {
        let reported = |errors| {
            throughput(&representative(vec![round(9.0, errors), round(1.0, 0), round(5.0, 0)]))
        };
        assert_eq!((reported(0), reported(1)), (5.0, 9.0));
    }

    fn compared(other: Vec<Measurement>, is_flat_out: bool) -> Report {
        let (results, mut report) =
            (vec![("A", vec![round(6.0, 0)]), ("B", vec![other])], Report::default());
        compare(Case::Sends, results, is_flat_out, &mut report);
        report
    }

    #[test]
    fn there_is_a_ratio_only_flat_out() {
        assert_eq!(compared(round(2.0, 0), true).figures[0].value, 3.0);
        assert!(compared(round(6.0, 0), false).figures.is_empty());
    }

    #[test]
    fn a_system_that_completed_nothing_fails() {
        assert!(compared(round(2.0, 0), true).passed());
        assert!(!compared(Vec::new(), true).passed());
    }
}
