//! Whether a user with a million chats costs what one with a hundred does.
//!
//! Begin with [`run`], which takes the parts in the order that they depend on.

mod fan_out;
mod reads;
mod sends;
mod user;

use std::time::Instant;

use anyhow::Result;

use super::harness::Options;
use crate::report::Report;
use user::User;

const FEW: usize = 100;
/// Fewer than a page holds, so that the first page has to cross every place that they have left.
const BUSY_CHATS: usize = 40;

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (million, rounds) = (options.count(1_000_000), options.count(300).max(30));
    report.setting("chats", format!("few {FEW}, many {million}"));
    report.setting("reordering sends", million);
    // On a busy machine a fill's batches may be slow, and one 503 would end the run.
    let mut flags = vec!["--set=cache.ttl=0s", "--set=proxy.deadline=20s"];
    if options.scale < 1.0 {
        // A trial writes too little to fill the default memtables, and would see no flush.
        flags.push("--set=storage.memtables=4MiB");
    }
    let rig = options.dev(1, &flags).await?;
    let target = rig.proxy(0);

    let mut users = [User::new("few", FEW), User::new("many", million)];
    for user in &mut users {
        user.receive_all("filling", target, (0..user.chats()).collect()).await?;
    }
    let (mut connection, began) = (target.connection(), Instant::now());
    for user in &mut users {
        user.sync(&mut connection).await?;
    }
    report.figure("a new device's sync of all chats, s", began.elapsed().as_secs_f64());
    reads::compare(&mut connection, &mut users, rounds, "filled", report).await?;

    let mut random = fastrand::Rng::with_seed(1);
    let among = |send| if send < million / 2 { million } else { BUSY_CHATS };
    let chats = (0..million).map(|send| random.usize(..among(send))).collect();
    users[1].receive_all("reordering", target, chats).await?;
    reads::compare(&mut connection, &mut users, rounds, "reordered", report).await?;

    sends::compare(options, &rig, &users[1], report).await?;
    report.figure("peak memory, MB", rig.usage()?.peak_megabytes);
    drop(rig);
    fan_out::run(options, report).await
}
