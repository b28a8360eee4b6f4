//! A server that this program started: it is stopped, and its data removed, when it is dropped.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::Failure;

const START_WITHIN: Duration = Duration::from_secs(30);
const LOG: &str = "server.log";

pub struct Process {
    child: Child,
    /// For a server with children, which killing it would leave behind.
    stop: Option<Command>,
    folder: TempDir,
}

impl Process {
    /// Runs the command in the folder, with its output in a log there.
    pub fn spawn(mut command: Command, folder: TempDir) -> Result<Self> {
        let log = File::create(folder.path().join(LOG))?;
        command
            .current_dir(folder.path())
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        // In a group of its own, Ctrl-C reaches only this program, which then cleans up in order.
        command.process_group(0);
        let child = command
            .spawn()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Self { child, stop: None, folder })
    }

    pub fn stop_with(&mut self, command: Command) {
        self.stop = Some(command);
    }

    /// Probes until the server answers. If it never does, the error quotes its log.
    pub async fn wait_until<T>(
        &mut self,
        mut probe: impl AsyncFnMut() -> Result<T, Failure>,
    ) -> Result<T> {
        let deadline = Instant::now() + START_WITHIN;
        let cause = loop {
            let failure = match probe().await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            match self.child.try_wait()? {
                Some(status) => break format!("it ended with {status}"),
                None if Instant::now() > deadline => {
                    break format!("after {START_WITHIN:?}, still {failure}");
                }
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        };
        let log = fs::read_to_string(self.folder.path().join(LOG)).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        bail!("{cause}; its log ends:\n{}", lines[lines.len().saturating_sub(5)..].join("\n"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The data is about to go, so there is nothing to shut down gracefully for, and nothing
        // to do about a process that has ended already.
        if let Some(stop) = &mut self.stop {
            let _ = stop.output();
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::scratch;

    #[tokio::test]
    async fn a_server_that_dies_is_quoted_and_its_folder_removed() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo no such option >&2; exit 3"]);
        let folder = scratch(&std::env::temp_dir()).unwrap();
        let path = folder.path().to_owned();
        let mut process = Process::spawn(command, folder).unwrap();
        let error = process.wait_until(async || Err::<(), _>(Failure::Refused)).await.unwrap_err();
        assert!(error.to_string().ends_with("no such option"), "{error}");
        drop(process);
        assert!(!path.exists());
    }
}
