//! What an order asks of one of its lines. No step is ever refused: each says how the line now stands.

use crate::cart::rows::{CartNote, Hold, OrderRow, OrderTask, Pin, Request, load_request};
use crate::cart::rules::{CartDecider, as_of_now, end_hold, save_as};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::value::{Name, Origin, Position, Span, Stamp, Uid, User};

/// A line whose order was cancelled or expired is held at least this much longer.
const GRACE: Span = Span::seconds(60);

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum LineStep {
    /// If it is held and free; with a user, only if it is theirs.
    Pin(Pin, Option<User>),
    /// If it is held, and free or pinned to any attempt of this order. Unless the order is known to be
    /// incomplete, with the datacenter that wrote its row, and a position that holds every pin it counted on.
    Sell(Pin, Option<(Origin, Position)>),
    /// If it is pinned to this attempt. With `true`, it is then held for at least a minute.
    Free(Pin, bool),
    Look,
}

impl LineStep {
    /// What a confirmed order asks of its lines.
    pub(crate) fn sell(order: &Name, row: &OrderRow) -> Self {
        let pins_at = row.lines_at.iter().fold(Position::default(), |all, (_, at)| all.join(*at));
        Self::Sell(row.pin(order), row.unsold.is_empty().then_some((row.home.datacenter, pins_at)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct LineFound {
    pub(crate) state: LineState,
    /// Its item, if the step changed the line.
    pub changed: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) enum LineState {
    /// With the stamp of this version of the line.
    Pinned(Pin, Stamp),
    /// Under an order, whether or not it was returned since.
    Sold(Pin),
    /// Missing, another user's, not held, or in no order.
    Other,
}

pub(crate) fn step_line(
    decider: &mut dyn CartDecider,
    id: Uid,
    step: &LineStep,
) -> Result<LineFound, Damage> {
    let is_theirs = |request: &Request| match step {
        // All who are erased have the same name.
        LineStep::Pin(_, Some(user)) => *user == request.user && !user.is_empty(),
        _ => true,
    };
    let Some(request) = load_request(decider.tables(), id)?.filter(is_theirs) else {
        return Ok(LineFound { state: LineState::Other, changed: None });
    };
    let (request, now) = (as_of_now(decider, request), decider.now());
    let (was, pinned) = (request.stamp, request.pin().cloned());
    let under =
        |request: Request, pin: Option<&Pin>| request.with_details(|it| it.order = pin.cloned());
    let request = match step {
        _ if !request.is_held() => request,
        LineStep::Pin(pin, _) if pinned.is_none() => {
            save_as(decider, id, under(request, Some(pin)), None)?
        }
        LineStep::Sell(pin, basis)
            if pinned.as_ref().is_none_or(|held| held.order == pin.order) =>
        {
            // Only a forced failover takes a confirmed order's pin, and the order may be gone as well.
            // Nor is a pin proof: a slow driver may bring word of a confirmation that the other
            // datacenter took with it, or pin the line again after a check has freed it.
            let here = decider.state().homes.current.datacenter;
            let is_as_counted = basis.is_some_and(|(by, pins_at)| by == here && pins_at.holds(was));
            if !is_as_counted || !pinned.is_some_and(|held| held.is_of(pin)) {
                decider.note(CartNote::Check(OrderTask::of(&pin.order, Some(id))))?;
            }
            end_hold(decider, id, under(request, Some(pin)), Hold::Sold)?
        }
        LineStep::Free(pin, has_grace) if pinned.is_some_and(|held| held.is_of(pin)) => {
            let due = if *has_grace { request.due.max(now + GRACE) } else { request.due };
            save_as(decider, id, Request { due, ..under(request, None) }, None)?
        }
        _ => request,
    };
    let state = match request.details().order.clone() {
        Some(pin) if request.is_held() => LineState::Pinned(pin, request.stamp),
        Some(pin) if !request.can_be_forgotten() => LineState::Sold(pin),
        _ => LineState::Other,
    };
    Ok(LineFound { state, changed: (request.stamp != was).then_some(request.item) })
}
