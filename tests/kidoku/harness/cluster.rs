//! A cluster made by `kidoku init`, with each node and proxy a process of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Api, Ports, Process, each, eventually, kidoku, success};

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
        names.iter().for_each(|name| self.start_from(name, &self.path("cluster.toml")));
    }

    /// Starts a process with a file of its own, in which the `lost` processes are at ports where
    /// nothing listens.
    pub fn start_without_routes(&mut self, name: &str, lost: &[&str]) {
        let mut text = std::fs::read_to_string(self.path("cluster.toml")).unwrap();
        for (lost, port) in lost.iter().zip(self.ports.base + 40..) {
            let entry = text.find(&format!("name = {lost:?}")).unwrap();
            let start = entry + text[entry..].find("127.0.0.1:").unwrap();
            let end = start + text[start..].find('"').unwrap();
            text.replace_range(start..end, &format!("127.0.0.1:{port}"));
        }
        let file = self.path(&format!("{name}.toml"));
        std::fs::write(&file, text).unwrap();
        self.start_from(name, &file);
    }

    fn start_from(&mut self, name: &str, file: &Path) {
        let mut serve = kidoku(&["serve", "--set", "proxy.deadline=30s", name]);
        let mut process = Process::start(serve.arg("--config").arg(file));
        process.until("it listens", |process| process.log().contains("is listening"));
        self.processes.insert(name.to_owned(), process);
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

/// The nodes of each shard, once it has `count` replicas and all of them vote.
pub fn await_voters(api: &Api, count: usize) -> Vec<Value> {
    let mut shards = Vec::new();
    eventually("every shard has its voters", || {
        shards = api.status()["shards"].as_array().unwrap().clone();
        shards.iter().all(|shard| each(&shard["replicas"], "state") == json!(vec!["voter"; count]))
    });
    shards.iter().map(|shard| each(&shard["replicas"], "node")).collect()
}
