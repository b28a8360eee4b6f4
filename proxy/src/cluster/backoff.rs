//! Keeps reads away from a node that has been slow, for twice as long each time.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const SHORTEST: Duration = Duration::from_millis(200);
const MOST_DOUBLINGS: u32 = 5;

#[derive(Default)]
pub struct Backoff(Mutex<State>);

#[derive(Default)]
struct State {
    doublings: u32,
    until: Option<Instant>,
}

impl Backoff {
    pub fn is_avoided(&self) -> bool {
        self.0.lock().until.is_some_and(|until| Instant::now() < until)
    }

    /// Another node answered first, though it was asked later.
    pub fn note_slow(&self) {
        let State { doublings, until } = &mut *self.0.lock();
        if until.is_none_or(|until| until <= Instant::now()) {
            *until = Some(Instant::now() + SHORTEST * (1 << *doublings));
            *doublings = MOST_DOUBLINGS.min(*doublings + 1);
        }
    }

    pub fn reset(&self) {
        self.0.lock().doublings = 0;
    }
}
