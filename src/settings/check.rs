//! Refuses settings that cannot work, naming the one that is wrong.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use kidoku_model::ShardId;
use kidoku_net::{Process, Role};

use super::Settings;

const A_YEAR: Duration = Duration::from_secs(365 * 86_400);

/// Names go on certificates and into file names.
fn is_label(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_plain
        && name.len() <= 63
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && !name.ends_with('-')
}

const LABEL_RULE: &str = "up to 63 letters, digits and hyphens, starting with a letter";

/// The choices that `init` makes, checked before it writes anything.
pub fn check_shape(datacenters: &[String], shards: u16, replicas: usize) -> Result<()> {
    ensure!(matches!(datacenters, [_] | [_, _]), "`datacenters` must name one or two");
    ensure!(
        datacenters.first() != datacenters.get(1),
        "the two `datacenters` must have different names"
    );
    for name in datacenters {
        ensure!(
            is_label(&format!("{name}-proxy000")),
            "{name:?} in `datacenters` must be {LABEL_RULE}"
        );
    }
    ensure!((1..=ShardId::MOST).contains(&shards), "`shards` must be from 1 to {}", ShardId::MOST);
    ensure!(matches!(replicas, 1 | 3), "`replicas` must be 1 or 3");
    Ok(())
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        check_shape(&self.cluster.datacenters, self.cluster.shards, self.cluster.replicas)?;
        self.check_processes()?;
        self.check_failover()?;
        self.check_access()?;
        self.backend()?;
        self.check_limits()
    }

    fn check_processes(&self) -> Result<()> {
        let (cluster, processes) = (&self.cluster, self.processes());
        let (mut names, mut addresses) = (HashSet::new(), HashSet::new());
        for Process { name, role, datacenter_name: datacenter, address, .. } in &processes {
            ensure!(
                is_label(name) && name != "ca",
                "the `name` {name:?} must be {LABEL_RULE}, and not \"ca\""
            );
            ensure!(names.insert(name.to_lowercase()), "two processes have the `name` {name}");
            ensure!(addresses.insert(address), "two processes have the `address` {address}");
            let has_port =
                address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
            ensure!(has_port, "the `address` of {name} must be HOST:PORT, not {address:?}");
            let known = cluster.datacenters.join(", ");
            ensure!(
                *role == Role::Witness || cluster.datacenters.contains(datacenter),
                "the `datacenter` of {name} must be one of {known}, not {datacenter:?}"
            );
        }
        for datacenter in &cluster.datacenters {
            let nodes = self.nodes.iter().filter(|node| node.datacenter == *datacenter).count();
            ensure!(
                nodes >= cluster.replicas,
                "{datacenter} has {nodes} `nodes`, too few for {} `replicas`",
                cluster.replicas
            );
        }
        Ok(())
    }

    fn check_failover(&self) -> Result<()> {
        ensure!(self.witnesses.len() <= 1, "`witnesses` may list only one");
        if self.failover.automatic {
            ensure!(
                self.cluster.datacenters.len() == 2,
                "`failover.automatic` needs two `datacenters`: with one there is nowhere to fail over to"
            );
            ensure!(
                !self.witnesses.is_empty(),
                "`failover.automatic` needs a witness in a third site, or a cut link would leave \
                 two cart homes; list one under `[[witnesses]]`"
            );
        }
        ensure!(
            (Duration::from_secs(1)..=A_YEAR).contains(&self.failover.after),
            "`failover.after` must be from 1s to a year"
        );
        Ok(())
    }

    fn check_access(&self) -> Result<()> {
        self.check_keys()?;
        let https = &self.proxy.tls;
        ensure!(
            https.cert.is_some() == https.key.is_some(),
            "`proxy.tls.cert` and `proxy.tls.key` go together"
        );
        Ok(())
    }

    fn check_limits(&self) -> Result<()> {
        ensure!(!self.cart.backend.timeout.is_zero(), "`cart.backend.timeout` must be above zero");
        ensure!(self.clock.max_skew.as_secs() >= 1, "`clock.max_skew` must be at least 1s");
        ensure!(
            self.cluster.replace_after.as_secs() >= 1,
            "`cluster.replace_after` must be at least 1s"
        );
        ensure!(self.events.keep.as_secs() >= 1, "`events.keep` must be at least 1s");
        ensure!(self.cart.hot_per_second > 0, "`cart.hot_per_second` must be at least 1");
        ensure!(self.insights.bot_per_minute > 0, "`insights.bot_per_minute` must be at least 1");
        for (name, lane) in [("normal", &self.cart.lanes.normal), ("hot", &self.cart.lanes.hot)] {
            ensure!(
                lane.rate.is_none_or(|rate| (0.001..=1e6).contains(&rate)),
                "`cart.lanes.{name}.rate` must be from 0.001 to 1000000"
            );
            ensure!(
                (1..=10_000).contains(&lane.concurrency),
                "`cart.lanes.{name}.concurrency` must be from 1 to 10000"
            );
        }
        ensure!(
            self.proxy.capture_size >= ByteSize::kib(1),
            "`proxy.capture_size` must be at least 1KiB"
        );
        ensure!(!self.proxy.deadline.is_zero(), "`proxy.deadline` must be above zero");
        ensure!(
            (1..=1 << 20).contains(&self.proxy.max_connections),
            "`proxy.max_connections` must be from 1 to 1048576"
        );
        for (setting, time) in [
            ("cluster.replace_after", self.cluster.replace_after),
            ("proxy.deadline", self.proxy.deadline),
            ("cache.ttl", self.cache.ttl),
            ("clock.max_skew", self.clock.max_skew),
            ("events.keep", self.events.keep),
            ("link.delay", self.link.delay),
            ("cart.backend.timeout", self.cart.backend.timeout),
        ] {
            ensure!(time <= A_YEAR, "`{setting}` must be at most a year");
        }
        ensure!(
            (ByteSize::kib(64)..=ByteSize::gib(1)).contains(&self.wal.segment),
            "`wal.segment` must be from 64KiB to 1GiB"
        );
        ensure!(
            self.storage.memtables >= ByteSize::kib(64),
            "`storage.memtables` must be at least 64KiB"
        );
        Ok(())
    }
}
