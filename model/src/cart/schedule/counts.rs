//! How many requests are queued, and how many are in doubt.

use std::collections::BTreeMap;

use crate::cart::rows::{Executor, Request, Status};
use crate::shard::{Home, Homes};

#[derive(Debug, Default)]
struct Pending {
    /// By lane.
    queued: [u64; 2],
    started: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Counts {
    /// Those whose rows say so.
    in_doubt: u64,
    stock: Pending,
    /// By the home that wrote them, since a forced failover puts those of earlier homes in doubt
    /// without touching their rows.
    external: BTreeMap<Home, Pending>,
}

impl Counts {
    /// Counts a request in, or with -1 takes it out.
    pub fn add(&mut self, request: &Request, sign: i64) {
        let count = match request.status {
            Status::InDoubt => &mut self.in_doubt,
            Status::IsQueuing => &mut self.pending(request).queued[request.lane as usize],
            Status::IsRequested => &mut self.pending(request).started,
            _ => return,
        };
        *count = count.saturating_add_signed(sign);
    }

    fn pending(&mut self, request: &Request) -> &mut Pending {
        match request.executor {
            Executor::Stock => &mut self.stock,
            Executor::External => self.external.entry(request.home).or_default(),
        }
    }

    /// By lane.
    pub fn queued(&self, homes: &Homes) -> [u64; 2] {
        let external = || self.external.range(homes.last_forced..).map(|(_, pending)| pending);
        [0, 1].map(|lane| external().chain([&self.stock]).map(|it| it.queued[lane]).sum())
    }

    pub fn in_doubt(&self, homes: &Homes) -> u64 {
        let orphans = self.external.range(..homes.last_forced).map(|(_, pending)| pending);
        self.in_doubt + orphans.map(|it| it.started + it.queued.iter().sum::<u64>()).sum::<u64>()
    }
}
