//! The flags that every experiment takes, and the sizes and servers that follow from them.

use anyhow::Result;

use super::rig::{Rig, Topology};
use crate::cluster::Programs;
use crate::flags;
use crate::load::fill_report;
use crate::report::Report;

#[derive(Debug, clap::Args)]
#[group(id = "experiment")]
pub struct Options {
    /// Multiplies sizes, rates and durations; the targets are meant for 1
    #[arg(long, default_value = "1", value_parser = flags::scale)]
    pub scale: f64,
    #[command(flatten)]
    pub programs: Programs,
}

impl Options {
    /// An error part of the way through is a failed check, so the figures before it are kept.
    pub(crate) async fn run_experiment(
        &self,
        name: &str,
        experiment: impl AsyncFnOnce(&Self, &mut Report) -> Result<()>,
    ) -> Result<Report> {
        let mut report = Report::new(format!("Experiment: {name}"));
        report.setting("scale", self.scale);
        fill_report(report, async |report| self.run_to_end(experiment, report).await).await
    }

    async fn run_to_end(
        &self,
        experiment: impl AsyncFnOnce(&Self, &mut Report) -> Result<()>,
        report: &mut Report,
    ) -> Result<()> {
        match experiment(self, report).await {
            Ok(()) => {}
            Err(error) if report.figures.is_empty() && report.measurements.is_empty() => {
                return Err(error);
            }
            Err(error) => {
                report.check("the experiment ran to its end", false, format!("{error:#}"))
            }
        }
        if !report.measurements.is_empty() {
            report.require_clean_calls();
        }
        if self.scale < 1.0 {
            report.notes.push("this is a trial; the targets are meant for --scale 1".to_owned());
        }
        Ok(())
    }

    pub(crate) async fn dev(&self, sites: usize, flags: &[&str]) -> Result<Rig> {
        Rig::dev(&self.programs, sites, flags).await
    }

    pub(crate) async fn separate_processes(
        &self,
        topology: Topology,
        settings: &[&str],
    ) -> Result<Rig> {
        Rig::separate_processes(&self.programs, topology, settings).await
    }

    /// `full` is the figure at `--scale 1`, here and in the next two.
    pub(crate) fn count(&self, full: usize) -> usize {
        ((full as f64 * self.scale).round() as usize).max(1)
    }

    pub(crate) fn rate(&self, full: f64) -> f64 {
        (full * self.scale).max(100.0)
    }

    pub(crate) fn seconds(&self, full: f64) -> f64 {
        (full * self.scale).max(1.0)
    }
}
