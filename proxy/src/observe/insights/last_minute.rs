//! Each source's new cart requests in the last minute, in fixed memory.
//!
//! A bot that spreads its requests over many proxies makes one or two on each in five seconds, as
//! any buyer in a rush does. Only the whole minute tells them apart. So there is one table for all
//! of it, and when that is full it forgets the half that has the fewest requests in the minute.

use foldhash::HashMap;
use kidoku_model::Name;

use super::sketch::{TICK, TICKS_KEPT};

const SOURCES: usize = 32_768;

#[derive(Default)]
pub struct LastMinute {
    /// A ring of counts for each source, in which a tick's place is its number modulo the length.
    counts: HashMap<Name, [u32; TICKS_KEPT]>,
    tick: u64,
}

fn total(ticks: &[u32; TICKS_KEPT]) -> u64 {
    ticks.iter().copied().map(u64::from).sum()
}

fn place(tick: u64) -> usize {
    (tick % TICKS_KEPT as u64) as usize
}

impl LastMinute {
    pub fn add(&mut self, source: &Name, second: u64) {
        self.advance(second);
        if self.counts.len() == SOURCES && !self.counts.contains_key(source) {
            let mut all = Vec::from_iter(self.counts.drain());
            all.select_nth_unstable_by_key(SOURCES / 2, |(_, ticks)| total(ticks));
            self.counts.extend(all.drain(SOURCES / 2..));
        }
        self.counts.entry(source.clone()).or_default()[place(self.tick)] += 1;
    }

    fn advance(&mut self, second: u64) {
        let tick = second / TICK;
        // Two threads may read the clock in one order and get here in the other.
        if (self.tick.saturating_sub(1)..=self.tick).contains(&tick) {
            return;
        }
        // A clock that was set back ends every tick, as a long pause does.
        let ended = tick.wrapping_sub(self.tick).min(TICKS_KEPT as u64);
        self.counts.retain(|_, ticks| {
            (1..=ended).for_each(|step| ticks[place(self.tick + step)] = 0);
            total(ticks) > 0
        });
        self.tick = tick;
    }

    /// The counts that are `wanted`, in the last minute rounded out to whole ticks.
    pub fn find(&mut self, now: u64, wanted: impl Fn(&Name, u64) -> bool) -> Vec<(Name, u64)> {
        self.advance(now);
        let totals = self.counts.iter().map(|(source, ticks)| (source, total(ticks)));
        let found = totals.filter(|(source, count)| wanted(source, *count));
        found.map(|(source, count)| (source.clone(), count)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_source_is_counted_exactly_in_a_crowd_that_overflows_the_table() {
        let (mut minute, bot) = (LastMinute::default(), "bot".parse::<Name>().unwrap());
        for buyer in 0..120_000 {
            let second = 6_000 + buyer / 2_000;
            if buyer % 10_000 == 0 {
                minute.add(&bot, second);
            }
            minute.add(&buyer.to_string().parse().unwrap(), second);
            assert!(minute.counts.len() <= SOURCES);
        }
        assert_eq!(minute.find(6_059, |_, count| count > 1), [(bot, 12)]);
    }

    #[test]
    fn requests_are_forgotten_after_a_minute_and_when_the_clock_is_set_back() {
        let (mut minute, bot) = (LastMinute::default(), "bot".parse::<Name>().unwrap());
        [6_000, 6_030, 6_029].into_iter().for_each(|second| minute.add(&bot, second));
        let counts = [6_064, 6_065, 5_000].map(|now| minute.find(now, |_, _| true).pop());
        assert_eq!(counts, [Some((bot.clone(), 3)), Some((bot, 2)), None]);
    }
}
