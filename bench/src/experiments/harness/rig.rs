//! The servers of one experiment, in whatever shape it needs: `dev`, or a process for each role.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use crate::cluster::{Cluster, Programs, SITES, ThreadTimes, Usage, WITNESS, retry_until_ok};
use crate::http::Target;
use crate::machine::{self, free_ports};

const DEV: &str = "dev";

/// How many datacenters, and how many nodes and proxies in each. Every node holds every shard.
#[derive(Clone, Copy)]
pub struct Topology {
    pub sites: usize,
    pub nodes: usize,
    pub proxies: usize,
    pub shards: usize,
    pub has_witness: bool,
}

/// Its processes are killed, and its folder removed, when it is dropped.
pub struct Rig {
    running: BTreeMap<String, (Command, Child)>,
    /// Used only for its folder, its `kidoku` command and its list of proxies. It starts no process.
    cluster: Cluster,
}

/// Processes that can be started again.
pub struct Killed(Vec<(String, Command)>);

impl Topology {
    /// With two shards, as in `dev`.
    pub const SINGLE: Self = Self { sites: 1, nodes: 1, proxies: 1, shards: 2, has_witness: false };
    pub const PAIR: Self = Self { sites: 2, ..Self::SINGLE };
}

impl Rig {
    /// `kidoku dev`, with further flags.
    pub async fn dev(programs: &Programs, sites: usize, flags: &[&str]) -> Result<Self> {
        let (mut rig, port) = Self::empty(programs, sites)?;
        let mut dev = rig.cluster.kidoku();
        dev.args(["dev", "--datacenters", &SITES[..sites].join(",")]).args(flags);
        dev.arg(format!("--listen=127.0.0.1:{port}"));
        rig.start(DEV, dev)?;
        rig.ready().await?;
        Ok(rig)
    }

    /// A process for each node and proxy. `settings` are `KEY=VALUE`.
    pub async fn separate_processes(
        programs: &Programs,
        topology: Topology,
        settings: &[&str],
    ) -> Result<Self> {
        let Topology { sites, nodes, proxies, shards, has_witness } = topology;
        let (mut rig, port) = Self::empty(programs, sites * proxies)?;
        let mut init = rig.cluster.kidoku();
        init.args(["init", "apart", "--datacenters", &SITES[..sites].join(",")]);
        init.args([format!("--nodes={nodes}"), format!("--proxies={proxies}")]);
        init.args([format!("--shards={shards}"), format!("--base-port={port}")]);
        init.args(has_witness.then_some("--witness"));
        let output = init.output()?;
        ensure!(output.status.success(), "{init:?}: {}", String::from_utf8_lossy(&output.stderr));
        let names = SITES[..sites].iter().flat_map(|site| {
            let named = move |role, count| (0..count).map(move |n| format!("{site}-{role}{n}"));
            named("node", nodes).chain(named("proxy", proxies))
        });
        for name in names.chain(has_witness.then(|| WITNESS.to_owned())) {
            let mut serve = rig.cluster.kidoku();
            serve.args(["serve", "--config=apart/cluster.toml", &name]);
            serve.args(settings.iter().flat_map(|setting| ["--set", setting]));
            rig.start(&name, serve)?;
        }
        rig.ready().await?;
        Ok(rig)
    }

    fn empty(programs: &Programs, proxies: usize) -> Result<(Self, u16)> {
        let (mut cluster, port) = (Cluster::init(programs, 1, 1)?, free_ports()?);
        let target = |port| Target::new(&format!("127.0.0.1:{port}"), None);
        cluster.proxies = (port..).take(proxies).map(target).collect::<Result<_>>()?;
        Ok((Self { running: BTreeMap::new(), cluster }, port))
    }

    fn start(&mut self, name: &str, mut command: Command) -> Result<()> {
        let log = File::create(self.cluster.folder().join(name).with_extension("log"))?;
        let child = command.stdout(log.try_clone()?).stderr(log).spawn()?;
        self.running.insert(name.to_owned(), (command, child));
        Ok(())
    }

    async fn ready(&mut self) -> Result<()> {
        let Self { running, cluster } = self;
        let ended = retry_until_ok(async || {
            for (name, (_, child)) in running.iter_mut() {
                if let Some(status) = child.try_wait()? {
                    return Ok(Some((name.clone(), status)));
                }
            }
            for proxy in &cluster.proxies {
                proxy.ready().await?;
            }
            Ok(None)
        });
        match ended.await? {
            Some((name, status)) => bail!("{name}: {status}: {}", cluster.last_log_line(&name)),
            None => Ok(()),
        }
    }

    /// In the order of their ports: the first datacenter's come first.
    pub fn proxy(&self, number: usize) -> &Target {
        &self.cluster.proxies[number]
    }

    /// One of the operator's commands, aimed at the first proxy.
    pub fn operator(&self, arguments: &[&str]) -> Command {
        let mut command = self.cluster.kidoku();
        command.args(arguments).arg(format!("--url={}", self.proxy(0)));
        command
    }

    /// A path in the folder that goes with the rig.
    pub fn path(&self, name: &str) -> PathBuf {
        self.cluster.folder().join(name)
    }

    /// A metric of the first proxy. `name` lacks the prefix `kidoku_`.
    pub async fn metric(&self, name: &str) -> Result<f64> {
        self.cluster.metric(0, &format!("kidoku_{name}")).await
    }

    fn pid(&self, name: &str) -> Result<u32> {
        Ok(self.running.get(name).with_context(|| format!("{name} is not running"))?.1.id())
    }

    /// Of all processes together.
    pub fn usage(&self) -> Result<Usage> {
        self.running.keys().map(|name| self.usage_of(name)).sum()
    }

    pub fn thread_times(&self) -> Result<ThreadTimes> {
        ThreadTimes::of(self.running.values().map(|(_, child)| child.id()))
    }

    pub fn usage_of(&self, name: &str) -> Result<Usage> {
        Usage::of(self.pid(name)?).with_context(|| self.cluster.last_log_line(name))
    }

    pub fn freeze(&self, name: &str) -> Result<()> {
        machine::signal(self.pid(name)?, "STOP")
    }

    /// kill -9 on the processes whose names start with `site`.
    pub fn kill_site(&mut self, site: &str) -> Result<Killed> {
        let mut killed = Vec::new();
        for (name, (command, mut child)) in
            self.running.extract_if(.., |name, _| name.starts_with(site))
        {
            child.kill().and_then(|()| child.wait())?;
            killed.push((name, command));
        }
        Ok(Killed(killed))
    }

    pub async fn revive(&mut self, killed: Killed) -> Result<()> {
        killed.0.into_iter().try_for_each(|(name, command)| self.start(&name, command))?;
        self.ready().await
    }

    /// Kills `dev` and waits until a new one is ready. Returns when the new one was started.
    pub async fn crash_and_restart(&mut self) -> Result<Instant> {
        let (command, mut child) = self.running.remove(DEV).context("dev is not running")?;
        child.kill().and_then(|()| child.wait())?;
        let began = Instant::now();
        self.start(DEV, command)?;
        self.ready().await?;
        Ok(began)
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        for (_, child) in self.running.values_mut() {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}
