//! Blocking a source's cart requests.

use kidoku_model::{Command, Query, Refusal, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, Nothing, Paging, positive};
use crate::http::{HttpReply, Scope};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"for_seconds": 3600}))]
pub struct PutBlock {
    /// By default it lasts until it is lifted.
    for_seconds: Option<Span>,
}

/// This proxy obeys the change before it replies; the others within milliseconds.
fn change_blocks<Q, B>(call: &Call<'_, Q, B>, command: Command) -> Result<Action, Refusal> {
    let (services, options) = call.owned();
    Action::run(async move {
        services.writer.write(command, &options).await?;
        services.blocks.refresh(options.deadline).await.map(|_| HttpReply::empty())
    })
}

pub fn block(call: Call<'_, Nothing, PutBlock>) -> Result<Action, Refusal> {
    change_blocks(
        &call,
        Command::Block {
            source: call.path_param("source")?,
            lasts: positive("for_seconds", call.body.for_seconds)?,
        },
    )
}

pub fn unblock(call: Call<'_>) -> Result<Action, Refusal> {
    change_blocks(&call, Command::Unblock { source: call.path_param("source")? })
}

pub fn list(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.cursor(Scope("blocks", ""), &call.query.cursor)?;
    Ok(Action::Read(Query::Blocks { after, limit: call.query.limit.0 }))
}
