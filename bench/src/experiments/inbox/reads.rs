//! The calls that a device makes on waking, for the two users by turns.

use anyhow::Result;

use super::user::User;
use crate::experiments::harness::timing::{Stopwatch, at_most, in_turn, ratio};
use crate::http::Connection;
use crate::report::Report;

/// For the user with few chats, and the one with many.
type Labels = [&'static str; 2];

const FIRST_PAGE: Labels = ["first page, few chats", "first page, many chats"];
const BADGE: Labels = ["badge, few chats", "badge, many chats"];
const CHANGES: Labels = ["changes, few chats", "changes, many chats"];

pub async fn compare(
    connection: &mut Connection,
    users: &mut [User; 2],
    rounds: usize,
    phase: &str,
    report: &mut Report,
) -> Result<()> {
    let watch = Stopwatch::start();
    for side in (0..rounds).flat_map(in_turn) {
        watch.time(FIRST_PAGE[side], users[side].first_page(connection)).await?;
        watch.time(BADGE[side], users[side].badge(connection)).await?;
    }
    // Last, since these sends fill the first page anew, and it would then stop short of the rest.
    for user in &mut *users {
        user.sync(connection).await?;
    }
    let mut random = fastrand::Rng::with_seed(1);
    for side in (0..rounds).flat_map(in_turn) {
        let user = &mut users[side];
        user.receive(connection, random.usize(..user.chats())).await?;
        watch.time(CHANGES[side], user.sync(connection)).await?;
    }
    report.phase(phase, watch.measurements());
    for labels in [FIRST_PAGE, BADGE, CHANGES] {
        let [few, many] = labels.map(|label| format!("{phase}: {label}"));
        at_most(report, &format!("{many} over few"), ratio(report, &many, &few)?, 2.0);
    }
    Ok(())
}
