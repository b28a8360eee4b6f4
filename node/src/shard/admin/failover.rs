//! Moves the cart home from one datacenter to the other.

use kidoku_model::protocol::{Admin, Answer, Call, Response};
use kidoku_model::{Origin, sites};

use crate::shard::caller::Caller;
use crate::shard::data::ShardData;
use crate::shard::leader::Leader;

/// With `force` this datacenter takes the home without asking. Otherwise the home hands it over.
pub async fn failover(
    data: &ShardData,
    leader: &Leader,
    to: Origin,
    force: bool,
    caller: Caller,
) -> Response {
    let (Leader { proposals, peer, .. }, origin) = (leader, data.policy().origin);
    if force {
        proposals.propose_with_priority(sites::take_over).await?;
        return Ok(Answer::Done);
    }
    let Some(link) = peer.link() else { return Ok(Answer::Done) };
    // Either side may be unaware of a move that the other has made.
    peer.catch_up(caller).await?;
    let is_home = data.state().homes.current.datacenter == origin;
    if is_home && to != origin {
        let (_, commit) =
            proposals.propose_with_priority(move |decider| sites::hand_over(decider, to)).await?;
        peer.wait(caller, link.delivered(commit.moment.position[origin])).await?;
    } else if !is_home && to == origin {
        return peer.call(Call::Admin(Admin::Failover { to, force }), caller).await;
    }
    Ok(Answer::Done)
}
