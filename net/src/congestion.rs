//! Keeps a long line full although it loses packets.
//!
//! Cubic takes every loss for congestion, so 1% of loss over a round trip of 100 ms holds it to
//! about 150 KB a second on any line. Here it hears only of the losses that come with a sign of
//! congestion: a queue, which lengthens the round trip, or more loss than a poor line explains, as
//! from a bottleneck with no room to queue. On a line that loses nothing this is plain Cubic.
//!
//! quinn's BBR would serve too, but is marked experimental, and its estimate of the line never falls.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn::congestion::{Controller, ControllerFactory, ControllerMetrics, CubicConfig};
use quinn_proto::RttEstimator;

/// One byte may be lost for this many delivered.
const DELIVERED_PER_LOST: u64 = 25;
/// How far losses may run ahead of that share, since they come in bunches.
const LOSS_BURST_BYTES: u64 = 32 << 10;
/// A round trip this many times the shortest means a queue. Cubic then keeps 0.7 of its window,
/// which leaves the line nearly full.
const QUEUED_RTT: f64 = 1.25;
/// The shortest round trip is forgotten after one or two of these, or a route that has become
/// longer would pass for a queue from then on.
const ROUTE_PERIOD: Duration = Duration::from_secs(10);

pub(crate) struct LossTolerantCubic;

impl ControllerFactory for LossTolerantCubic {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        let cubic = Arc::new(CubicConfig::default()).build(now, mtu);
        Box::new(Filtered { cubic, signs: Signs::new(now) })
    }
}

/// Tells congestion from a line's own losses.
#[derive(Clone)]
struct Signs {
    /// In the last [`ROUTE_PERIOD`] and in this one.
    shortest_rtts: [Duration; 2],
    period_began: Instant,
    /// The shortest in the last round and in this one. A queue delays every packet, whereas a busy
    /// peer delays some.
    recent_rtts: [Duration; 2],
    round_began: Instant,
    /// Bytes lost beyond the tolerated share.
    excess_loss: u64,
}

impl Signs {
    fn new(now: Instant) -> Self {
        let unknown = Duration::MAX;
        Self {
            shortest_rtts: [unknown; 2],
            period_began: now,
            recent_rtts: [unknown; 2],
            round_began: now,
            excess_loss: 0,
        }
    }

    fn delivered(&mut self, now: Instant, sent: Instant, bytes: u64) {
        let rtt = now.saturating_duration_since(sent);
        if sent > self.round_began {
            (self.recent_rtts, self.round_began) = ([self.recent_rtts[1], rtt], now);
        }
        self.recent_rtts[1] = self.recent_rtts[1].min(rtt);
        if now > self.period_began + ROUTE_PERIOD {
            (self.shortest_rtts, self.period_began) = ([self.shortest_rtts[1], rtt], now);
        }
        self.shortest_rtts[1] = self.shortest_rtts[1].min(rtt);
        self.excess_loss = self.excess_loss.saturating_sub(bytes / DELIVERED_PER_LOST);
    }

    /// Returns whether the loss means congestion.
    fn lost(&mut self, bytes: u64) -> bool {
        self.excess_loss = (self.excess_loss + bytes).min(LOSS_BURST_BYTES);
        let least = |[last, this]: [Duration; 2]| last.min(this).as_secs_f64();
        let is_queued = least(self.recent_rtts) > least(self.shortest_rtts) * QUEUED_RTT;
        is_queued || self.excess_loss == LOSS_BURST_BYTES
    }
}

struct Filtered {
    cubic: Box<dyn Controller>,
    signs: Signs,
}

impl Controller for Filtered {
    fn on_ack(&mut self, now: Instant, sent: Instant, bytes: u64, idle: bool, rtt: &RttEstimator) {
        self.signs.delivered(now, sent, bytes);
        self.cubic.on_ack(now, sent, bytes, idle, rtt);
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, persistent: bool, lost: u64) {
        // With nothing lost, a router has marked a packet as having met congestion.
        if self.signs.lost(lost) || persistent || lost == 0 {
            self.cubic.on_congestion_event(now, sent, persistent, lost);
        }
    }

    fn on_mtu_update(&mut self, mtu: u16) {
        self.cubic.on_mtu_update(mtu);
    }

    fn window(&self) -> u64 {
        self.cubic.window()
    }

    fn metrics(&self) -> ControllerMetrics {
        self.cubic.metrics()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self { cubic: self.cubic.clone_box(), signs: self.signs.clone() })
    }

    fn initial_window(&self) -> u64 {
        self.cubic.initial_window()
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slowdowns(loss: f64, rtt_millis: impl Fn(u64) -> u64) -> usize {
        taken_for_congestion(20_000, loss, rtt_millis).len()
    }

    /// Sends a packet each millisecond, and returns those whose loss is taken for congestion.
    fn taken_for_congestion(packets: u64, loss: f64, rtt_millis: impl Fn(u64) -> u64) -> Vec<u64> {
        let (start, mut random) = (Instant::now(), fastrand::Rng::with_seed(1));
        let (mut signs, at) = (Signs::new(start), |millis| start + Duration::from_millis(millis));
        let slows_down = |packet: &u64| {
            if random.f64() < loss {
                return signs.lost(1_400);
            }
            signs.delivered(at(packet + rtt_millis(*packet)), at(*packet), 1_400);
            false
        };
        (0..packets).filter(slows_down).collect()
    }

    #[test]
    fn a_lossy_line_with_no_queue_does_not_slow_the_sender() {
        assert_eq!(slowdowns(0.01, |_| 100), 0);
        assert_eq!(slowdowns(0.01, |packet| 100 + packet % 40), 0);
    }

    #[test]
    fn a_loss_behind_a_queue_slows_the_sender() {
        assert!(slowdowns(0.01, |packet| 100 + packet.min(50)) > 150);
    }

    #[test]
    fn a_route_that_becomes_longer_is_not_taken_for_a_queue_for_long() {
        let slowed =
            taken_for_congestion(60_000, 0.01, |packet| if packet < 1_000 { 10 } else { 100 });
        assert!(slowed.last().is_some_and(|packet| *packet < 21_000));
    }

    #[test]
    fn heavy_loss_slows_the_sender_even_with_no_queue() {
        assert!(slowdowns(0.1, |_| 100) > 500);
    }
}
