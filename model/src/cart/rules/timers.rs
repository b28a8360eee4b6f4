//! What the home does by itself: ending waits, leases and holds, and serving throttled stock.

use super::decider::{CartDecider, save};
use super::register::{allocate, set_rush, try_start};
use crate::cart::rows::{Hold, Item, ItemSettings, Request, Status, load_request};
use crate::cart::schedule::Track;
use crate::damage::Damage;
use crate::value::Uid;

/// When the doors open on a long queue, this many are served in each batch, beside other calls.
const STARTS_PER_TICK: usize = 128;

pub(crate) fn run_timers(decider: &mut dyn CartDecider) -> Result<(), Damage> {
    let now = decider.now();
    for _ in 0..decider.policy().step {
        let Some(id) = decider.schedule().pop_deadline(now) else { break };
        reach_deadline(decider, id)?;
    }
    for _ in 0..decider.policy().step {
        let Some(item) = decider.schedule().parked.timers.pop(now) else { break };
        let start = Item::settings(decider.tables(), &item)?.starts_at;
        if let Some(id) = decider.schedule().parked.pop(&item, start, now) {
            reach_deadline(decider, id)?;
        }
    }
    for _ in 0..STARTS_PER_TICK {
        let Some((id, request, settings)) = next_to_start(decider, Track::Stock)? else { break };
        let request = allocate(decider, request, &settings)?;
        save(decider, id, request)?;
    }
    while let Some(item) = decider.schedule().rushes.pop(now) {
        set_rush(decider, &item, false)?;
    }
    Ok(())
}

/// A wait that began before its item opens has longer to run.
fn reach_deadline(decider: &mut dyn CartDecider, id: Uid) -> Result<(), Damage> {
    let Some(request) = load_request(decider.tables(), id)? else { return Ok(()) };
    if request.status == Status::IsQueuing {
        let due = request.due_under(&Item::settings(decider.tables(), &request.item)?);
        if due > decider.now() {
            decider.schedule().parked.insert(id, &request, due);
            return Ok(());
        }
    }
    expire(decider, id, request).map(drop)
}

/// Ends whichever of its wait, lease and hold a request is in.
pub(crate) fn expire(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
) -> Result<Request, Damage> {
    let expired = match request.shown(&decider.state().homes) {
        Status::IsQueuing => {
            Request { status: Status::TimedOut, finished_at: Some(decider.now()), ..request }
        }
        Status::IsRequested => Request { status: Status::InDoubt, ..request },
        _ if request.is_held() => Request { hold: Some(Hold::Expired), ..request },
        _ => return Ok(request),
    };
    save(decider, id, expired)
}

/// The next request that may start on a track, counted against its item's rate. The caller
/// must start it.
pub(crate) fn next_to_start(
    decider: &mut dyn CartDecider,
    track: Track,
) -> Result<Option<(Uid, Request, ItemSettings)>, Damage> {
    let now = decider.now();
    while let Some((item, place @ (_, id))) = decider.schedule().next_turn(track, now) {
        let homes = decider.state().homes;
        let request = load_request(decider.tables(), id)?;
        let Some(request) = request.filter(|request| request.shown(&homes) == Status::IsQueuing)
        else {
            decider.schedule().leave_line(track, &item, place);
            continue;
        };
        let settings = Item::settings(decider.tables(), &item)?;
        if request.due_under(&settings) <= now {
            expire(decider, id, request)?;
            continue;
        }
        match try_start(decider, &request, &settings, true)? {
            Ok(()) => return Ok(Some((id, request, settings))),
            Err(later) => decider.schedule().postpone(track, &item, later),
        }
    }
    Ok(None)
}
