//! What the home does by itself: ending waits, leases and holds, and serving throttled stock.

use super::decider::{CartDecider, save};
use super::owner::{ERASED, take_back};
use super::register::{allocate, set_rush, try_start};
use crate::cart::rows::{Hold, Item, ItemSettings, Request, Status, load_request};
use crate::cart::schedule::Track;
use crate::damage::Damage;
use crate::value::Uid;

/// When the doors open on a long queue, this many are served in each batch, beside other calls.
const STARTS_PER_TICK: usize = 128;
/// How many ended waits a tick or a claim clears from the heads of lines. A drop's all end at one moment.
pub(super) const MOST_PASSED: usize = 128;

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
    let mut may_pass = MOST_PASSED;
    for _ in 0..STARTS_PER_TICK {
        let next = next_to_start(decider, Track::Stock, &mut may_pass)?;
        let Some((id, request, settings)) = next else { break };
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
    if request.is_abandoned() {
        return take_back(decider, id, request, ERASED);
    }
    if request.status == Status::IsQueuing {
        let due = request.due_under(&Item::settings(decider.tables(), &request.item)?);
        if due > decider.now() {
            decider.schedule().extend_wait(id, &request, due);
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
/// must start it. After ending `may_pass` waits it finds none, and leaves the track due.
pub(crate) fn next_to_start(
    decider: &mut dyn CartDecider,
    track: Track,
    may_pass: &mut usize,
) -> Result<Option<(Uid, Request, ItemSettings)>, Damage> {
    let now = decider.now();
    while *may_pass > 0
        && let Some((item, place @ (_, id))) = decider.schedule().next_turn(track, now)
    {
        let homes = decider.state().homes;
        let request = load_request(decider.tables(), id)?;
        let Some(request) = request.filter(|request| request.shown(&homes) == Status::IsQueuing)
        else {
            decider.schedule().leave_line(track, &item, place);
            continue;
        };
        let settings = Item::settings(decider.tables(), &item)?;
        if request.is_abandoned() || request.due_under(&settings) <= now {
            *may_pass -= 1;
            reach_deadline(decider, id)?;
            continue;
        }
        match try_start(decider, &request, &settings, true)? {
            Ok(()) => return Ok(Some((id, request, settings))),
            Err(later) => decider.schedule().postpone(track, &item, later),
        }
    }
    Ok(None)
}
