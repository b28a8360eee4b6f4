//! What a backup's follower costs the cluster, and how a restore grows with its data.

use std::fs::{self, File};
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::time::sleep;

use super::harness::Options;
use super::harness::batch::fill;
use super::harness::rig::Rig;
use super::harness::rounds::Rounds;
use super::harness::timing::{at_least, at_most, plan};
use super::harness::traffic;
use crate::cluster::Usage;
use crate::http::{Call, Target};
use crate::load::Pace;
use crate::report::{Report, throughput};

const CONNECTIONS: usize = 64;
const CHATS: usize = 2_000;
const ROUNDS: usize = 8;
/// In the smaller of the two restores.
const MESSAGES: usize = 100_000;
const POLL: Duration = Duration::from_millis(10);
const SAVED_WITHIN: Duration = Duration::from_secs(120);
/// A restore's memory is bounded by the server's memtables and cache. These are small enough that
/// the smaller restore fills them too.
const SMALL_BUDGETS: [&str; 2] =
    ["--set=storage.memtables=16MiB", "--set=storage.block_cache=8MiB"];

/// One of the operator's commands, killed when dropped.
struct Job(Child);

impl Job {
    fn start(rig: &Rig, arguments: &[&str], folder: &Path) -> Result<Self> {
        let log = File::create(folder.with_extension(arguments[0]))?;
        let mut command = rig.operator(arguments);
        Ok(Self(command.arg(folder).stdout(log.try_clone()?).stderr(log).spawn()?))
    }

    /// Returns once all that has been written is in the folder.
    async fn follow(rig: &Rig, folder: &Path) -> Result<Self> {
        let mut job = Self::start(rig, &["backup", "--follow"], folder)?;
        job.saved(rig.proxy(0)).await?;
        Ok(job)
    }

    async fn saved(&mut self, target: &Target) -> Result<()> {
        let (began, mut http) = (Instant::now(), target.connection());
        loop {
            let waited = began.elapsed();
            let status: Value =
                http.call_with_retries(Call::get("/v1/admin/status")).await?.json()?;
            if status["backup"]["lag_seconds"]
                .as_f64()
                .is_some_and(|lag| lag < waited.as_secs_f64())
            {
                return Ok(());
            }
            ensure!(self.0.try_wait()?.is_none(), "the follower stopped");
            ensure!(waited < SAVED_WITHIN, "the follower is still at {}", status["backup"]);
            sleep(10 * POLL).await;
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    following(options, report).await?;
    let messages = options.count(MESSAGES);
    let small = restoring(options, messages, report).await?;
    let large = restoring(options, 10 * messages, report).await?;
    let [seconds, command, server] = [0, 1, 2].map(|figure| large[figure] / small[figure]);
    at_most(report, "ten times the data: time to restore", seconds, 12.0);
    at_most(report, "ten times the data: peak memory of the command", command, 1.25);
    at_most(report, "ten times the data: peak memory of the server", server, 1.25);
    Ok(())
}

/// Two like servers take the load by turns. One has a follower, which shares the machine with it.
async fn following(options: &Options, report: &mut Report) -> Result<()> {
    report.setting("connections", CONNECTIONS);
    let rigs = [options.dev(1, &[]).await?, options.dev(1, &[]).await?];
    let mut follower = Job::follow(&rigs[1], &rigs[1].path("followed")).await?;
    let mut loads =
        rigs.each_ref().map(|rig| traffic::over(rig.proxy(0), options.count(CHATS), CONNECTIONS));
    let (mut rounds, mut failed) = (Rounds::default(), Vec::new());
    let turn = async |side: usize| {
        let rows = traffic::sends(&mut loads[side], plan(Pace::Closed, 0.5, options.seconds(1.5)));
        let rows = rows.await?;
        let per_second = throughput(&rows);
        failed.extend(rows.into_iter().filter(|row| row.failed() > 0));
        Ok(per_second)
    };
    rounds.play(options.count(ROUNDS).max(2), turn).await?;
    follower.saved(rigs[1].proxy(0)).await?;
    report.phase("sends", failed);
    let ([without, with], [low, high]) = (rounds.medians(), rounds.bounds());
    report.figure("sends a second, without a follower", without);
    report.figure("sends a second, with a follower", with);
    at_least(report, "sends with a follower over sends without", rounds.ratio(), 0.9);
    report.notes.push(format!("with 95% confidence, that ratio is from {low:.2} to {high:.2}"));
    for load in &mut loads {
        load.audit(report).await;
    }
    Ok(())
}

/// Half of the messages are in the base, and half in the log. Returns the seconds that the restore
/// took, and the peak megabytes of the command and of the server.
async fn restoring(options: &Options, messages: usize, report: &mut Report) -> Result<[f64; 3]> {
    let (source, target) = (options.dev(1, &[]).await?, options.dev(1, &SMALL_BUDGETS).await?);
    let folder = target.path("followed");
    let send = async |numbers| {
        let chat = |number| format!("dm:a,b{}", number % CHATS);
        fill("sending", source.proxy(0), numbers, |batch, n| batch.send(chat(n), "a")).await
    };
    send(0..messages / 2).await?;
    let mut follower = Job::follow(&source, &folder).await?;
    send(messages / 2..messages).await?;
    follower.saved(source.proxy(0)).await?;
    drop((follower, source));

    let mut command = 0.0_f64;
    let (began, mut restore) = (Instant::now(), Job::start(&target, &["restore"], &folder)?);
    let status = loop {
        command = command.max(Usage::of(restore.0.id()).unwrap_or_default().peak_megabytes);
        match restore.0.try_wait()? {
            Some(status) => break status,
            None => sleep(POLL).await,
        }
    };
    let figures = [began.elapsed().as_secs_f64(), command, target.usage()?.peak_megabytes];
    ensure!(status.success(), "{}", fs::read_to_string(folder.with_extension("restore"))?);
    let names = ["seconds", "peak MB of the command", "peak MB of the server"];
    for (name, figure) in names.into_iter().zip(figures) {
        report.figure(format!("restoring {messages} messages: {name}"), figure);
    }
    let (mut http, mut unread) = (target.proxy(0).connection(), 0);
    for chat in 0..CHATS.min(messages) {
        let path = format!("/v1/chats/dm:a,b{chat}/members/b{chat}");
        let member: Value = http.call(Call::get(&path).fresh()).await?.json()?;
        unread += member["unread"].as_u64().context("a member has no count")?;
    }
    let name = format!("all {messages} messages were restored");
    report.check(&name, unread == messages as u64, format!("{unread} are unread"));
    Ok(figures)
}
