//! How many calls the proxy makes to nodes for one user, when their chats are on many shards.

use anyhow::{Result, ensure};

use super::user::User;
use crate::cluster::{REPLICAS, nodes};
use crate::experiments::harness::Options;
use crate::experiments::harness::rig::{Rig, Topology};
use crate::experiments::harness::timing::at_most;
use crate::report::Report;

const CHATS: usize = 1_000;
const ROUNDS: usize = 9;

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let shards = options.count(256).clamp(8, 256);
    let topology = Topology { nodes: REPLICAS, shards, ..Topology::SINGLE };
    // A hedge is a second call on purpose.
    let rig = options.separate_processes(topology, &["cache.ttl=0s", "proxy.hedge=false"]).await?;
    let (mut user, mut connection) = (User::new("spread", CHATS), rig.proxy(0).connection());
    user.receive_all("", rig.proxy(0), (0..CHATS).collect()).await?;

    let (mut before, mut rounds) = (reads(&rig).await?, Vec::new());
    for _ in 0..ROUNDS {
        user.first_page(&mut connection).await?;
        let after = reads(&rig).await?;
        let calls = after.iter().zip(&before).map(|(after, before)| after - before);
        rounds.push(calls.fold(0.0, f64::max));
        before = after;
    }
    // The median, since leaders still move in a new cluster, and a call then has to follow.
    rounds.sort_by(f64::total_cmp);
    let most = rounds[ROUNDS / 2];
    ensure!(most > 0.0, "/metrics counts no call to any node for an inbox");
    let name = format!("most calls to one node for an inbox on {shards} shards");
    at_most(report, &name, most, 1.0);
    Ok(())
}

/// How many times the proxy has called each node to read.
async fn reads(rig: &Rig) -> Result<Vec<f64>> {
    let mut calls = Vec::new();
    for node in nodes(0) {
        calls.push(
            rig.metric(&format!(r#"calls_to_nodes_total{{node="{node}",kind="read"}}"#)).await?,
        );
    }
    Ok(calls)
}
