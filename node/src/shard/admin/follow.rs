//! Gives the log to `kidoku backup --follow`. A follower holds nothing back: the log is kept for
//! it only as long as it is for events.

use std::time::Duration;

use kidoku_model::follow::{Gap, Run, Vantage};
use kidoku_model::protocol::{Failure, FollowerSeen, LinkHealth};
use kidoku_model::{Code, Position, Timestamp};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::shard::caller::Caller;
use crate::shard::data::ShardData;
use crate::shard::leader::Leader;

/// The longest wait for the other datacenter's latest writes. They come with a later run otherwise.
const CATCH_UP: Duration = Duration::from_secs(1);

/// When a follower last called this replica, and how far it said that it had saved.
#[derive(Default)]
pub struct LastFollower(Mutex<Option<(Instant, Option<Timestamp>)>>);

impl LastFollower {
    pub fn note(&self, saved: Option<Timestamp>) {
        *self.0.lock() = Some((Instant::now(), saved));
    }

    pub fn seen(&self, now: Timestamp) -> Option<FollowerSeen> {
        self.0.lock().map(|(called, saved)| FollowerSeen {
            silent: called.elapsed().into(),
            behind: saved.map(|saved| now - saved),
        })
    }
}

/// The facts past `after`; without one, only the position to start from.
pub async fn read_run(
    data: &ShardData,
    leader: &Leader,
    after: Option<Position>,
    caller: Caller,
) -> Result<Result<Run, Gap>, Failure> {
    let (origin, clock) = (data.policy().origin, &data.host.clock);
    let (now, is_time_settled) = (clock.now(), clock.settled_now().is_some());
    let is_caught_up = match leader.peer.health() {
        LinkHealth::None => true,
        LinkHealth::Up => leader.peer.catch_up(caller.within(CATCH_UP)).await.is_ok(),
        LinkHealth::Down | LinkHealth::Cut => false,
    };
    // A follower that comes from the other datacenter may be ahead of the link.
    let mut from_peer = after.unwrap_or_default();
    from_peer[origin] = Default::default();
    if !is_caught_up && !data.state().position().includes(from_peer) {
        match leader.admission.admit(from_peer, caller).await {
            Err(Failure::Refused(it)) if it.code == Code::TokenNotReached && it.stale => {}
            admitted => admitted?,
        }
    }
    let view = leader.reader.fresh_view(caller).await?;
    view.check_whole()?;
    // A cart fact that the standby lacks may yet become void, and a file cannot take it back.
    leader.standby.confirm_read(view.state().unconfirmed(), caller).await?;
    let after = after.unwrap_or(view.state().position());
    let vantage = Vantage { origin, now, is_time_settled, is_caught_up };
    data.read_log(view, move |log| {
        let entries = log.batches_past(|position| !after.includes(position))?;
        Run::read(log.view, entries, after, vantage)
    })
    .await
}
