//! What the rules about carts are handed, and the steps that they share.

use crate::cart::rows::{CartChange, Request};
use crate::cart::schedule::Schedule;
use crate::cart::view::RequestView;
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::shard::Context;
use crate::value::{Json, Uid};

pub(crate) trait CartDecider: Context {
    /// Logs a fact under [`Context::stamp`] and applies it, so that what follows sees it.
    fn emit(&mut self, change: CartChange) -> Result<(), Damage>;

    fn schedule(&mut self) -> &mut Schedule;

    /// The size of the batch's log entry so far.
    fn batch_bytes(&self) -> usize;
}

/// Writes the next version of a request, and returns it.
pub(crate) fn save(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
) -> Result<Request, Damage> {
    let request =
        Request { home: decider.state().homes.current, stamp: decider.stamp(), ..request };
    decider.emit(CartChange::Request(id, Box::new(request.clone())))?;
    Ok(request)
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
    let request = Json::of(&request_view(decider, id, request));
    Refusal { request, ..Refusal::new(Code::InvalidTransition, why) }.into()
}
