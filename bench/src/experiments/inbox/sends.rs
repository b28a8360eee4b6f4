//! What a heavy user's indexes add to a send. It is CPU time, since an fsync would hide it in latency.

use anyhow::Result;

use super::user::{User, chat_and_sender};
use crate::experiments::harness::batch::fill;
use crate::experiments::harness::rig::Rig;
use crate::experiments::harness::rounds::{Rounds, cpu_micros_each};
use crate::experiments::harness::timing::at_most;
use crate::experiments::harness::{Options, chat};
use crate::http::Connection;
use crate::load::each;
use crate::report::Report;

/// On each side. A turn sends once to each, so that no two sends share a row of a chat.
const CHATS: usize = 1_000;
const CONNECTIONS: usize = 64;

pub async fn compare(
    options: &Options,
    rig: &Rig,
    heavy: &User,
    report: &mut Report,
) -> Result<()> {
    let sides: [Vec<_>; 2] = [
        (0..CHATS).map(|n| chat_and_sender(&format!("ordinary{n}"), n)).collect(),
        (0..CHATS).map(|n| chat_and_sender(heavy.name, n)).collect(),
    ];
    let (target, mut connections) = (rig.proxy(0), rig.proxy(0).connections(CONNECTIONS));
    let mut singly = async |side: usize| {
        let send = async |connection: &mut Connection, (chat, sender): &(String, String)| {
            Ok(chat::send(connection, chat, sender).await?)
        };
        let sends = each("", &mut connections, sides[side].iter(), send);
        cpu_micros_each(rig, CHATS, sends).await
    };
    let batched = async |side: usize| {
        let chats = &sides[side];
        let sends = fill("", target, 0..CHATS, |batch, n| batch.send(&chats[n].0, &chats[n].1));
        cpu_micros_each(rig, CHATS, sends).await
    };
    let (mut single, mut batch) = (Rounds::default(), Rounds::default());
    // This makes the ordinary chats, and brings the heavy user's into memory.
    Rounds::default().play(1, &mut singly).await?;
    single.play(options.count(60).max(6), singly).await?;
    batch.play(options.count(60).max(6), batched).await?;

    for (name, rounds) in [("a send", &single), ("a send in a batch", &batch)] {
        let [ordinary, heavy] = rounds.medians();
        report.figure(format!("{name} to an ordinary user: CPU time, µs"), ordinary);
        report.figure(format!("{name} to a heavy user: CPU time, µs"), heavy);
    }
    at_most(report, "a send to a heavy user over an ordinary one", single.ratio(), 2.0);
    report.figure("the same in a batch", batch.ratio());
    Ok(())
}
