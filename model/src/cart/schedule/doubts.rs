//! How many requests are in doubt.

use std::collections::BTreeMap;

use crate::cart::rows::{Executor, Request, Status};
use crate::shard::{Home, Homes};

#[derive(Debug, Default)]
pub(crate) struct Doubts {
    /// Those whose rows say so.
    stored: u64,
    /// Pending external requests by the home that wrote them, since a forced failover puts those of
    /// earlier homes in doubt without touching their rows.
    pending: BTreeMap<Home, u64>,
}

impl Doubts {
    /// Counts a request in, or with -1 takes it out.
    pub fn add(&mut self, request: &Request, sign: i64) {
        let count = match request.status {
            Status::InDoubt => &mut self.stored,
            status if status.is_pending() && request.executor == Executor::External => {
                self.pending.entry(request.home).or_default()
            }
            _ => return,
        };
        *count = count.saturating_add_signed(sign);
    }

    pub fn count(&self, homes: &Homes) -> u64 {
        self.stored + self.pending.range(..homes.last_forced).map(|(_, count)| count).sum::<u64>()
    }
}
