//! The waits that have not begun to run out, because their item opens later.
//!
//! They are kept by item and by their length, so that moving an opening moves one timer rather than a
//! hundred thousand deadlines.

use std::collections::{BTreeSet, HashMap};

use crate::cart::rows::Request;
use crate::shard::Timers;
use crate::value::{Name, Span, Timestamp, Uid};

#[derive(Debug, Default)]
pub(crate) struct Parked {
    /// Each with how long it may wait.
    waits: HashMap<Name, BTreeSet<(Span, Uid)>>,
    /// No later than the end of each item's shortest wait.
    pub timers: Timers<Name>,
}

fn wait(id: Uid, request: &Request) -> (Span, Uid) {
    (request.due - request.created_at, id)
}

impl Parked {
    pub fn insert(&mut self, id: Uid, request: &Request, due: Timestamp) {
        self.waits.entry(request.item.clone()).or_default().insert(wait(id, request));
        self.timers.set_no_later(&request.item, due);
    }

    pub fn remove(&mut self, id: Uid, request: &Request) {
        let Some(waits) = self.waits.get_mut(&request.item) else { return };
        if waits.remove(&wait(id, request)) && waits.is_empty() {
            self.waits.remove(&request.item);
            self.timers.cancel(&request.item);
        }
    }

    /// After the item's opening may have moved.
    pub fn look_again(&mut self, item: &Name) {
        if self.waits.contains_key(item) {
            self.timers.set(item, Timestamp::default());
        }
    }

    /// Takes out a wait that has run out, if the item opened at `start`. Either way it sets the timer again.
    pub fn pop(&mut self, item: &Name, start: Timestamp, now: Timestamp) -> Option<Uid> {
        let waits = self.waits.get_mut(item)?;
        let &(shortest, id) = waits.first()?;
        self.timers.set(item, start + shortest);
        if start + shortest > now {
            return None;
        }
        waits.pop_first();
        if waits.is_empty() {
            self.waits.remove(item);
        }
        Some(id)
    }
}
