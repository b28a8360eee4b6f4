//! Which rule serves each command and query about items, requests and carts.

use super::chore::begin_chore;
use super::command::{Command, Step};
use super::decider::Decider;
use super::note::Chore;
use super::reply::Reply;
use crate::cart;
use crate::cart::{CartCommand, CartQuery, Registration};
use crate::error::{Code, Error, Refusal};
use crate::shard::{Role, ShardState};
use crate::tables::Tables;
use crate::value::Timestamp;

pub(crate) fn decide_cart(decider: &mut Decider<'_>, command: &CartCommand) -> Result<Step, Error> {
    if decider.role() != Role::Decides {
        let detail = "this datacenter is not deciding carts";
        return Err(Refusal::new(Code::HomeUnreachable, detail).into());
    }
    Ok(Step::Done(match command {
        CartCommand::PutItem(item, patch) => {
            let (view, changes_order) = cart::put_item(decider, item, patch)?;
            if changes_order {
                begin_chore(decider, Chore::Reorder(item.clone(), Vec::new()))?;
            }
            Reply::Item(view)
        }
        CartCommand::Restock { item, quantity, key } => {
            Reply::Item(cart::restock(decider, item, *quantity, key.as_ref())?)
        }
        CartCommand::Register(new) => match cart::register(decider, new)? {
            Registration::New(request) => Reply::Registered(request),
            Registration::Repeated(request) => Reply::Request(request),
        },
        CartCommand::Claim(claim) => Reply::Claimed(cart::claim(decider, claim)?),
        CartCommand::Transition(id, transition) => {
            Reply::Request(cart::transition(decider, *id, transition)?)
        }
        CartCommand::Hold(id, change) => Reply::Request(cart::move_hold(decider, *id, *change)?),
        CartCommand::Sale(id, change, key) => {
            Reply::Request(cart::move_sale(decider, *id, *change, key.as_ref())?)
        }
        CartCommand::Cancel(id) => Reply::Request(cart::cancel(decider, *id)?),
        CartCommand::DeleteItem(item) => cart::delete_item(decider, item).map(|()| Reply::Done)?,
        CartCommand::TakeBack(source, last_key) => {
            match cart::take_back_from(decider, source, last_key.as_deref())? {
                None => Reply::Done,
                next => {
                    return Ok(Step::Then(Command::Cart(CartCommand::TakeBack(
                        source.clone(),
                        next,
                    ))));
                }
            }
        }
        CartCommand::Order(order, step) => {
            Reply::Order(cart::step_order(decider, order, step)?.map(Box::new))
        }
        CartCommand::Line(id, step) => Reply::Line(cart::step_line(decider, *id, step)?),
        CartCommand::TakeOrderTasks(limit) => Reply::OrderTasks(cart::take_tasks(decider, *limit)),
        CartCommand::EndOrderTask(task, again) => {
            cart::end_task(decider, task, *again).map(|()| Reply::Done)?
        }
    }))
}

pub(crate) fn answer_cart(
    tables: &dyn Tables,
    state: &ShardState,
    query: &CartQuery,
    now: Timestamp,
) -> Result<Reply, Error> {
    Ok(match query {
        CartQuery::Item(item) => Reply::Item(cart::item(tables, item)?),
        CartQuery::Items { lane, after, limit } => {
            Reply::Items(cart::items(tables, *lane, after.as_ref(), *limit)?)
        }
        CartQuery::Request(id) => Reply::Request(cart::request(tables, *id, now)?),
        CartQuery::Requests { item, status, after, limit } => {
            Reply::Requests(cart::requests(tables, item.as_ref(), *status, *after, *limit)?)
        }
        CartQuery::UserRequests { user, after, limit } => {
            Reply::Requests(cart::user_requests(tables, user, *after, *limit, now)?)
        }
        CartQuery::Order(order) => {
            Reply::Order(Some(Box::new(cart::find_order(tables, &state.homes, order)?)))
        }
        CartQuery::Cart { user, after, limit } => {
            Reply::Cart(cart::lines(tables, user, *after, *limit)?)
        }
    })
}
