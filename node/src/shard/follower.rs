//! Reads on a replica that does not lead. The caller names the log index that it needs.

use std::time::Duration;

use kidoku_model::protocol::{Answer, Response};
use kidoku_model::{Position, Query, Refusal};

use super::caller::Caller;
use super::data::ShardData;
use super::group::Group;
use crate::store::View;

/// A follower answers through an election, but not once it is plainly cut off or left out.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

pub async fn read(
    data: &ShardData,
    group: &Group,
    query: Query,
    after: Position,
    index: u64,
    caller: Caller,
) -> Response {
    if !group.has_heard_within(LONGEST_SILENCE) {
        return Err(group.redirect());
    }
    let view = data.view_when(caller.deadline, |view| view.index() >= index).await;
    // Only the leader hears at once what the other datacenter has confirmed.
    let needs_confirmation = query.shows_carts() && data.host.peer.is_some();
    let usable = |view: &View| {
        let state = view.state();
        state.serves(true)
            && state.position().includes(after)
            && !(needs_confirmation && state.unconfirmed().is_some())
    };
    let view = view.ok().filter(usable).ok_or_else(|| group.redirect())?;
    match data.answer(&query, &view, caller).await? {
        // Only the leader can ask the other datacenter.
        (Err(refusal), _) if refusal.stale && data.host.peer.is_some() => Err(group.redirect()),
        (result, moment) => {
            let result = result.map_err(|refusal| Refusal { stale: false, ..refusal });
            Ok(Answer::Read(result, moment))
        }
    }
}
