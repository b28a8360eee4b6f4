//! When calls start and when a run ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Plan {
    pub pace: Pace,
    /// Calls that succeed this early are left out. Failures always count.
    pub warm_up: Duration,
    pub until: Until,
}

#[derive(Clone, Copy, Debug)]
pub enum Pace {
    /// Each worker calls again as soon as it has its answer.
    Closed,
    /// So many calls a second, from all workers together. A call's time runs from when it was
    /// due, so a stall is charged to every call that it held up.
    Fixed(f64),
}

#[derive(Clone, Debug)]
pub enum Until {
    /// This long after the warm-up.
    Elapsed(Duration),
    /// After this many calls.
    Turns(u64),
    /// When something else, such as another run, is over.
    Stopped(Stop),
}

/// Ends the runs that hold a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Pace {
    pub fn from_rate(rate: Option<f64>) -> Self {
        rate.map_or(Self::Closed, Self::Fixed)
    }

    /// When a turn should start, from the start of the run.
    pub(super) fn due(self, turn: u64) -> Option<Duration> {
        match self {
            Self::Closed => None,
            Self::Fixed(rate) => Some(Duration::from_secs_f64(turn as f64 / rate)),
        }
    }
}

impl Plan {
    /// Whether a turn that would start `at` this time into the run is past its end.
    pub(super) fn is_over(&self, turn: u64, at: Duration) -> bool {
        match &self.until {
            Until::Elapsed(duration) => at >= self.warm_up + *duration,
            Until::Turns(turns) => turn >= *turns,
            Until::Stopped(stop) => stop.0.load(Ordering::Relaxed),
        }
    }
}
