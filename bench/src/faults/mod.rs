//! `run faults`: breaks a real cluster in one way after another, under chat and cart traffic, and
//! then checks that it kept everything that it acknowledged.
//!
//! Each client makes one call at a time and repeats it, under the same key, until it is answered.
//! So at the end no write is in doubt, and the right state follows from the history alone. The
//! seed fixes the faults and each client's choices, but not how they interleave.
//!
//! Begin with [`run`]. `chat.rs` and `cart.rs` make the traffic, `nemesis` the faults, `oracle.rs`
//! works out what a chat must hold, and `audit.rs` compares that with the cluster.

mod audit;
mod cart;
mod chat;
mod client;
mod history;
mod nemesis;
mod oracle;
mod plant;

use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use futures_util::future::try_join_all;

pub use nemesis::Fault;
pub use plant::Plant;

use crate::cluster::{Cluster, Programs, SITES, nodes};
use crate::load::{Interrupted, fill_report, unless_interrupted};
use crate::report::{Report, grouped};
use crate::{books, flags};
use cart::Purchases;
use client::Client;
use history::History;
use nemesis::{Nemesis, SHARDS};

const CHATTERS: usize = 12;
const SHOPPERS: usize = 4;

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub programs: Programs,
    /// Faults begin for this long; 0s brings about each of --faults once, in order
    #[arg(long, default_value = "5m", value_parser = flags::duration)]
    pub duration: Duration,
    /// The faults to choose from [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    pub faults: Vec<Fault>,
    /// Add a witness: no failover is then forced, and none may lose a cart write or make a conflict
    #[arg(long)]
    pub witness: bool,
    /// The most calls a second, from all clients together
    #[arg(long, default_value = "300", value_parser = flags::positive)]
    pub rate: f64,
    /// Seeds the faults and the clients' choices
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Tamper with the data behind the checker's back, to see that it notices
    #[arg(long, value_enum)]
    pub plant: Option<Plant>,
}

impl Options {
    /// One each of the faults that matter most: well under a minute, for a test suite.
    pub fn short(kidoku: impl Into<std::path::PathBuf>) -> Self {
        Self {
            programs: Programs { kidoku: Some(kidoku.into()), ..Programs::default() },
            duration: Duration::ZERO,
            faults: vec![
                Fault::KillLeader,
                Fault::Wipe,
                Fault::Cut,
                Fault::Failover,
                Fault::LoseSite,
            ],
            witness: false,
            rate: 100.0,
            seed: 1,
            plant: None,
        }
    }
}

pub async fn run(options: &Options) -> Result<Report> {
    let mut report = Report::new("Faults");
    report.setting("seed", options.seed);
    report.setting("duration", humantime::format_duration(options.duration));
    report.setting("witness", options.witness);
    report.setting("rate", format!("up to {}/s", options.rate));
    fill_report(report, async |report| break_and_check(options, report).await).await
}

async fn break_and_check(options: &Options, report: &mut Report) -> Result<()> {
    let mut cluster = match options.witness {
        true => Cluster::init_with_witness(&options.programs, SHARDS)?,
        false => Cluster::init(&options.programs, SITES.len(), SHARDS)?,
    };
    let history = History::create(cluster.folder(), options.witness)?;
    let mut random = Rng::with_seed(options.seed);
    let pause = Duration::from_secs_f64((CHATTERS + SHOPPERS) as f64 / options.rate);
    let mut client = |_| Client::new(&cluster.proxies, &history, random.fork(), pause);
    let chatters: Vec<_> = (0..CHATTERS).map(&mut client).collect();
    let shoppers: Vec<_> = (0..SHOPPERS).map(client).collect();

    let mut first_site = cluster.proxies[0].connection();

    let mut nemesis = Nemesis::new(&mut cluster, &history, random);
    let faults = nemesis.choose(&options.faults, report)?;
    nemesis.start_cluster().await?;
    if options.witness {
        books::leave_unfinished(&mut first_site).await?;
    }
    let traffic = async {
        tokio::try_join!(
            try_join_all(chatters.into_iter().enumerate().map(chat::chatter)),
            try_join_all(shoppers.into_iter().enumerate().map(cart::shopper)),
            nemesis.run(faults, options.duration),
        )
    };
    let outcome = unless_interrupted(traffic).await;
    nemesis.describe(report);
    let (calls, failed) = history.calls();
    report.figure("calls", calls as f64);
    report.figure("calls that got a 503 or no answer, and were repeated", failed as f64);
    for (name, line) in [
        ("snapshots", "receiving a snapshot"),
        ("reseeds", "reseeded by"),
        ("takeovers of a shard", "taking over, as the witness allows"),
    ] {
        let logs = (0..SITES.len()).flat_map(nodes).map(|node| cluster.log(&node));
        report.figure(name, logs.map(|log| log.matches(line).count()).sum::<usize>() as f64);
    }

    let name = "the cluster came through every fault, and every answer was right";
    match outcome {
        Ok((chats, purchases, ())) => {
            report.check(name, true, format!("{} answers", grouped(calls - failed)));
            let chats = chats.concat();
            let told = purchases.into_iter().fold(Purchases::default(), Purchases::join);
            if let Some(plant) = options.plant {
                plant.tamper(&cluster, &chats, &told.lines).await?;
                report.notes.push(format!("a fault was planted: {plant:?}"));
            }
            audit::run(&cluster, &chats, &told, report).await;
        }
        Err(error) if error.is::<Interrupted>() => return Err(error),
        Err(error) => report.check(name, false, format!("{error:#}")),
    }
    if !report.passed() && options.plant.is_none() {
        cluster.keep_folder();
        report
            .notes
            .push(format!("the history and the logs are in {}", cluster.folder().display()));
    }
    Ok(())
}
