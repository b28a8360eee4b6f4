//! Replays a message log, and checks the server's unread counts against those that the log implies.
//!
//! The calls of one chat are made in the order of the file; different chats run side by side. Begin
//! with `log.rs`, which reads the file through `layout.rs` and `rows.rs`, then `play.rs` and `check.rs`.

mod check;
mod error;
mod field;
mod layout;
mod log;
mod play;
mod rows;
#[cfg(test)]
mod tests;
mod time;

use std::time::Duration;

use anyhow::Result;

pub use error::BadLog;
pub use log::{Body, Chat, Log, Message};

use super::Options;
use crate::http::Target;
use crate::report::Report;

pub(super) async fn replay(log: &Log, options: &Options, report: &mut Report) -> Result<()> {
    report.figure("messages", log.messages() as f64);
    report.figure("chats", log.chats.len() as f64);
    report.figure("unread", log.unread() as f64);
    if let Some((one, other)) = log.lookalikes() {
        report
            .notes
            .push(format!("{one:?} and {other:?} are two chats: names are compared as bytes"));
    }
    if options.dry_run {
        return Ok(());
    }

    let target = options.server.target()?;
    let key = options.server.key.as_deref();
    let peer = options.peer_url.as_deref().map(|url| Target::new(url, key)).transpose()?;
    for target in [&target].into_iter().chain(&peer) {
        target.ready().await?;
    }
    report.setting("url", &target);
    report.setting("connections", options.connections);

    if !options.check_only {
        play::play(log, &target, options.connections, report).await?;
    }
    // The datacenter that has just acknowledged every write must be right at once.
    let settle = if options.check_only { options.settle } else { Duration::ZERO };
    check::check(log, &target, options.connections, settle, report).await?;
    if let Some(peer) = &peer {
        check::check(log, peer, options.connections, options.settle, report).await?;
    }
    Ok(())
}
