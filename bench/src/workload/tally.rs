//! What the generator knows of a chat, and so which answers about it can be right.
//!
//! A write that is under way, or that failed, may or may not have taken effect. So an answer is
//! held to a range, from the tally before the call and the tally after it. With no write in
//! doubt, that range is one number.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Messages, or for the item, purchases.
    pub writes: Progress,
    pub reads: Progress,
    /// Finished reads cover at least this many messages.
    covered_at_least: u64,
    /// And at most this many.
    covered_at_most: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub started: u64,
    pub acknowledged: u64,
}

impl Tally {
    /// Notes the end of a read that began when the tally was `before`.
    pub fn finish_read(&mut self, before: Self) {
        self.reads.acknowledged += 1;
        self.covered_at_least = self.covered_at_least.max(before.writes.acknowledged);
        self.covered_at_most = self.writes.started;
    }

    /// Whether there is a message to read, and nobody is reading it yet.
    pub fn awaits_read(self) -> bool {
        self.reads.started == self.reads.acknowledged
            && self.writes.acknowledged > self.covered_at_least
    }

    pub fn stored(before: Self, after: Self) -> RangeInclusive<u64> {
        before.writes.acknowledged..=after.writes.started
    }

    pub fn unread(before: Self, after: Self) -> RangeInclusive<u64> {
        let overlapped_a_read = after.reads.started > before.reads.acknowledged;
        let least = if overlapped_a_read {
            0
        } else {
            before.writes.acknowledged.saturating_sub(before.covered_at_most)
        };
        least..=after.writes.started - before.covered_at_least
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(started: u64, acknowledged: u64) -> Tally {
        Tally { writes: Progress { started, acknowledged }, ..Tally::default() }
    }

    #[test]
    fn a_send_under_way_may_or_may_not_count() {
        assert_eq!(Tally::unread(sent(3, 3), sent(3, 3)), 3..=3);
        assert_eq!(Tally::unread(sent(3, 3), sent(4, 3)), 3..=4);
    }

    #[test]
    fn a_read_may_count_while_under_way_and_must_once_finished() {
        let mut tally = sent(3, 3);
        tally.reads.started += 1;
        assert_eq!(Tally::unread(tally, tally), 0..=3);
        tally.finish_read(tally);
        assert_eq!(Tally::unread(tally, tally), 0..=0);
    }
}
