//! What a buyer does with held stock, or with a request that is still queued.

use super::decider::{CartDecider, refuse_move, request_view, save, save_as};
use super::register::check_supply;
use crate::cart::rows::{Hold, Item, Move, Request, Status, Totals, find_request};
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::value::{Name, Span, Uid};

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub enum HoldMove {
    Checkout,
    Release,
    /// For this long from now; by default, the item's hold.
    Extend(Option<Span>),
    /// To this quantity.
    Change(u64),
}

/// A hold whose time is up is shown as expired, though the timer has yet to write that.
pub(crate) fn as_of_now(decider: &dyn CartDecider, request: Request) -> Request {
    let is_over = request.is_held() && request.pin().is_none() && request.due <= decider.now();
    if is_over { Request { hold: Some(Hold::Expired), ..request } } else { request }
}

pub(crate) fn move_hold(
    decider: &mut dyn CartDecider,
    id: Uid,
    change: HoldMove,
) -> Result<RequestView, Error> {
    use Hold::*;
    let request = as_of_now(decider, find_request(decider.tables(), id)?);
    let why_not = match (change, request.hold) {
        (HoldMove::Checkout, Some(Sold)) | (HoldMove::Release, Some(Released)) => None,
        (HoldMove::Release, Some(Sold | Returned)) => {
            Some("the request was sold; only a return undoes a sale")
        }
        (_, Some(Held)) if request.pin().is_some() => {
            Some("the request is in an order; confirm or cancel that")
        }
        (_, Some(Held)) => None,
        _ => Some("the request does not hold stock"),
    };
    if let Some(why) = why_not {
        return Err(refuse_move(decider, id, request, why));
    }
    let request = match change {
        _ if !request.is_held() => request,
        HoldMove::Checkout => end_hold(decider, id, request, Sold)?,
        HoldMove::Release => end_hold(decider, id, request, Released)?,
        HoldMove::Extend(span) => {
            let due = decider.now()
                + span.unwrap_or(Item::settings(decider.tables(), &request.item)?.hold);
            save_as(decider, id, Request { due, ..request }, None)?
        }
        HoldMove::Change(quantity) => change_quantity(decider, id, request, quantity)?,
    };
    Ok(request_view(decider, id, request))
}

/// Sells or releases a held request.
pub(crate) fn end_hold(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
    hold: Hold,
) -> Result<Request, Damage> {
    let ended_at = Some(decider.now());
    save(
        decider,
        id,
        Request { hold: Some(hold), ..request }.with_details(|it| it.ended_at = ended_at),
    )
}

fn change_quantity(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
    quantity: u64,
) -> Result<Request, Error> {
    let (item, was) = (&request.item, request.quantity);
    if quantity == was {
        return Ok(request);
    }
    if quantity > was {
        let settings = Item::settings(decider.tables(), item)?;
        check_supply(decider, &request, quantity - was, &settings)?
            .map_err(|lack| lack.refusal(item))?;
        if Totals::load(decider.tables(), item)?.queued(&decider.state().homes) > 0 {
            let detail = format!("others are queuing for {item:?}, and come first");
            return Err(Refusal::new(Code::OutOfStock, detail).into());
        }
    }
    let changed = Request { quantity, ..request }
        .with_details(|it| it.first_quantity = it.first_quantity.or(Some(was)));
    Ok(save_as(decider, id, changed, Some(Move::Changed))?)
}

const CANCELLED: &str = "cancelled";

pub(crate) fn cancel(decider: &mut dyn CartDecider, id: Uid) -> Result<RequestView, Error> {
    let request = find_request(decider.tables(), id)?;
    let request = match request.shown(&decider.state().homes) {
        Status::IsQueuing => fail_queued(decider, id, request, CANCELLED)?,
        Status::Failed if request.reason.as_deref() == Some(CANCELLED) => request,
        _ => {
            return Err(refuse_move(
                decider,
                id,
                request,
                "only a queued request can be cancelled",
            ));
        }
    };
    Ok(request_view(decider, id, request))
}

pub(crate) fn fail_queued(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
    reason: &str,
) -> Result<Request, Damage> {
    let (reason, finished_at) = (Some(Name::unchecked(reason)), Some(decider.now()));
    save(decider, id, Request { status: Status::Failed, reason, finished_at, ..request })
}
