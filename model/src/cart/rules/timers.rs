//! What the home does by itself: ending waits, leases and holds, and serving throttled stock.

use crate::cart::rows::{Hold, Item, Request, Status, Terms, load_request};
use crate::cart::schedule::Track;
use crate::engine::Decider;
use crate::error::Damage;
use crate::value::Uid;

/// When the doors open on a long queue, this many are served in each batch, beside other calls.
const STARTS_PER_TICK: usize = 128;

impl Decider<'_> {
    pub(crate) fn run_cart_timers(&mut self) -> Result<(), Damage> {
        let now = self.now;
        for _ in 0..self.policy.step {
            let Some(id) = self.agenda().carts.pop_deadline(now) else { break };
            if let Some(request) = load_request(self.tables(), id)? {
                self.expire(id, request)?;
            }
        }
        for _ in 0..STARTS_PER_TICK {
            let Some((id, request, terms)) = self.next_to_start(Track::Stock)? else { break };
            let request = self.allocate(request, &terms)?;
            self.save(id, request)?;
        }
        while let Some(item) = self.agenda().carts.rushes.pop(now) {
            self.set_rush(&item, false)?;
        }
        Ok(())
    }

    /// Ends whichever of its wait, lease and hold a request is in.
    pub(crate) fn expire(&mut self, id: Uid, request: Request) -> Result<Request, Damage> {
        let expired = match request.shown(&self.state().homes) {
            Status::IsQueuing => {
                Request { status: Status::TimedOut, finished_at: Some(self.now), ..request }
            }
            Status::IsRequested => Request { status: Status::InDoubt, ..request },
            _ if request.is_held() => Request { hold: Some(Hold::Expired), ..request },
            _ => return Ok(request),
        };
        self.save(id, expired)
    }

    /// The next request that may start on a track, counted against its item's rate. The caller
    /// must start it.
    pub(crate) fn next_to_start(
        &mut self,
        track: Track,
    ) -> Result<Option<(Uid, Request, Terms)>, Damage> {
        let now = self.now;
        while let Some((item, place @ (_, id))) = self.agenda().carts.next_turn(track, now) {
            let homes = self.state().homes;
            let request = load_request(self.tables(), id)?;
            let Some(request) =
                request.filter(|request| request.shown(&homes) == Status::IsQueuing)
            else {
                self.agenda().carts.leave_line(track, &item, place);
                continue;
            };
            if request.due <= now {
                self.expire(id, request)?;
                continue;
            }
            let terms = Item::terms(self.tables(), &item)?;
            match self.agenda().carts.pace(&item, terms.rate, now) {
                Ok(()) => return Ok(Some((id, request, terms))),
                Err(later) => self.agenda().carts.postpone(track, &item, later),
            }
        }
        Ok(None)
    }
}
