//! What the leader reports of its shard: its replicas, and how far the other datacenter is behind.

use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::protocol::{Failure, ReplicaState, ReplicaStatus, ShardStatus};
use kidoku_model::{Role, Span};

use super::follow::LastFollower;
use crate::shard::caller::{Caller, Via};
use crate::shard::data::ShardData;
use crate::shard::group::{Group, Member};
use crate::shard::leader::Leader;

const PROBE_TIMEOUT: Duration = Duration::from_millis(400);

pub async fn status(
    data: &ShardData,
    leader: &Leader,
    follower: &LastFollower,
    caller: Caller,
) -> Result<ShardStatus, Failure> {
    let (backlog, _) =
        leader.proposals.propose_with_priority(|decider| Ok(decider.backlog())).await?;
    let (group, mut members) = (leader.lease.group(), leader.membership.members());
    // A node that is being rebuilt is listed twice, as its old voter and its new learner. The
    // learner is the one to report.
    members.sort_by(|a, b| (&a.node, a.is_voter).cmp(&(&b.node, b.is_voter)));
    members.dedup_by(|a, b| a.node == b.node);
    let (replicas, carts) = tokio::join!(
        join_all(members.into_iter().map(|member| replica_status(group, member))),
        // A standby asks the home even when that is who wants its status. That call goes no further.
        leader.standby.health(Caller { via: Via::Network, ..caller }),
    );

    // Read before the view, so that a write between the two can only count as pending.
    let (link, confirmed) = (leader.peer.health(), leader.peer.link().map(|link| link.confirmed()));
    let (view, origin) = (data.view(), data.policy().origin);
    let (own, home) = (view.state().held[origin], view.state().homes.current);
    let is_unsure = view.state().role(data.policy()) == Role::Unsure;
    let carts_waiting = is_unsure.then(|| leader.peer.why_unsure(view.state()));
    let confirmed = confirmed.unwrap_or(own);
    let pending =
        own.count.saturating_sub(confirmed.count).max(u64::from(own.stamp > confirmed.stamp));
    let mut lag = Span::ZERO;
    if pending > 0 {
        let oldest = data.read_log(view, move |log| {
            let frame = log.frame_after(origin, confirmed)?;
            frame
                .and_then(|frame| frame.facts.iter().next().map(|fact| Ok(fact?.stamp)))
                .transpose()
        });
        // If the log is gone, the oldest is only known to follow the last one confirmed.
        let known = if confirmed.count > 0 { confirmed } else { own };
        lag = data.host.clock.now() - oldest.await?.unwrap_or(known.stamp).time();
    }

    let serving = leader.admission.is_serving() && data.view().check_whole().is_ok();
    let leader = data.host.settings.name.clone();
    let (_, holders) = group.holders();
    let refused = data.host.endpoint.refused();
    Ok(ShardStatus {
        leader,
        serving,
        home,
        link,
        pending,
        lag,
        backlog,
        replicas,
        replica_count: holders.count,
        wanted_voters: holders.wanted() as u32,
        carts_waiting,
        carts,
        refused,
        clocks: data.host.clock.status(data.host.endpoint.directory()),
        follower: follower.seen(data.host.clock.now()),
    })
}

async fn replica_status(group: &Group, member: Member) -> ReplicaStatus {
    let probe = group.probe(&member.node, PROBE_TIMEOUT).await;
    let version = probe.filter(|probe| probe.id == member.id).map(|probe| probe.version);
    let state = match version {
        None => ReplicaState::Down,
        Some(_) if member.is_voter && member.is_caught_up() => ReplicaState::Voter,
        Some(_) => ReplicaState::CatchingUp,
    };
    ReplicaStatus { node: member.node, state, lag: member.lag, version }
}
