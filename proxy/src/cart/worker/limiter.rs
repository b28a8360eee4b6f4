//! How many calls the backend is given at once, found from how long they take.
//!
//! Past its capacity a backend gets no more done; calls only wait in it. So the limit rises while
//! latency stays near the best seen, and falls when it has doubled or calls are turned away. The
//! lanes share one limit, since they share the backend, but neither can take the other's half.

use std::time::Duration;

use kidoku_model::cart::Lane;

const FIRST_LIMIT: f64 = 2.0;
const SHORTEST_WINDOW: usize = 4;
/// After this many windows the limit dips, to find out whether the backend has become quicker.
const WINDOWS_BETWEEN_DIPS: u64 = 50;
/// Scheduling alone can double a latency that is this small.
const JITTER: Duration = Duration::from_millis(2);

pub struct Limiter {
    limit: f64,
    /// Doubles until the backend first slows, as TCP does.
    is_starting: bool,
    running: [usize; 2],
    /// The best median so far: the latency of a backend that is not overloaded.
    unloaded: Duration,
    window: Vec<Duration>,
    was_full: bool,
    was_refused: bool,
    /// Calls that began under an earlier limit say nothing about this one.
    generation: u64,
    windows: u64,
}

impl Default for Limiter {
    fn default() -> Self {
        Self {
            limit: FIRST_LIMIT,
            is_starting: true,
            running: [0; 2],
            unloaded: Duration::MAX,
            window: Vec::new(),
            was_full: false,
            was_refused: false,
            generation: 0,
            windows: 0,
        }
    }
}

impl Limiter {
    pub fn limit(&self) -> usize {
        self.limit as usize
    }

    pub fn running(&self, lane: Lane) -> usize {
        self.running[lane as usize]
    }

    /// How many more calls `lane` may start, under its own `ceiling`.
    pub fn room(&self, lane: Lane, ceiling: usize) -> usize {
        let (ours, theirs) = (self.running(lane), self.running[1 - lane as usize]);
        let share = self.limit().saturating_sub(theirs).max(self.limit().div_ceil(2));
        share.min(ceiling).saturating_sub(ours)
    }

    pub fn start(&mut self, lane: Lane) {
        self.running[lane as usize] += 1;
        self.was_full |= self.running.iter().sum::<usize>() >= self.limit();
    }

    pub fn finish(&mut self, lane: Lane) {
        self.running[lane as usize] -= 1;
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Takes the latency of a call that began in `generation`; `None` if it was turned away or failed.
    pub fn observe(&mut self, generation: u64, latency: Option<Duration>) {
        if generation != self.generation {
            return;
        }
        self.was_refused |= latency.is_none();
        self.window.push(latency.unwrap_or(Duration::MAX));
        if self.window.len() < self.limit().max(SHORTEST_WINDOW) {
            return;
        }
        let middle = self.window.len() / 2;
        let median = *self.window.select_nth_unstable(middle).1;
        // With one call at a time there is no load to blame: the backend itself has changed.
        self.unloaded =
            if self.limit() == 1 && !self.was_refused { median } else { self.unloaded.min(median) };
        let before = self.limit();
        if self.was_refused || median > self.unloaded.saturating_mul(2).saturating_add(JITTER) {
            (self.limit, self.is_starting) = ((self.limit * 0.75).max(1.0), false);
        } else if self.was_full {
            self.limit += if self.is_starting { self.limit } else { 1.0 };
        }
        self.windows += 1;
        if self.windows.is_multiple_of(WINDOWS_BETWEEN_DIPS) {
            (self.limit, self.is_starting) = ((self.limit / 4.0).max(1.0), true);
        }
        self.generation += u64::from(self.limit() != before);
        self.window.clear();
        (self.was_full, self.was_refused) = (false, false);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// Runs calls through a backend of `servers`, each taking `service`, in simulated time.
    /// Returns how busy it was and the median latency.
    fn drive(limiter: &mut Limiter, servers: usize, service: Duration) -> (f64, Duration) {
        let (mut free, mut now) = (vec![Duration::ZERO; servers], Duration::ZERO);
        let (mut running, mut latencies) = (VecDeque::new(), Vec::new());
        while latencies.len() < 5_000 || !running.is_empty() {
            while latencies.len() < 5_000 && limiter.room(Lane::Hot, 256) > 0 {
                limiter.start(Lane::Hot);
                let server = free.iter_mut().min().unwrap();
                *server = now.max(*server) + service;
                running.push_back((now, *server, limiter.generation()));
            }
            let (began, ended, generation) = running.pop_front().unwrap();
            now = ended;
            limiter.observe(generation, Some(ended - began));
            limiter.finish(Lane::Hot);
            latencies.push(ended - began);
        }
        let busy =
            service.as_secs_f64() * latencies.len() as f64 / servers as f64 / now.as_secs_f64();
        latencies.sort();
        (busy, latencies[latencies.len() / 2])
    }

    #[test]
    fn keeps_a_backend_busy_without_swamping_it_as_it_slows_and_recovers() {
        let mut limiter = Limiter::default();
        for (servers, millis) in [(4, 20), (1, 200), (16, 20), (1, 5)] {
            let service = Duration::from_millis(millis);
            let (busy, median) = drive(&mut limiter, servers, service);
            assert!(
                busy > 0.8 && median <= 3 * service,
                "{servers} servers: {busy} busy, {median:?}"
            );
        }
    }

    #[test]
    fn a_full_lane_leaves_the_other_its_half() {
        let mut limiter = Limiter::default();
        while limiter.room(Lane::Hot, 32) > 0 {
            limiter.start(Lane::Hot);
        }
        assert_eq!(limiter.room(Lane::Normal, 32), 1);
    }
}
