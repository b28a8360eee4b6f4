//! Moves the cart home from one datacenter to the other, or makes it seem lost so that it moves.

use kidoku_model::protocol::{Admin, Answer, Call, Response};
use kidoku_model::{Origin, Span, sites};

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

/// Asked of the standby, this may fail although it worked: the home's reply needs the link.
pub async fn silence(
    data: &ShardData,
    leader: &Leader,
    home: Origin,
    lasts: Span,
    caller: Caller,
) -> Response {
    if data.policy().origin != home {
        return leader.peer.call(Call::Admin(Admin::Silence { home, lasts }), caller).await;
    }
    // First, or the cut would make the home ask the witness for leave to go on alone.
    leader.standby.shun_witness(lasts.into());
    let cut = leader.proposals.propose_with_priority(move |it| Ok(sites::cut(it, Some(lasts))?));
    cut.await.map(|_| Answer::Done)
}
