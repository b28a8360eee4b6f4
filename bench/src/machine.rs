//! What starting servers needs of the machine: their programs, a folder, free ports and signals.

use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// `kidoku dev` takes ports this far above the one that it is given.
const PORT_SPAN: u16 = 50;

pub fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let found = std::env::split_paths(&folders)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file());
    std::path::absolute(found?).ok()
}

/// The version number that the program gives for `--version`.
pub fn version(program: &Path) -> Result<String> {
    let output = Command::new(program).arg("--version").output();
    let output = output.with_context(|| format!("cannot run {}", program.display()))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let number = text
        .split([' ', '=', '\n'])
        .find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    Ok(number.unwrap_or("unknown version").to_owned())
}

pub fn scratch(parent: &Path) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("kidoku-bench-").tempdir_in(parent);
    folder.with_context(|| format!("cannot make a folder in {}", parent.display()))
}

/// The first of a run of free loopback ports, below those that the kernel gives to clients.
pub fn free_ports() -> Result<u16> {
    let is_free = |port| {
        let address = (Ipv4Addr::LOCALHOST, port);
        TcpListener::bind(address).is_ok() && UdpSocket::bind(address).is_ok()
    };
    let mut candidates = std::iter::repeat_with(|| fastrand::u16(20_000..32_000)).take(100);
    candidates
        .find(|&first| (first..=first + PORT_SPAN).all(is_free))
        .context("no free ports on loopback")
}

/// Sends a signal, such as `STOP`. It goes through the shell's `kill`, since the standard library
/// can send only SIGKILL.
pub fn signal(pid: u32, signal: &str) -> Result<()> {
    let script = format!("kill -s {signal} {pid}");
    ensure!(Command::new("sh").args(["-c", &script]).status()?.success(), "`{script}` failed");
    Ok(())
}

/// The file of this name in the folder of this program, if there is one.
pub fn beside_this_program(name: &str) -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.with_file_name(name)).filter(|path| path.is_file())
}
