//! Where a call came from, and how long it may take.

use std::time::Duration;

use kidoku_model::Span;
use tokio::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Via {
    /// A proxy in this process.
    Direct,
    Network,
    /// The other datacenter, whose calls go no further.
    Link,
}

#[derive(Clone, Copy)]
pub struct Caller {
    pub via: Via,
    /// A little before the caller gives up, so that they hear what was being waited for.
    pub deadline: Instant,
}

impl Caller {
    pub fn new(via: Via, patience: Span) -> Self {
        let patience = Duration::from(patience.min(Span::MAX));
        let margin = (patience / 10).min(Duration::from_millis(100));
        Self { via, deadline: Instant::now() + (patience - margin) }
    }

    /// This caller, waiting no longer than `time` from now.
    pub fn within(self, time: Duration) -> Self {
        Self { deadline: self.deadline.min(Instant::now() + time), ..self }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}
