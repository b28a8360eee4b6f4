//! A cluster made by `kidoku init`, with each node and proxy a process of its own.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Api, Ports, Process, eventually, kidoku, success};

pub struct Cluster {
    pub processes: BTreeMap<String, Process>,
    pub ports: Ports,
    folder: TempDir,
}

impl Cluster {
    pub fn init(flags: &str) -> Self {
        let (ports, folder) = (Ports::reserve(), TempDir::new().unwrap());
        let mut init = kidoku(&["init", "--shards", "2", "--base-port", &ports.base.to_string()]);
        success(init.args(flags.split_whitespace()).arg(folder.path()));
        Self { processes: BTreeMap::new(), ports, folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn edit_file(&self, edit: impl FnOnce(String) -> String) {
        let file = self.path("cluster.toml");
        std::fs::write(&file, edit(std::fs::read_to_string(&file).unwrap())).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = kidoku(arguments);
        command.arg("--config").arg(self.path("cluster.toml"));
        command
    }

    pub fn start(&mut self, names: &[&str]) {
        for name in names {
            let mut process =
                Process::start(&mut self.command(&["serve", "--set", "proxy.deadline=30s", name]));
            process.until("it listens", |process| process.log().contains("is listening"));
            self.processes.insert((*name).to_owned(), process);
        }
    }

    /// kill -9.
    pub fn kill(&mut self, name: &str) {
        self.processes.remove(name).unwrap();
    }

    /// The proxy at this place in the cluster's file, once it is ready.
    pub fn proxy(&self, index: u16) -> Api {
        let api = Api::new(self.ports.base + index);
        eventually("every shard answers", || api.is_ready());
        api
    }
}
