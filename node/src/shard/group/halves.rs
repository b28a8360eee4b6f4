//! What a group does before a split, and how the right half's group begins.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep, timeout_at};

use super::handle::Group;
use super::succession::Member;
use crate::raft::config::FOLLOWER_PROMISE;
use crate::raft::network::ask_to_flush;

const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
const PROBE_TIMEOUT: Duration = Duration::from_millis(200);
const PROBE_EVERY: Duration = Duration::from_millis(5);

/// Has the other replicas write their memtables out. One that is away does so when it splits.
pub async fn flush_followers(group: &Group, members: Vec<Member>) {
    let followers = members.iter().filter(|member| member.id != group.id && member.is_healthy());
    let flush = async |member: &Member| {
        ask_to_flush(&group.host.raft_callers.to(&member.node), group.born, FLUSH_TIMEOUT).await;
    };
    join_all(followers.map(flush)).await;
}

/// For the replica that was forked from the leader: stands for election as soon as a majority has
/// forked too. Should that fail, the usual timeout starts another.
pub async fn stand_at_once(group: &Group) {
    let voters: Vec<_> = group.metrics(|metrics| {
        let members = metrics.membership_config.membership();
        members.voter_ids().filter_map(|id| Some(members.get_node(&id)?.node.clone())).collect()
    });
    let began = Instant::now();
    let has_forked = async |node: &String| {
        while group.probe(node, PROBE_TIMEOUT).await.is_none() {
            sleep(PROBE_EVERY).await;
        }
    };
    let forked = FuturesUnordered::from_iter(voters.iter().map(has_forked));
    let majority = forked.take(voters.len() / 2 + 1).count();
    if timeout_at(began + FOLLOWER_PROMISE, majority).await.is_ok() && group.leader_node().is_none()
    {
        group.raft.trigger().elect(false).await.ok();
    }
}
