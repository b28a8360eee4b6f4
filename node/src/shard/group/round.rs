//! When leaders look at their groups. All do so at the same moments, so that an idle node wakes
//! once for them all, rather than once for each shard.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::time::Instant;

const ROUND: Duration = Duration::from_millis(200);

/// When the next round begins.
pub fn next() -> Instant {
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    after(*FIRST, Instant::now())
}

fn after(first: Instant, now: Instant) -> Instant {
    let gone = (now - first).as_nanos() % ROUND.as_nanos();
    now + (ROUND - Duration::from_nanos(gone as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_who_ask_during_a_round_wait_for_the_same_moment() {
        let first = Instant::now();
        let next =
            |millis| (after(first, first + Duration::from_millis(millis)) - first).as_millis();
        assert_eq!([0, 1, 199, 200, 1_399].map(next), [200, 200, 200, 400, 1_400]);
    }
}
