//! First calls about old rows, which have to come from table files: in the huge chat, taking turns
//! with the same calls in chats of 1,000 messages that were written before it.

use anyhow::Result;

use super::chats::{HUGE, ROUNDS, SENDER, SMALL, create_pair, member};
use crate::experiments::harness::batch::fill;
use crate::experiments::harness::chat;
use crate::experiments::harness::timing::{Stopwatch, at_most, in_turn, ratio};
use crate::http::Target;
use crate::report::Report;

const MESSAGES: usize = 1_000;
/// A third as many as elsewhere, since each takes a chat of its own.
const COLD_ROUNDS: usize = ROUNDS / 3;
const COUNTS: [&str; 2] = ["cold count, 1,000", "cold count, huge"];
const PAGES: [&str; 2] = ["cold deep page, 1,000", "cold deep page, huge"];

/// A chat's name, and the ids of its messages.
pub type Chat = (String, Vec<u64>);

pub async fn make_ordinary_chats(target: &Target) -> Result<Vec<Chat>> {
    let mut chats = Vec::new();
    for number in 0..COLD_ROUNDS {
        let name = format!("ordinary{number}");
        create_pair(target, &name).await?;
        let ids = fill("", target, 0..MESSAGES, |batch, _| batch.send(&name, SENDER)).await?;
        chats.push((name, ids));
    }
    Ok(chats)
}

/// To be called after a restart, while the block cache is empty.
pub async fn run(
    target: &Target,
    ordinary: &[Chat],
    huge: &[u64],
    report: &mut Report,
) -> Result<()> {
    let (mut connection, mut random) = (target.connection(), fastrand::Rng::with_seed(2));
    let watch = Stopwatch::start();
    for (round, (name, ids)) in ordinary.iter().enumerate() {
        // The members before these are left cold for the later parts.
        let sides = [(&name[..], member(0), &ids[..]), (HUGE, member(ROUNDS + 2 + round), huge)];
        for side in in_turn(round) {
            let (name, reader, ids) = &sides[side];
            watch.time(COUNTS[side], chat::count(&mut connection, name, reader, ids.len())).await?;
            let at = random.usize(SMALL..ids.len() / 2);
            let page = chat::page(&mut connection, name, Some(ids[at]), &ids[..at]);
            watch.time(PAGES[side], page).await?;
        }
    }
    watch.finish(report);
    for [ordinary, huge] in [COUNTS, PAGES] {
        at_most(report, &format!("{huge} over 1,000"), ratio(report, huge, ordinary)?, 1.5);
    }
    Ok(())
}
