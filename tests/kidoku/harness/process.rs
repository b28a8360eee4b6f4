//! The binary under test, as a command that ends or a server that is stopped.

use std::io::{Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::eventually;

/// With none of the caller's `KIDOKU…` variables.
pub fn kidoku(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kidoku"));
    let inherited = std::env::vars_os().map(|(name, _)| name);
    for name in inherited.filter(|name| name.to_string_lossy().starts_with("KIDOKU")) {
        command.env_remove(name);
    }
    command.args(arguments).stdin(Stdio::null());
    command
}

/// Whether it succeeded, and all that it printed.
#[track_caller]
pub fn run(command: &mut Command) -> (bool, String) {
    let mut process = Process::start(command);
    (process.wait().success(), process.log())
}

#[track_caller]
pub fn success(command: &mut Command) -> String {
    let (succeeded, output) = run(command);
    assert!(succeeded, "{command:?} failed: {output}");
    output
}

#[track_caller]
pub fn refusal(command: &mut Command) -> String {
    let (succeeded, output) = run(command);
    assert!(!succeeded && !output.contains("panicked"), "{command:?} was not refused: {output}");
    output
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        Self { child: command.stdout(output()).stderr(output()).spawn().unwrap(), log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log_file(&self) -> &std::path::Path {
        self.log.path()
    }

    pub fn log(&self) -> String {
        let (mut file, mut text) = (self.log.reopen().unwrap(), String::new());
        file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
        text
    }

    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// kill -9.
    pub fn kill(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }

    pub fn exit(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process ends", || self.exit().is_some());
        self.exit().unwrap()
    }

    /// Waits for a condition that can only come about while the process runs.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        eventually(what, || {
            assert_eq!(self.exit(), None, "it ended before {what}");
            holds(self)
        });
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("--- process {} ---\n{}", self.id(), self.log());
        }
    }
}
