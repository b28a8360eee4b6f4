//! A `kidoku dev`: one that all tests share, or a test's own.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::json;
use tempfile::TempDir;

use super::{Api, Ports, Process, eventually, kidoku};

pub struct Dev {
    pub process: Process,
    pub tokyo: Api,
    pub osaka: Api,
    _ports: Ports,
    folder: TempDir,
    arguments: Vec<String>,
}

impl Dev {
    /// For tests that keep to names of their own, and leave the link and the cart home alone.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<(Dev, Child)> = LazyLock::new(|| {
            let dev = Dev::pair(&["insights.bot_per_minute=20"]);
            // A static is never dropped. This shell's input closes however the tests end.
            let mut janitor = Command::new("sh");
            janitor.args(["-c", r#"read -r _; kill -9 "$0"; sleep 1; rm -rf "$@""#]);
            janitor
                .arg(dev.process.id().to_string())
                .args([dev.folder.path(), dev.process.log_file()]);
            janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            (dev, janitor.spawn().unwrap())
        });
        &SHARED.0
    }

    pub fn pair(settings: &[&str]) -> Self {
        let dev = Self::start(&[], settings);
        dev.await_pair();
        dev
    }

    /// Only Tokyo.
    pub fn single(settings: &[&str]) -> Self {
        Self::start(&["--datacenters", "tokyo"], settings)
    }

    pub fn start(flags: &[&str], settings: &[&str]) -> Self {
        let (ports, folder) = (Ports::reserve(), TempDir::new().unwrap());
        let (listen, data) = (format!("127.0.0.1:{}", ports.base), folder.path().to_str().unwrap());
        // A loaded machine must not turn into a 503.
        let mut arguments =
            vec!["dev", "--data", data, "--listen", &listen, "--set", "proxy.deadline=30s"];
        arguments.extend(flags);
        arguments.extend(settings.iter().flat_map(|setting| ["--set", setting]));
        let mut dev = Self {
            process: Process::start(&mut kidoku(&arguments)),
            arguments: arguments.into_iter().map(str::to_owned).collect(),
            tokyo: Api::new(ports.base),
            osaka: Api::new(ports.base + 1),
            _ports: ports,
            folder,
        };
        dev.await_greeting();
        dev
    }

    /// The command that started it.
    pub fn command(&self) -> Command {
        let mut command = kidoku(&[]);
        command.args(&self.arguments);
        command
    }

    /// Starts it again, after kill -9 if it still runs.
    pub fn restart(&mut self) {
        self.process.kill();
        self.process = Process::start(&mut self.command());
        self.await_greeting();
    }

    fn await_greeting(&mut self) {
        self.process.until("it prints its URLs", |process| process.log().contains("curl "));
    }

    pub fn await_pair(&self) {
        for api in [&self.tokyo, &self.osaka] {
            eventually("every shard answers", || api.is_ready());
            eventually("the link is up, with nothing pending", || {
                let link = &api.status()["link"];
                link["state"] == "up" && link["pending"] == 0
            });
        }
    }

    pub fn cut(&self) {
        let status = self.tokyo.put("/v1/admin/link", json!({"state": "cut"})).ok();
        assert_eq!(status["link"]["state"], "cut");
        self.osaka.await_link("down");
    }

    pub fn heal(&self) {
        self.tokyo.put("/v1/admin/link", json!({"state": "up"})).ok();
        self.await_pair();
        self.tokyo.await_same_data(&self.osaka);
    }

    /// A path in its data folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

impl Api {
    /// An operator's command, aimed at this proxy.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = kidoku(arguments);
        command.args(["--url", &self.url]);
        command
    }

    pub fn await_same_data(&self, other: &Self) {
        eventually("both datacenters hold the same data", || {
            let (ours, theirs) = (self.get("/v1/admin/digest"), other.get("/v1/admin/digest"));
            ours.status == 200 && ours.text == theirs.text
        });
    }
}
