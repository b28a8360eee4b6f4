//! What becomes of sold units: they ship, and they come back.

use xxhash_rust::xxh3::xxh3_64;

use super::decider::{CartDecider, is_repeat, refuse_move, remember, request_view, save_as};
use super::supply::add_stock;
use crate::cart::rows::{Hold, Item, Move, Request, find_request};
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode, ToBytes};
use crate::error::Error;
use crate::value::{Name, Uid};

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct SaleMove {
    pub way: Way,
    /// By default, all that is left.
    pub quantity: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Way {
    Ship,
    /// Units that have not shipped come back first, unless these `had_shipped`. Those that are not
    /// `restocked` leave the item's stock.
    Return {
        restocked: bool,
        had_shipped: bool,
    },
}

pub(crate) fn move_sale(
    decider: &mut dyn CartDecider,
    id: Uid,
    change: SaleMove,
    key: Option<&Name>,
) -> Result<RequestView, Error> {
    let request = find_request(decider.tables(), id)?;
    let verb: &[u8] = if change.way == Way::Ship { b"ship" } else { b"return" };
    let call = key.map(|key| Uid::derive(id.slot(), &[verb, &id.0.to_be_bytes(), key.as_bytes()]));
    let asked = xxh3_64(&change.to_bytes()) as i64;
    if is_repeat(decider, call, asked)? {
        return Ok(request_view(decider, id, request));
    }
    let out = request.out();
    let unshipped = request.taken().saturating_sub(out);
    let left = match change.way {
        Way::Ship => unshipped,
        Way::Return { had_shipped: true, .. } => out,
        Way::Return { .. } => request.taken(),
    };
    let units = change.quantity.unwrap_or(left);
    let is_sold = request.hold == Some(Hold::Sold)
        || (request.hold == Some(Hold::Returned) && change.way != Way::Ship);
    let why_not = match change.way {
        _ if !is_sold => Some("the request is not sold".to_owned()),
        // Without a `quantity` this would pass for a repeat, and take nothing back.
        Way::Return { had_shipped: true, .. } if request.details().shipped == 0 => {
            Some("`shipped` is true, but no unit of this request has shipped".to_owned())
        }
        _ => (units > left)
            .then(|| format!("`quantity` is {units}, but only {left} are left for that")),
    };
    if let Some(why) = why_not {
        return Err(refuse_move(decider, id, request, &why));
    }
    if units == 0 {
        remember(decider, call, asked, None)?;
        return Ok(request_view(decider, id, request));
    }
    let request = match change.way {
        Way::Ship => save_as(
            decider,
            id,
            request.with_details(|it| it.shipped += units),
            Some(Move::Shipped(units)),
        )?,
        Way::Return { restocked, had_shipped } => {
            let hold = Some(if units == request.taken() { Hold::Returned } else { Hold::Sold });
            let request = Request { hold, ..request }.with_details(|it| {
                it.returned += units;
                it.returned_shipped +=
                    if had_shipped { units } else { units.saturating_sub(unshipped) };
            });
            let request = save_as(decider, id, request, Some(Move::Returned(units)))?;
            if let Some(item) = Item::load(decider.tables(), &request.item)?.filter(|_| !restocked)
            {
                // Named by how far the returns have come, so that both homes name the same one alike.
                let so_far = request.details().returned.to_be_bytes();
                let loss = Uid::derive(id.slot(), &[b"written off", &id.0.to_be_bytes(), &so_far]);
                let lost = units.min(item.settings.stock) as i64;
                add_stock(decider, &request.item, item, -lost, Some(loss))?;
            }
            request
        }
    };
    remember(decider, call, asked, None)?;
    Ok(request_view(decider, id, request))
}
