//! Blocking a source's cart requests.

use kidoku_model::cart::CartCommand;
use kidoku_model::{Command, Name, Query, Refusal, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, Nothing, Paging, positive};
use crate::api::services::Services;
use crate::http::{HttpReply, RequestOptions, Scope};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutBlock {
    /// By default it lasts until it is lifted.
    for_seconds: Option<Span>,
    /// Also fails the source's queued requests, and releases its holds that no order has.
    cancel: Option<bool>,
}

/// A source in the query string, where it can have any name. In a path, browsers and most HTTP
/// libraries take `.` and `..` for steps between folders, even when they are percent-encoded.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamedSource {
    /// What its calls send as `Kidoku-Source`, or else their user.
    source: Name,
}

/// This proxy obeys the change before it replies; the others within milliseconds.
async fn change_blocks(
    services: &Services,
    command: Command,
    options: &RequestOptions,
) -> Result<(), Refusal> {
    services.writer.write(command, options).await?;
    services.blocks.refresh(options.deadline).await.map(drop)
}

pub fn block(call: Call<'_, Nothing, PutBlock>) -> Result<Action, Refusal> {
    put_block(call.path_param("source")?, &call)
}

pub fn block_by_query(call: Call<'_, NamedSource, PutBlock>) -> Result<Action, Refusal> {
    put_block(call.query.source.clone(), &call)
}

fn put_block<Q>(source: Name, call: &Call<'_, Q, PutBlock>) -> Result<Action, Refusal> {
    let (services, options) = call.owned();
    let block = Command::Block {
        source: source.clone(),
        lasts: positive("for_seconds", call.body.for_seconds)?,
    };
    let take_back = call
        .body
        .cancel
        .unwrap_or(false)
        .then_some(Command::Cart(CartCommand::TakeBack(source, None)));
    Action::run(async move {
        change_blocks(&services, block, &options).await?;
        let mut reply = HttpReply::empty();
        let Some(take_back) = take_back else { return Ok(reply) };
        let in_shard = |shard| services.writer.write_one(shard, take_back.clone(), &options);
        for written in services.cluster.in_every_shard(in_shard).await? {
            written.outcome.result?;
            reply.token.add(written.shard, written.position);
        }
        Ok(reply)
    })
}

pub fn unblock(call: Call<'_>) -> Result<Action, Refusal> {
    lift_block(call.path_param("source")?, &call)
}

pub fn unblock_by_query(call: Call<'_, NamedSource>) -> Result<Action, Refusal> {
    lift_block(call.query.source.clone(), &call)
}

fn lift_block<Q>(source: Name, call: &Call<'_, Q>) -> Result<Action, Refusal> {
    let (unblock, (services, options)) = (Command::Unblock { source }, call.owned());
    Action::run(async move {
        change_blocks(&services, unblock, &options).await.map(|()| HttpReply::empty())
    })
}

pub fn list(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.cursor(Scope("blocks", ""), &call.query.cursor)?;
    Ok(Action::Read(Query::Blocks { after, limit: call.query.limit.0 }))
}
