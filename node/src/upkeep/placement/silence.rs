//! For how long each node has not answered, as a rule that is handed the time.
//!
//! Only time that this node has spent asking counts, and never the time of day. So a clock that
//! jumps, a suspend, a restart or being cut off can delay a replacement, and cannot hasten it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A round that took longer was held up, and saw nothing meanwhile.
const LONGEST_ROUND: Duration = Duration::from_secs(2);

pub struct Silence {
    nodes: BTreeMap<String, Duration>,
    last_round: Instant,
}

impl Silence {
    pub fn new(now: Instant) -> Self {
        Self { nodes: BTreeMap::new(), last_round: now }
    }

    /// Ends a round. A node that `is_alone`, and heard from no other, may be the one at fault.
    pub fn note<'a>(
        &mut self,
        silent: impl Iterator<Item = &'a str>,
        is_alone: bool,
        now: Instant,
    ) {
        let round = (now - self.last_round).min(LONGEST_ROUND);
        let longer = |node: &str| self.nodes.get(node).map_or(Duration::ZERO, |time| *time + round);
        let silent = silent.filter(|_| !is_alone).map(|node| (node.to_owned(), longer(node)));
        *self = Self { nodes: silent.collect(), last_round: now };
    }

    pub fn of(&self, node: &str) -> Duration {
        self.nodes.get(node).copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each round is its second, whether `a` was silent, and whether all others were.
    fn seconds_silent(rounds: &[(u64, bool, bool)]) -> u64 {
        let start = Instant::now();
        let mut silence = Silence::new(start);
        for &(second, is_silent, is_alone) in rounds {
            let silent = is_silent.then_some("a").into_iter();
            silence.note(silent, is_alone, start + Duration::from_secs(second));
        }
        silence.of("a").as_secs()
    }

    #[test]
    fn silence_counts_from_the_first_round_that_is_missed_until_an_answer() {
        let rounds = [(1, true, false), (2, true, false), (3, true, false), (4, false, false)];
        assert_eq!([1, 3, 4].map(|count| seconds_silent(&rounds[..count])), [0, 2, 0]);
    }

    #[test]
    fn a_day_in_which_this_node_stood_still_counts_as_one_round() {
        assert_eq!(seconds_silent(&[(1, true, false), (86_400, true, false)]), 2);
    }

    #[test]
    fn a_node_that_was_cut_off_blames_no_other() {
        assert_eq!(seconds_silent(&[(1, true, true), (2, true, true), (3, true, false)]), 0);
    }
}
