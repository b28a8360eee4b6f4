//! Cart requests: registering, listing, claiming and reporting.

use kidoku_model::cart::{CartCommand, CartQuery, Lane, NewRequest, Status, Transition, Units};
use kidoku_model::{Code, Command, Json, Name, Query, Refusal, Span, Uid, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, Limit, Nothing, Paging, positive, sized};
use crate::cart::Claimer;
use crate::http::{Access, HttpReply, Scope};
use crate::render;

const TIMEOUT: Span = Span::seconds(10);
const LEASE: Span = Span::seconds(30);

pub(super) fn request_id<Q, B>(call: &Call<'_, Q, B>) -> Result<Uid, Refusal> {
    call.path_param("id")
        .map_err(|_| Refusal::new(Code::RequestNotFound, "there is no request with that id"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "NewRequest")]
pub struct PostRequest {
    /// Who is buying.
    user: User,
    /// What they ask for.
    item: Name,
    /// At least one, which is the default.
    quantity: Option<Units>,
    /// How long it may wait in the queue; 10 by default.
    timeout_seconds: Option<Span>,
    /// Your own data, which is kept with the request and shown to its worker.
    meta: Option<Json>,
}

pub fn register(call: Call<'_, Nothing, PostRequest>) -> Result<Action, Refusal> {
    let (PostRequest { user, item, quantity, timeout_seconds, meta }, options) =
        (call.body, call.options);
    let id = match &options.key {
        Some(key) => NewRequest::id(&user, &item, key.as_bytes()),
        // Not UTF-8, so no caller's key can be the same.
        None => NewRequest::id(&user, &item, &(fastrand::u128(..) | 0xff).to_le_bytes()),
    };
    let new = NewRequest {
        id,
        quantity: positive("quantity", quantity.map(|units| units.0))?.unwrap_or(1),
        timeout: positive("timeout_seconds", timeout_seconds)?.unwrap_or(TIMEOUT),
        meta: sized("meta", meta)?,
        blocked_for: call.services.blocks.blocked_for(options.source.as_ref().unwrap_or(&user)),
        source: options.source.clone().filter(|source| *source != *user),
        seed: fastrand::u64(..),
        user,
        item,
    };
    // With a key it may repeat a request from before the block, which only the shard knows.
    if let Some(wait) = new.blocked_for.filter(|_| options.key.is_none()) {
        return Ok(Action::Refuse(
            Command::Cart(CartCommand::Register(new)),
            NewRequest::blocked(wait),
        ));
    }
    Ok(Action::Write(Command::Cart(CartCommand::Register(new))))
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Read(Query::Cart(CartQuery::Request(request_id(&call)?))))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequestsOptions {
    #[serde(default)]
    limit: Limit,
    /// The `next` of the previous page.
    cursor: Option<String>,
    /// Only the requests for this item.
    item: Option<Name>,
    /// Without `item`, one of `is_queuing`, `is_requested` and `in_doubt`.
    status: Option<Status>,
}

pub fn list(call: Call<'_, RequestsOptions>) -> Result<Action, Refusal> {
    let RequestsOptions { limit, cursor, item, status } = &call.query;
    if item.is_none()
        && !status.is_some_and(|status| status.is_pending() || status == Status::InDoubt)
    {
        return Err(Refusal::invalid(
            "give `item`, or a `status` of in_doubt, is_queuing or is_requested",
        ));
    }
    let after = call.cursor(Scope("requests", item.as_deref().unwrap_or_default()), cursor)?;
    Ok(Action::Read(Query::Cart(CartQuery::Requests {
        item: item.clone(),
        status: *status,
        after,
        limit: limit.0,
    })))
}

pub fn of_user(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let user: User = call.path_param("user")?;
    let after = call.cursor(Scope("user requests", &user), &call.query.cursor)?;
    Ok(Action::Read(Query::Cart(CartQuery::UserRequests {
        user,
        after,
        limit: call.query.limit.0,
    })))
}

pub fn cancel(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Write(Command::Cart(CartCommand::Cancel(request_id(&call)?))))
}

pub fn cart(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let user: User = call.path_param("user")?;
    let after = call.cursor(Scope("cart", &user), &call.query.cursor)?;
    Ok(Action::Read(Query::Cart(CartQuery::Cart { user, after, limit: call.query.limit.0 })))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewClaim {
    /// By default both, turn by turn.
    lane: Option<Lane>,
    /// One by default.
    limit: Option<Limit>,
    /// After this long without a report, a request is in doubt; 30 by default.
    lease_seconds: Option<Span>,
}

pub fn claim(call: Call<'_, Nothing, NewClaim>) -> Result<Action, Refusal> {
    let ((services, options), NewClaim { lane, limit, lease_seconds }) = (call.owned(), call.body);
    let lease = positive("lease_seconds", lease_seconds)?.unwrap_or(LEASE);
    Action::run(async move {
        // Work that is claimed for a worker who has gone would end up in doubt.
        let (stop, socket) = (services.stopping.child_token(), options.socket.clone());
        let mut claimer = Claimer::new(&services.cluster, &services.writer, &stop, lane, lease);
        let has_waited = options.wait_until.is_some();
        let claim = services.claims.answer(&mut claimer, limit.map_or(1, |limit| limit.0), options);
        let requests = socket.cancel_on_hang_up(&stop, claim).await?;
        Ok(HttpReply {
            token: claimer.token,
            has_waited,
            ..HttpReply::ok(&render::Claims { requests: &requests })
        })
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTransition {
    /// The status to move to.
    to: Status,
    /// What the claim, or the move to `is_requested`, returned.
    claim: Option<String>,
    /// What came of the work: any JSON, of up to 64 KiB.
    result: Option<Json>,
    /// Why it failed, as a short name.
    reason: Option<Name>,
    /// With `is_requested`; 30 by default.
    lease_seconds: Option<Span>,
}

pub fn transition(call: Call<'_, Nothing, NewTransition>) -> Result<Action, Refusal> {
    let (id, options) = (request_id(&call)?, call.options);
    let NewTransition { to, claim, result, reason, lease_seconds } = call.body;
    let transition = Transition {
        to,
        claim,
        result: sized("result", result)?,
        reason,
        lease: positive("lease_seconds", lease_seconds)?.unwrap_or(LEASE),
        key: options.key.clone(),
        seed: fastrand::u64(..),
        is_admin: options.access == Access::Admin,
    };
    Ok(Action::Write(Command::Cart(CartCommand::Transition(id, transition))))
}
