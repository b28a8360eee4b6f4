//! Whether this node's disk is slow, as a rule that is handed waits and the time.
//!
//! A write commits on any two replicas, so it need not wait for its leader's sync. It does wait
//! for the leader's table reads, and for its flushes once the memtables are full. A disk that is
//! slow at those is nearly always slow to sync the WAL, which every replica does all the time.
//!
//! Slow means slower than the other nodes' disks, so a datacenter of slow disks has none.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Two seconds' worth, under steady writes.
const WAITS_KEPT: usize = 8;
/// This many of them may be flukes, at either end.
const FLUKES: usize = 2;
const TIMES_SLOWER: u32 = 5;
/// Shorter waits are not worth a change of leader, however quick the other disks are.
const HARMLESS: Duration = Duration::from_millis(10);
/// A disk that is slow only now and then must not get the lead back in between.
const SLOW_FOR: Duration = Duration::from_secs(30);
/// Nor may one that is slow only while it leads, so each relapse within this time doubles that.
const LONGEST_SLOW_FOR: Duration = Duration::from_secs(30 * 60);

#[derive(Default)]
pub struct DiskPace {
    /// Of the last rounds in which the disk had work.
    waits: VecDeque<Duration>,
    slow_until: Option<Instant>,
    relapses: u32,
}

impl DiskPace {
    /// Takes one round's wait, and what the other nodes last said of their [`Self::long_wait`].
    ///
    /// This disk's short waits are held against the others' long ones. When all slow down at once,
    /// each node therefore hears of the others before it can blame its own.
    pub fn note(&mut self, wait: Duration, mut others: Vec<Duration>, now: Instant) {
        self.waits.truncate(WAITS_KEPT - 1);
        self.waits.push_front(wait);
        others.sort_unstable();
        if let (Some(own), Some(&usual)) = (self.ranked(FLUKES), others.get(others.len() / 2))
            && own > HARMLESS.max(usual.saturating_mul(TIMES_SLOWER))
        {
            self.relapses = match self.slow_until {
                Some(until) if now < until => self.relapses,
                Some(until) if now - until < LONGEST_SLOW_FOR => self.relapses + 1,
                _ => 0,
            };
            let slow_for = SLOW_FOR.saturating_mul(2_u32.saturating_pow(self.relapses));
            self.slow_until = Some(now + slow_for.min(LONGEST_SLOW_FOR));
        }
    }

    pub fn is_slow(&self, now: Instant) -> bool {
        self.slow_until.is_some_and(|until| now < until)
    }

    /// The longest recent wait that was no fluke. `None` until the disk has had enough work.
    pub fn long_wait(&self) -> Option<Duration> {
        self.ranked(WAITS_KEPT - 1 - FLUKES)
    }

    fn ranked(&self, rank: usize) -> Option<Duration> {
        let mut waits = Vec::from(self.waits.clone());
        waits.sort_unstable();
        (waits.len() == WAITS_KEPT).then(|| waits[rank])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A minute and a half of `N` nodes, in rounds of a quarter of a second. `millis` gives a
    /// node's wait in a round. Each hears of the others two rounds late. Returns every change of
    /// verdict: its round, its node, and whether that is now slow.
    fn verdicts<const N: usize>(millis: impl Fn(usize, u32) -> u64) -> Vec<(u32, usize, bool)> {
        let mut paces: [DiskPace; N] = std::array::from_fn(|_| DiskPace::default());
        let (mut told, mut were_slow) = (VecDeque::from([[None; N]; 2]), [false; N]);
        let (start, mut changes) = (Instant::now(), Vec::new());
        for round in 0..360 {
            let (now, heard) = (start + Duration::from_millis(250) * round, told[0]);
            for (node, pace) in paces.iter_mut().enumerate() {
                let others = (0..N).filter(|other| *other != node).filter_map(|other| heard[other]);
                pace.note(Duration::from_millis(millis(node, round)), others.collect(), now);
                if std::mem::replace(&mut were_slow[node], pace.is_slow(now)) != pace.is_slow(now) {
                    changes.push((round, node, pace.is_slow(now)));
                }
            }
            told.pop_front();
            told.push_back(paces.each_ref().map(DiskPace::long_wait));
        }
        changes
    }

    #[test]
    fn one_slow_disk_is_found_in_two_seconds_and_trusted_half_a_minute_after_its_last_lapse() {
        let is_lapse = |round| (40..80).contains(&round) || (160..200).contains(&round);
        let changes =
            verdicts::<3>(|node, round| if node == 1 && is_lapse(round) { 50 } else { 1 });
        assert_eq!(changes, [(45, 1, true), (321, 1, false)]);
    }

    #[test]
    fn a_disk_that_relapses_is_distrusted_for_twice_as_long() {
        let is_lapse = |round| (0..8).contains(&round) || (160..168).contains(&round);
        let changes =
            verdicts::<3>(|node, round| if node == 1 && is_lapse(round) { 50 } else { 1 });
        assert_eq!(changes, [(9, 1, true), (129, 1, false), (165, 1, true)]);
    }

    #[test]
    fn disks_that_slow_down_together_are_not_slow() {
        let all =
            |node, round: u32| if (40..200).contains(&(round + node as u32 % 2)) { 90 } else { 1 };
        assert_eq!(verdicts::<3>(all), []);
        assert_eq!(verdicts::<1>(all), []);
        assert_eq!(verdicts::<3>(|node, _| [1, 40, 90][node]), []);
    }

    #[test]
    fn neither_a_hiccup_nor_a_harmless_difference_is_slow() {
        assert_eq!(
            verdicts::<3>(|node, round| if node == 0 && round % 40 < 4 { 900 } else { 1 }),
            []
        );
        assert_eq!(verdicts::<3>(|node, _| [9, 0, 0][node]), []);
    }
}
