//! A cluster whose reads reach its disks: no cache in the proxy, and next to none in the nodes.

use anyhow::Result;

use crate::cluster::{Cluster, nodes, proxy};
use crate::load::Spread;
use crate::workload::{Dataset, KidokuStore, Session, Shape, Workload};

/// Two for each node to lead.
pub const SHARDS: u16 = 6;
/// So small that reads reach the table files.
pub const NODE_SETTINGS: [&str; 2] = ["storage.memtables=256KiB", "storage.block_cache=0"];

pub fn start_proxy(cluster: &mut Cluster, hedge: bool) -> Result<()> {
    // Without hedging, a read that meets several stalls can outlast the usual deadline. It is to be
    // timed, not refused.
    let way: &[&str] = if hedge { &[] } else { &["proxy.hedge=false", "proxy.deadline=30s"] };
    cluster.start(&proxy(0), &[&["cache.ttl=0s"], way].concat())
}

/// Starts one site with the cache off, and fills it for reading unread counts.
pub async fn prepare(
    cluster: &mut Cluster,
    node_settings: &[&str],
    connections: usize,
) -> Result<Session<KidokuStore>> {
    nodes(0).iter().try_for_each(|node| cluster.start(node, node_settings))?;
    start_proxy(cluster, true)?;
    cluster.wait_until_healthy().await?;
    let dataset = Dataset::new(&Shape {
        chats: 5_000,
        keys: Spread::Uniform,
        zipf_exponent: 1.0,
        history: None,
        body_bytes: 100,
        batch_size: 1,
        inbox_size: 1,
        seed: 1,
    });
    let stores = KidokuStore::many(&cluster.proxies[0], &dataset, connections);
    let mut session = Session::new("Kidoku", dataset, stores);
    session.prepare(&[Workload::Unread]).await?;
    Ok(session)
}
