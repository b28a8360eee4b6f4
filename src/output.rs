//! Standard output and standard error. `println!` and its kin panic at a closed pipe, as in
//! `kidoku init | head -3`, so commands print through these.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

/// Writes a command's result. A reader that has had enough is no error.
pub fn print(output: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(output.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes to standard error, whose own failure has nowhere to be reported.
pub fn tell(message: &str) {
    std::io::stderr().write_all(message.as_bytes()).ok();
}
