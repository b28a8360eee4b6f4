//! Moves that a caller makes by id. Each is conditional, and repeating one changes nothing.

use super::claim::hand_out;
use super::decider::{CartDecider, refuse_move, request_view, save};
use super::register::not_open;
use super::timers::expire;
use crate::cart::rows::{Executor, Item, Request, Status, find_request};
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::error::{Error, Refusal};
use crate::value::{Json, Name, Span, Uid};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Transition {
    pub to: Status,
    pub claim: Option<String>,
    pub result: Option<Json>,
    pub reason: Option<Name>,
    /// These three are for `is_requested`, as in a [`Claim`](super::Claim).
    pub lease: Span,
    pub key: Option<Name>,
    pub seed: u64,
    /// An admin may settle a request in doubt without its claim.
    pub is_admin: bool,
}

pub(crate) fn transition(
    decider: &mut dyn CartDecider,
    id: Uid,
    transition: &Transition,
) -> Result<RequestView, Error> {
    use Status::*;
    let request = find_request(decider.tables(), id)?;
    let (from, to) = (request.shown(&decider.state().homes), transition.to);
    let ticket = request.ticket.as_ref();
    let has_claim = ticket.is_some_and(|ticket| transition.claim == Some(ticket.text()));
    let overrules = transition.is_admin && transition.claim.is_none();
    let moved = match (from, to) {
        (TimedOut, TimedOut) => request,
        (IsQueuing, TimedOut) => expire(decider, id, request)?,
        _ if request.executor == Executor::Stock => {
            return Err(refuse_move(
                decider,
                id,
                request,
                "Kidoku runs this request itself; a caller can only time it out while it is queuing",
            ));
        }
        (IsQueuing, IsRequested) => return start(decider, id, request, transition),
        (_, IsRequested)
            if ticket
                .is_some_and(|ticket| ticket.key.is_some() && ticket.key == transition.key) =>
        {
            return Ok(RequestView::claimed(id, request, &decider.state().homes));
        }
        (Succeeded | Failed | InDoubt, _) if from == to && (has_claim || overrules) => request,
        (IsRequested | InDoubt, Succeeded | Failed | InDoubt)
            if has_claim || (overrules && from == InDoubt) =>
        {
            let (reason, result) = (transition.reason.clone(), transition.result.clone());
            let finished_at = (to != InDoubt).then_some(decider.now());
            save(decider, id, Request { status: to, finished_at, reason, result, ..request })?
        }
        (IsRequested | InDoubt, Succeeded | Failed | InDoubt) => {
            return Err(refuse_move(
                decider,
                id,
                request,
                "`claim` is not the one that this request was handed out with",
            ));
        }
        _ => {
            return Err(refuse_move(
                decider,
                id,
                request,
                "the request cannot go there from its current `status`",
            ));
        }
    };
    Ok(request_view(decider, id, moved))
}

fn start(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
    transition: &Transition,
) -> Result<RequestView, Error> {
    let now = decider.now();
    let settings = Item::settings(decider.tables(), &request.item)?;
    if now < settings.starts_at {
        return Err(not_open(&request.item, &settings, now).into());
    }
    if request.due_under(&settings) <= now {
        return Err(refuse_move(decider, id, request, "the request's deadline has passed"));
    }
    let rate = settings.rate;
    if decider.schedule().pace(&request.item, rate, now).is_err() {
        let wait = decider.schedule().wait_for_start(&request.item, rate, now);
        return Err(Refusal::throttled("the item's `rate` allows no start just now", wait).into());
    }
    Ok(hand_out(decider, id, request, transition.lease, transition.key.as_ref(), transition.seed)?)
}
