//! Which rule serves each command and query about items, requests and carts.

use super::decider::Decider;
use super::reply::Reply;
use crate::cart;
use crate::cart::{CartCommand, CartQuery, Registration};
use crate::error::{Code, Error, Refusal};
use crate::shard::Role;
use crate::tables::Tables;

pub(crate) fn decide_cart(
    decider: &mut Decider<'_>,
    command: &CartCommand,
) -> Result<Reply, Error> {
    if decider.role() != Role::Decides {
        let detail = "this datacenter is not deciding carts";
        return Err(Refusal::new(Code::HomeUnreachable, detail).into());
    }
    Ok(match command {
        CartCommand::PutItem(item, patch) => Reply::Item(cart::put_item(decider, item, patch)?),
        CartCommand::Restock { item, quantity, key } => {
            Reply::Item(cart::restock(decider, item, *quantity, key.as_ref())?)
        }
        CartCommand::Order(order) => match cart::order(decider, order)? {
            Registration::New(request) => Reply::Ordered(request),
            Registration::Repeated(request) => Reply::Request(request),
        },
        CartCommand::Claim(claim) => Reply::Claimed(cart::claim(decider, claim)?),
        CartCommand::Transition(id, transition) => {
            Reply::Request(cart::transition(decider, *id, transition)?)
        }
        CartCommand::Hold(id, change) => Reply::Request(cart::move_hold(decider, *id, *change)?),
    })
}

pub(crate) fn answer_cart(tables: &dyn Tables, query: &CartQuery) -> Result<Reply, Error> {
    Ok(match query {
        CartQuery::Item(item) => Reply::Item(cart::item(tables, item)?),
        CartQuery::Items { lane, after, limit } => {
            Reply::Items(cart::items(tables, *lane, after.as_ref(), *limit)?)
        }
        CartQuery::Request(id) => Reply::Request(cart::request(tables, *id)?),
        CartQuery::Requests { item, status, after, limit } => {
            Reply::Requests(cart::requests(tables, item.as_ref(), *status, *after, *limit)?)
        }
        CartQuery::Cart { user, after, limit } => {
            Reply::Cart(cart::lines(tables, user, *after, *limit)?)
        }
    })
}
