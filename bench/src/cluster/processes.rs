//! Starts, signals, kills and wipes a cluster's processes, and reads their logs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use tokio::time::{Instant, sleep};

use super::{Programs, SITES};
use crate::http::Target;
use crate::machine;

const EXIT_WITHIN: Duration = Duration::from_secs(30);

/// A process that nobody stopped has ended.
#[derive(Debug, thiserror::Error)]
#[error("{name} ended by itself with {status}: {last_log_line}")]
pub(crate) struct Exited {
    pub name: String,
    pub status: ExitStatus,
    last_log_line: String,
}

/// Its processes are killed, and its folder removed, when it is dropped.
pub(crate) struct Cluster {
    kidoku: PathBuf,
    fault_library: Option<PathBuf>,
    running: BTreeMap<String, Child>,
    /// One for each site.
    pub proxies: Vec<Target>,
    pub has_witness: bool,
    folder: TempDir,
}

impl Cluster {
    /// Writes the cluster's file and certificates, and starts nothing.
    pub fn init(programs: &Programs, sites: usize, shards: u16) -> Result<Self> {
        Self::create(programs, sites, shards, false)
    }

    /// The same for two sites that fail over by themselves.
    pub fn init_with_witness(programs: &Programs, shards: u16) -> Result<Self> {
        Self::create(programs, SITES.len(), shards, true)
    }

    fn create(programs: &Programs, sites: usize, shards: u16, has_witness: bool) -> Result<Self> {
        let (folder, port) = (machine::scratch(&programs.data())?, machine::free_ports()?);
        let target = |site| Target::new(&format!("127.0.0.1:{}", usize::from(port) + site), None);
        let cluster = Self {
            kidoku: programs.kidoku()?,
            fault_library: programs.fault_library()?,
            running: BTreeMap::new(),
            proxies: (0..sites).map(target).collect::<Result<_>>()?,
            has_witness,
            folder,
        };
        let mut init = cluster.kidoku();
        init.args(["init", ".", "--datacenters", &SITES[..sites].join(",")]);
        init.args([format!("--shards={shards}"), format!("--base-port={port}")]);
        init.args(has_witness.then_some("--witness"));
        let output = init.output().with_context(|| format!("cannot run {init:?}"))?;
        ensure!(output.status.success(), "{init:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(cluster)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Leaves the logs and the data behind, for whoever looks into a finding.
    pub fn keep_folder(&mut self) {
        self.folder.disable_cleanup(true);
    }

    /// The `kidoku` command, without the `KIDOKU_…` variables, which describe the user's own cluster.
    pub fn kidoku(&self) -> Command {
        let mut command = Command::new(&self.kidoku);
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"KIDOKU_") {
                command.env_remove(name);
            }
        }
        // In a group of its own, Ctrl-C reaches only this program, which then cleans up in order.
        command.current_dir(self.folder()).stdin(Stdio::null()).process_group(0);
        command
    }

    fn file(&self, name: &str, extension: &str) -> PathBuf {
        self.folder().join(name).with_extension(extension)
    }

    pub fn data(&self, name: &str) -> PathBuf {
        self.folder().join("data").join(name)
    }

    /// Starts a process with no fault switched on. `settings` are `KEY=VALUE`.
    pub fn start(&mut self, name: &str, settings: &[&str]) -> Result<()> {
        ensure!(!self.running.contains_key(name), "{name} is already running");
        let log = File::options().create(true).append(true).open(self.file(name, "log"))?;
        let mut serve = self.kidoku();
        serve.args(["serve", "--config", "cluster.toml", name]);
        serve.args(settings.iter().flat_map(|setting| ["--set", setting]));
        if let Some(library) = &self.fault_library {
            self.set_fault(name, "well")?;
            serve.env("LD_PRELOAD", library).env("MACHINE_FAULTS_FOLDER", self.data(name));
            serve.env("MACHINE_FAULTS_SWITCH", self.file(name, "fault"));
        }
        let child = serve.stdout(log.try_clone()?).stderr(log).spawn()?;
        self.running.insert(name.to_owned(), child);
        Ok(())
    }

    pub fn has_fault_library(&self) -> bool {
        self.fault_library.is_some()
    }

    /// `state` is the text of the switch file of `kidoku-machine-faults`, such as `full`.
    pub fn set_fault(&self, name: &str, state: &str) -> Result<()> {
        Ok(fs::write(self.file(name, "fault"), state)?)
    }

    /// The port that `kidoku init` wrote after the process's name.
    pub fn quic_port(&self, name: &str) -> Result<u16> {
        let file = fs::read_to_string(self.folder().join("cluster.toml"))?;
        let mut lines = file.lines().skip_while(|line| *line != format!("name = {name:?}"));
        let port = lines.find_map(|line| line.strip_prefix("address = ")?.rsplit(':').next());
        Ok(port.with_context(|| format!("{name} has no address"))?.trim_end_matches('"').parse()?)
    }

    pub fn pid(&self, name: &str) -> Result<u32> {
        Ok(self.running.get(name).with_context(|| format!("{name} is not running"))?.id())
    }

    pub fn signal(&self, name: &str, signal: &str) -> Result<()> {
        machine::signal(self.pid(name)?, signal)
    }

    pub fn kill(&mut self, name: &str) -> Result<()> {
        self.require_running()?;
        let mut child = self.running.remove(name).context("it is not running")?;
        child.kill()?;
        Ok(child.wait().map(drop)?)
    }

    pub fn wipe(&self, name: &str) -> Result<()> {
        Ok(fs::remove_dir_all(self.data(name))?)
    }

    /// Waits for a process that is expected to exit, as after SIGTERM or on a full disk.
    pub async fn wait_for_exit(&mut self, name: &str) -> Result<ExitStatus> {
        let deadline = Instant::now() + EXIT_WITHIN;
        while Instant::now() < deadline {
            if let Some(status) = self.running.get_mut(name).context("not running")?.try_wait()? {
                self.running.remove(name);
                return Ok(status);
            }
            sleep(Duration::from_millis(20)).await;
        }
        bail!("{name} is still running after {EXIT_WITHIN:?}")
    }

    /// Fails with [`Exited`] if a process has ended unexpectedly.
    pub fn require_running(&mut self) -> Result<()> {
        let ended =
            |(name, child): (&String, &mut Child)| Some((name.clone(), child.try_wait().ok()??));
        let Some((name, status)) = self.running.iter_mut().find_map(ended) else { return Ok(()) };
        self.running.remove(&name);
        Err(Exited { last_log_line: self.last_log_line(&name), name, status }.into())
    }

    pub fn log(&self, name: &str) -> String {
        fs::read_to_string(self.file(name, "log")).unwrap_or_default()
    }

    pub fn last_log_line(&self, name: &str) -> String {
        self.log(name).lines().next_back().unwrap_or_default().to_owned()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for child in self.running.values_mut() {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}
