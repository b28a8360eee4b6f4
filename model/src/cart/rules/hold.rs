//! What a buyer does with held stock.

use super::decider::{CartDecider, refuse_move, request_view, save};
use crate::cart::rows::{Hold, Item, Request, find_request};
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::error::Error;
use crate::value::{Span, Uid};

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub enum HoldMove {
    Checkout,
    /// Of a hold, or of a sale, which returns it.
    Release,
    /// For this long from now; by default, the item's hold.
    Extend(Option<Span>),
}

pub(crate) fn move_hold(
    decider: &mut dyn CartDecider,
    id: Uid,
    change: HoldMove,
) -> Result<RequestView, Error> {
    use Hold::*;
    let request = find_request(decider.tables(), id)?;
    let hold = if request.is_held() && request.due <= decider.now() {
        Some(Expired)
    } else {
        request.hold
    };
    let (hold, due) = match (change, hold) {
        (HoldMove::Checkout, Some(Sold)) | (HoldMove::Release, Some(Released | Returned)) => {
            return Ok(request_view(decider, id, request));
        }
        (HoldMove::Checkout, Some(Held)) => (Sold, request.due),
        (HoldMove::Release, Some(Held)) => (Released, request.due),
        (HoldMove::Release, Some(Sold)) => (Returned, request.due),
        (HoldMove::Extend(span), Some(Held)) => (
            Held,
            decider.now() + span.unwrap_or(Item::settings(decider.tables(), &request.item)?.hold),
        ),
        _ => {
            return Err(refuse_move(
                decider,
                id,
                Request { hold, ..request },
                "the request does not hold stock",
            ));
        }
    };
    let request = save(decider, id, Request { hold: Some(hold), due, ..request })?;
    Ok(request_view(decider, id, request))
}
