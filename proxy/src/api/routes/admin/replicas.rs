//! Setting the number of replicas, and moving one to another node.

use kidoku_model::Refusal;
use kidoku_model::placement::{ReplicaCount, Step};
use kidoku_model::protocol::{self, Admin, Answer};
use schemars::JsonSchema;
use serde::Deserialize;

use super::status::local_status;
use crate::api::action::Action;
use crate::api::input::{Call, Nothing};
use crate::http::HttpReply;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutReplicas {
    /// 1 or 3.
    count: u64,
}

/// Once any shard has recorded the count, the nodes carry it to the others and act on it.
pub fn set_count(call: Call<'_, Nothing, PutReplicas>) -> Result<Action, Refusal> {
    let ((services, options), count) = (call.owned(), call.body.count);
    let Ok(count @ (1 | 3)) = u8::try_from(count) else {
        return Err(Refusal::invalid("`count` must be 1 or 3"));
    };
    let local = services.cluster.datacenters.local;
    let nodes = services.cluster.nodes.names(local).len();
    if nodes < count.into() {
        return Err(Refusal::invalid(format!(
            "{count} replicas need {count} nodes, and this proxy's cluster file lists {nodes} in {}",
            services.cluster.datacenters.name(local)
        )));
    }
    Action::run(async move {
        let cluster = &services.cluster;
        let shards = cluster.admin_all(Admin::Status, options.deadline).await?;
        let known = shards.into_iter().filter_map(|answer| match answer {
            Answer::Status(status) => status.replica_count,
            _ => None,
        });
        let count = ReplicaCount::after(known.max(), count);
        cluster.admin_all(Admin::Replicas(count), options.deadline).await?;
        local_status(cluster).await
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ReplicaMove")]
pub struct Move {
    /// The shard's number.
    shard: u16,
    /// The node that gives the replica up.
    from: String,
    /// The node that takes it, in the same datacenter.
    to: String,
}

pub fn move_replica(call: Call<'_, Nothing, Move>) -> Result<Action, Refusal> {
    let ((services, options), Move { shard, from, to }) = (call.owned(), call.body);
    let Some(shard) = services.cluster.ids().find(|id| id.number() == shard) else {
        let shards = services.cluster.ids().len();
        return Err(Refusal::invalid(format!("`shard` must be below {shards}")));
    };
    if !services.cluster.nodes.names(services.cluster.datacenters.local).contains(&to) {
        return Err(Refusal::invalid(
            "`to` is not a node of this datacenter in this proxy's cluster file",
        ));
    }
    let call = protocol::Call::Admin(Admin::Place(Step::Move { from, to }));
    Action::run(async move {
        services
            .cluster
            .call(shard, &call, true, options.deadline)
            .await
            .map(|_| HttpReply::empty())
    })
}
