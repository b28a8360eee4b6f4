//! Whether plain sends and pages cost more than they do in another build of Kidoku.
//!
//! Two processes of one binary can differ for as long as they run, by where their memory happens
//! to lie. So both servers are started several times.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::harness;
use super::harness::rig::Rig;
use super::harness::rounds::{Rounds, cpu_micros_each};
use super::harness::timing::{at_most, in_turn};
use super::harness::traffic::{self, BATCH_SIZE, Traffic};

use crate::cluster::Programs;
use crate::http::Consistency;
use crate::load::{Pace, Plan, Until};
use crate::report::Report;
use crate::workload::Workload;

const CONNECTIONS: usize = 64;
const CHATS: usize = 400;
const MOST_PERCENT: f64 = 3.0;

/// The pages come first, while both servers hold exactly the same.
const WORKLOADS: [Workload; 3] = [Workload::Pages, Workload::Sends, Workload::Batches];

#[derive(Debug, clap::Args)]
#[group(id = "slowdown")]
pub struct Options {
    /// The other `kidoku` binary
    #[arg(long, value_name = "FILE")]
    baseline: PathBuf,
    #[command(flatten)]
    pub common: harness::Options,
}

struct Server {
    rig: Rig,
    traffic: Traffic,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let Options { baseline, common } = options;
    let (starts, rounds) = (common.count(6).max(2), common.count(20).max(4));
    report.setting("baseline", baseline.display());
    report.setting("rounds", format!("{rounds} after each of {starts} starts"));
    let baseline = Programs { kidoku: Some(baseline.clone()), ..common.programs.clone() };

    let mut played = WORKLOADS.map(|_| Rounds::default());
    for start in 0..starts {
        let mut servers = Vec::new();
        for side in in_turn(start) {
            let programs = [&baseline, &common.programs][side];
            let server = Server::start(programs, common.count(CHATS).max(20)).await;
            let name = ["the baseline", "the server"][side];
            servers.push(server.with_context(|| format!("cannot start {name}"))?);
        }
        servers.rotate_left(start % 2);
        for (workload, played) in WORKLOADS.into_iter().zip(&mut played) {
            let mut turn = async |side: usize| servers[side].turn(workload, common).await;
            // A warm-up.
            Rounds::default().play(1, &mut turn).await?;
            played.play(rounds, turn).await?;
        }
    }
    for (workload, played) in WORKLOADS.into_iter().zip(&played) {
        judge(workload, played, report);
    }
    Ok(())
}

fn judge(workload: Workload, played: &Rounds, report: &mut Report) {
    let (name, percent) = (workload.name(), |ratio: f64| 100.0 * (ratio - 1.0));
    let ([baseline, own], [low, high]) = (played.medians(), played.bounds().map(percent));
    report.figure(format!("{name}: the baseline's CPU time for each, µs"), baseline);
    report.figure(format!("{name}: CPU time for each, µs"), own);
    let slowdown = format!("{name}: slowdown, %");
    if workload == Workload::Batches {
        report.figure(slowdown, percent(played.ratio()));
    } else {
        at_most(report, &slowdown, percent(played.ratio()), MOST_PERCENT);
        if (low..high).contains(&MOST_PERCENT) {
            report
                .notes
                .push(format!("{name}: too close to call; a larger --scale has more rounds"));
        }
    }
    report.figure(format!("{name}: slowdown at least, %"), low);
    report.figure(format!("{name}: slowdown at most, %"), high);
    report.figure(format!("{name}: slowdown of the totals, %"), percent(played.ratio_of_totals()));
}

impl Server {
    async fn start(programs: &Programs, chats: usize) -> Result<Self> {
        let rig = Rig::dev(programs, 1, &["--set=cache.ttl=0s"]).await?;
        let mut traffic = traffic::over(rig.proxy(0), chats, CONNECTIONS);
        traffic.prepare(&WORKLOADS).await?;
        Ok(Self { rig, traffic })
    }

    /// About a tenth of a second of work. Returns the CPU time of a page or a send.
    async fn turn(&mut self, workload: Workload, options: &harness::Options) -> Result<f64> {
        let (calls, each) =
            if workload == Workload::Batches { (50, BATCH_SIZE.into()) } else { (1_500, 1) };
        let calls = options.count(calls).clamp(calls / 10, calls);
        let until = Until::Turns(calls as u64);
        let plan = Plan { pace: Pace::Closed, warm_up: Default::default(), until };
        let work = async {
            let rows = self.traffic.measure(workload, Consistency::Cached, plan).await?;
            match rows.iter().find(|row| row.failed() > 0) {
                Some(row) => {
                    bail!("{} calls failed in `{}`: {:?}", row.failed(), row.name, row.causes)
                }
                None => Ok(()),
            }
        };
        cpu_micros_each(&self.rig, calls * each, work).await
    }
}
