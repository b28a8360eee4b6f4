//! What the rules about carts are handed, and the steps that they share.

use crate::cart::rows::{CartChange, CartNote, Move, Request, Restock, Version};
use crate::cart::schedule::Schedule;
use crate::cart::view::RequestView;
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal, Shown};
use crate::shard::Context;
use crate::value::{Json, Name, Uid};

pub(crate) trait CartDecider: Context {
    /// Logs a fact under [`Context::stamp`] and applies it, so that what follows sees it.
    fn emit(&mut self, change: CartChange) -> Result<(), Damage>;

    /// Likewise, for this datacenter's replicas only.
    fn note(&mut self, note: CartNote) -> Result<(), Damage>;

    fn schedule(&mut self) -> &mut Schedule;

    /// The size of the batch's log entry so far.
    fn batch_bytes(&self) -> usize;
}

/// Writes a request that has come to a new status or hold, and returns it.
pub(crate) fn save(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
) -> Result<Request, Damage> {
    save_as(decider, id, request, Some(Move::Arrived))
}

/// Writes the next version of a request, and returns it. Without a move it makes no event.
pub(crate) fn save_as(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
    moved: Option<Move>,
) -> Result<Request, Damage> {
    let request =
        Request { home: decider.state().homes.current, stamp: decider.stamp(), ..request };
    decider.emit(CartChange::Request(id, Box::new(request.clone()), moved))?;
    Ok(request)
}

/// Of what is written next.
pub(crate) fn version(decider: &dyn CartDecider) -> Version {
    let state = decider.state();
    Version { home: state.homes.current, stamp: decider.stamp(), seen: state.position() }
}

/// Whether a call was made before under the key that `id` stands for. `asked` is what tells it from another call.
pub(crate) fn is_repeat(
    decider: &dyn CartDecider,
    id: Option<Uid>,
    asked: i64,
) -> Result<bool, Error> {
    let Some(id) = id else { return Ok(false) };
    match decider.tables().load::<Restock>(&Restock::key(id))? {
        Some(done) if done.quantity != asked => {
            let detail = "this Idempotency-Key was used for the same call with another quantity or other options";
            Err(Refusal::new(Code::IdempotencyKeyReused, detail).into())
        }
        done => Ok(done.is_some()),
    }
}

/// With the item whose stock the call changed by `asked`, if it did.
pub(crate) fn remember(
    decider: &mut dyn CartDecider,
    id: Option<Uid>,
    asked: i64,
    item: Option<&Name>,
) -> Result<(), Damage> {
    let restock = Restock { born: decider.stamp(), quantity: asked, item: item.cloned() };
    id.map_or(Ok(()), |id| decider.emit(CartChange::Restock(id, restock)))
}

pub(crate) fn request_view(decider: &dyn CartDecider, id: Uid, request: Request) -> RequestView {
    RequestView::of(id, request, &decider.state().homes)
}

/// A refusal that shows the request as it stands.
pub(crate) fn refuse_move(
    decider: &dyn CartDecider,
    id: Uid,
    request: Request,
    why: &str,
) -> Error {
    let shown = Json::of(&request_view(decider, id, request)).map(Shown::Request);
    Refusal::new(Code::InvalidTransition, why).showing(shown).into()
}
