//! The cart home's removal of finished requests that are past their time, and of ended blocks.

use std::time::Duration;

use kidoku_model::{Round, Span};
use tokio::time::{Instant, sleep};

use super::peer::PeerLink;
use super::proposer::Proposals;
use crate::shard::caller::{Caller, Via};
use crate::shard::data::ShardData;

/// Between rounds, and after a step that found nothing.
const PAUSE: Duration = Duration::from_millis(500);
/// A shard that has had no write for some time waits this part of that time more between rounds. So
/// what is kept for seconds goes promptly, and what is kept for days is not looked for twice a second.
const QUIET_PART: u32 = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Runs until dropped.
pub async fn run(data: &ShardData, peer: &PeerLink, proposals: &Proposals) {
    let mut round = Round::default();
    let (mut index, mut written) = (0, Instant::now());
    loop {
        sleep(PAUSE).await;
        while forget_some(data, peer, proposals, &mut round).await.is_some()
            && round != Round::default()
        {}
        if std::mem::replace(&mut index, data.view().index()) != index {
            written = Instant::now();
        } else if round == Round::default() {
            let until = Instant::now() + LONGEST_PAUSE.min(written.elapsed() / QUIET_PART);
            data.view_when(until, |view| view.index() != index).await.ok();
        }
    }
}

/// `None` if this step has nothing to forget, or has to wait. Nothing is forgotten until each
/// datacenter holds what the other had written.
async fn forget_some(
    data: &ShardData,
    peer: &PeerLink,
    proposals: &Proposals,
    round: &mut Round,
) -> Option<()> {
    let (view, host, from) = (data.view(), data.host.clone(), round.clone());
    view.check_whole().ok()?;
    let now = host.clock.settled_now()?;
    let shared = view.state().position();
    let step = move || from.step(&view, &host.settings.policy, now, shared);
    let (facts, next) = data.host.read_blocking(step).await.ok()?;
    if facts.is_empty() {
        *round = next;
        return None;
    }
    if let Some(link) = peer.link() {
        let caller = Caller::new(Via::Direct, Span::seconds(10));
        // In this order, whatever the peer writes that is not here has a stamp above `shared`.
        peer.wait(caller, link.delivered(shared[data.policy().origin])).await.ok()?;
        peer.catch_up(caller).await.ok()?;
    }
    let from = round.clone();
    let forgotten = proposals
        .propose_with_priority(move |decider| Ok(kidoku_model::forget(decider, &from, shared)?));
    *round = forgotten.await.ok()?.0;
    Some(())
}
