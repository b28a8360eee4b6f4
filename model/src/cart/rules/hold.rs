//! What a buyer does with held stock.

use crate::cart::rows::{Hold, Item, Request, find_request};
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::engine::Decider;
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

impl Decider<'_> {
    pub(crate) fn move_hold(&mut self, id: Uid, change: HoldMove) -> Result<RequestView, Error> {
        use Hold::*;
        let request = find_request(self.tables(), id)?;
        let hold =
            if request.is_held() && request.due <= self.now { Some(Expired) } else { request.hold };
        let (hold, due) = match (change, hold) {
            (HoldMove::Checkout, Some(Sold)) | (HoldMove::Release, Some(Released | Returned)) => {
                return Ok(self.view(id, request));
            }
            (HoldMove::Checkout, Some(Held)) => (Sold, request.due),
            (HoldMove::Release, Some(Held)) => (Released, request.due),
            (HoldMove::Release, Some(Sold)) => (Returned, request.due),
            (HoldMove::Extend(span), Some(Held)) => {
                (Held, self.now + span.unwrap_or(Item::terms(self.tables(), &request.item)?.hold))
            }
            _ => {
                return Err(self.refuse_move(
                    id,
                    Request { hold, ..request },
                    "the request does not hold stock",
                ));
            }
        };
        let request = self.save(id, Request { hold: Some(hold), due, ..request })?;
        Ok(self.view(id, request))
    }
}
