//! The cart home's removal of finished requests that are past their time.

use std::time::Duration;

use kidoku_model::Span;
use kidoku_model::cart::forgettable;
use tokio::time::sleep;

use super::peer::PeerLink;
use super::proposer::Proposals;
use crate::shard::caller::{Caller, Via};
use crate::shard::data::ShardData;

const ROUND: Duration = Duration::from_millis(500);

/// Runs until dropped.
pub async fn run(data: &ShardData, peer: &PeerLink, proposals: &Proposals) {
    loop {
        sleep(ROUND).await;
        while forget_some(data, peer, proposals).await.is_some() {}
    }
}

/// `None` if there is nothing to forget, or it has to wait. Nothing is forgotten until each
/// datacenter holds what the other had written.
async fn forget_some(data: &ShardData, peer: &PeerLink, proposals: &Proposals) -> Option<()> {
    let (view, host) = (data.view(), data.host.clone());
    view.check_whole().ok()?;
    let now = host.clock.settled_now()?;
    let own = view.state().position()[data.policy().origin];
    data.host
        .read_blocking(move || forgettable(&view, &host.settings.policy, now))
        .await
        .ok()??;
    if let Some(link) = peer.link() {
        let caller = Caller::new(Via::Direct, Span::seconds(10));
        peer.catch_up(caller).await.and(peer.wait(caller, link.delivered(own)).await).ok()?;
    }
    proposals
        .propose_with_priority(|decider| Ok(kidoku_model::forget_requests(decider)?))
        .await
        .ok()
        .map(drop)
}
