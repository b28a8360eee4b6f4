//! Moving a shard's replica to another node.

use kidoku_model::protocol::{self, Admin};
use kidoku_model::{Refusal, ShardId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, Nothing};
use crate::http::HttpReply;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"shard": 0, "from": "tokyo-node0", "to": "tokyo-node3"}))]
pub struct Move {
    shard: u16,
    from: String,
    to: String,
}

pub fn move_replica(call: Call<'_, Nothing, Move>) -> Result<Action, Refusal> {
    let ((services, options), Move { shard, from, to }) = (call.owned(), call.body);
    let shards = services.cluster.shard_count();
    if usize::from(shard) >= shards {
        return Err(Refusal::invalid(format!("`shard` must be below {shards}")));
    }
    if !services.cluster.nodes.names(services.cluster.datacenters.local).contains(&to) {
        return Err(Refusal::invalid(
            "`to` is not a node of this datacenter in this proxy's cluster file",
        ));
    }
    let call = protocol::Call::Admin(Admin::Move { from, to });
    Action::run(async move {
        services
            .cluster
            .call(ShardId(shard), &call, true, options.deadline)
            .await
            .map(|_| HttpReply::empty())
    })
}
