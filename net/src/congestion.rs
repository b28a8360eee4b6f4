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
    shortest_rtt: Duration,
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
        Self { shortest_rtt: unknown, recent_rtts: [unknown; 2], round_began: now, excess_loss: 0 }
    }

    fn delivered(&mut self, now: Instant, sent: Instant, bytes: u64) {
        let rtt = now.saturating_duration_since(sent);
        if sent > self.round_began {
            (self.recent_rtts, self.round_began) = ([self.recent_rtts[1], rtt], now);
        }
        self.recent_rtts[1] = self.recent_rtts[1].min(rtt);
        self.shortest_rtt = self.shortest_rtt.min(rtt);
        self.excess_loss = self.excess_loss.saturating_sub(bytes / DELIVERED_PER_LOST);
    }

    /// Returns whether the loss means congestion.
    fn lost(&mut self, bytes: u64) -> bool {
        self.excess_loss = (self.excess_loss + bytes).min(LOSS_BURST_BYTES);
        let recent = self.recent_rtts[0].min(self.recent_rtts[1]);
        let is_queued = recent.as_secs_f64() > self.shortest_rtt.as_secs_f64() * QUEUED_RTT;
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

    /// Sends a packet each millisecond, and counts the losses that are taken for congestion.
    fn slowdowns(loss: f64, rtt_millis: impl Fn(u64) -> u64) -> usize {
        let (start, mut random) = (Instant::now(), fastrand::Rng::with_seed(1));
        let (mut signs, at) = (Signs::new(start), |millis| start + Duration::from_millis(millis));
        let slows_down = |packet: &u64| {
            if random.f64() < loss {
                return signs.lost(1_400);
            }
            signs.delivered(at(packet + rtt_millis(*packet)), at(*packet), 1_400);
            false
        };
        (0..20_000).filter(slows_down).count()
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
    fn heavy_loss_slows_the_sender_even_with_no_queue() {
        assert!(slowdowns(0.1, |_| 100) > 500);
    }
}
