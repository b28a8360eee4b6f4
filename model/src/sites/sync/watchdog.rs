//! Whether the peer keeps up with our facts.

use crate::value::{Span, Stamp, Timestamp};

/// The longest that the peer may confirm nothing, while there is something to confirm.
const SILENCE: Span = Span::seconds(1);
/// The furthest that it may fall behind while it does confirm.
const LAG: Span = Span::seconds(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// It has just confirmed all that we had a moment ago.
    KeepsUp,
    Uncertain,
    Silent,
}

#[derive(Clone, Debug)]
pub struct Watchdog {
    confirmed: Stamp,
    heard_at: Timestamp,
    /// Our last stamp at some moment, until the peer has confirmed it.
    mark: Option<(Stamp, Timestamp)>,
}

impl Watchdog {
    pub fn new(now: Timestamp) -> Self {
        Self { confirmed: Stamp::ZERO, heard_at: now, mark: None }
    }

    /// `confirmed` is `None` while the link is down.
    pub fn look(&mut self, own: Stamp, confirmed: Option<Stamp>, now: Timestamp) -> Pace {
        let (stamp, since) = *self.mark.get_or_insert((own, now));
        if let Some(confirmed) = confirmed {
            if confirmed >= stamp || confirmed > self.confirmed {
                (self.confirmed, self.heard_at) = (confirmed, now);
            }
            if confirmed >= stamp {
                self.mark = (own > confirmed).then_some((own, now));
                return if now - since < SILENCE { Pace::KeepsUp } else { Pace::Uncertain };
            }
        }
        match now - self.heard_at >= SILENCE || now - since >= LAG {
            true => Pace::Silent,
            false => Pace::Uncertain,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each look is 200 ms after the last, and gives our last stamp and the peer's confirmation.
    fn paces(looks: impl IntoIterator<Item = (u64, Option<u64>)>) -> Vec<Pace> {
        let (mut watchdog, mut now) = (Watchdog::new(Timestamp(0)), Timestamp(0));
        let look = |(own, confirmed): (u64, Option<u64>)| {
            now = now + Span::millis(200);
            watchdog.look(Stamp(own), confirmed.map(Stamp), now)
        };
        looks.into_iter().map(look).collect()
    }

    fn first_silent(paces: &[Pace]) -> Option<usize> {
        paces.iter().position(|pace| *pace == Pace::Silent)
    }

    #[test]
    fn a_peer_with_nothing_to_confirm_is_silent_only_if_the_link_is_down() {
        assert_eq!(paces([(5, Some(5)); 20]), [Pace::KeepsUp; 20]);
        assert_eq!(first_silent(&paces([(5, None); 20])), Some(4));
    }

    #[test]
    fn a_peer_that_stops_confirming_is_silent_after_a_second() {
        let looks = [(5, Some(5))].into_iter().chain([(6, Some(5)); 20]);
        assert_eq!(first_silent(&paces(looks)), Some(5));
    }

    #[test]
    fn a_peer_that_confirms_but_falls_three_seconds_behind_counts_as_silent() {
        assert_eq!(first_silent(&paces((1..30).map(|n| (100 * n, Some(n))))), Some(15));
    }
}
