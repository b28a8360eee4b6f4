//! A wall clock that jumps, and jumps back.

use anyhow::Result;

use super::injector::Injector;
use crate::cluster::{processes, proxy};

const DAY: i64 = 86_400;
/// In seconds. The longer ones pass an order's timeout, the life of a key, and the clients' holds
/// and retention.
const SKEWS: [i64; 5] = [2, 30, 3_600, 8 * DAY, 40 * DAY];

impl Injector<'_> {
    pub(super) async fn skew_clock(&mut self, site: usize) -> Result<()> {
        let victims = match self.random.u8(..4) {
            0 => processes(site).collect(),
            1 => vec![proxy(site)],
            _ => vec![self.random_leader(site).await?],
        };
        let sign = if self.random.bool() { 1 } else { -1 };
        let ahead = sign * SKEWS[self.random.usize(..SKEWS.len())];
        self.afflict(&victims, &format!("clock {ahead}"), 2.0..8.0).await
    }
}
