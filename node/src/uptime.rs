//! The clock that leases are measured by, and an async runtime that makes openraft use it.
//!
//! `Instant` stands still while the machine is suspended. A leader that went by it would wake with
//! its lease intact, long after another had been elected.

use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

use openraft::{AsyncRuntime, Instant, TokioRuntime};
use tokio::task::{JoinError, JoinHandle};
use tokio::time::{Sleep, Timeout, error::Elapsed};

/// A reading of `CLOCK_BOOTTIME`, in nanoseconds. It is signed because openraft counts back from
/// now, which soon after a boot leads to before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Uptime(i128);

impl Instant for Uptime {
    fn now() -> Self {
        Self(0) + kidoku_net::clock::uptime()
    }

    fn checked_add(&self, time: Duration) -> Option<Self> {
        self.0.checked_add_unsigned(time.as_nanos()).map(Self)
    }

    fn checked_sub(&self, time: Duration) -> Option<Self> {
        self.0.checked_sub_unsigned(time.as_nanos()).map(Self)
    }
}

impl Add<Duration> for Uptime {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0.saturating_add_unsigned(time.as_nanos()))
    }
}

impl Sub<Duration> for Uptime {
    type Output = Self;

    fn sub(self, time: Duration) -> Self {
        Self(self.0.saturating_sub_unsigned(time.as_nanos()))
    }
}

impl AddAssign<Duration> for Uptime {
    fn add_assign(&mut self, time: Duration) {
        *self = *self + time;
    }
}

impl SubAssign<Duration> for Uptime {
    fn sub_assign(&mut self, time: Duration) {
        *self = *self - time;
    }
}

/// Zero if `earlier` is in fact later.
impl Sub for Uptime {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_nanos((self.0 - earlier.0).clamp(0, u64::MAX.into()) as u64)
    }
}

/// Tokio, telling the time by [`Uptime`]. A timer still pauses during a suspend, which only makes
/// it late.
#[derive(Debug)]
pub struct UptimeRuntime(TokioRuntime);

impl AsyncRuntime for UptimeRuntime {
    type Instant = Uptime;
    type JoinError = JoinError;
    type JoinHandle<T: Send + 'static> = JoinHandle<T>;
    type Sleep = Sleep;
    type TimeoutError = Elapsed;
    type Timeout<R, T: Future<Output = R> + Send> = Timeout<T>;
    type ThreadLocalRng = <TokioRuntime as AsyncRuntime>::ThreadLocalRng;
    type Mpsc = <TokioRuntime as AsyncRuntime>::Mpsc;
    type Watch = <TokioRuntime as AsyncRuntime>::Watch;
    type Oneshot = <TokioRuntime as AsyncRuntime>::Oneshot;
    type Mutex<T: Send + 'static> = <TokioRuntime as AsyncRuntime>::Mutex<T>;

    fn sleep(time: Duration) -> Sleep {
        tokio::time::sleep(time)
    }

    fn sleep_until(deadline: Uptime) -> Sleep {
        tokio::time::sleep(deadline - Uptime::now())
    }

    fn timeout<R, F: Future<Output = R> + Send>(time: Duration, future: F) -> Timeout<F> {
        tokio::time::timeout(time, future)
    }

    fn timeout_at<R, F: Future<Output = R> + Send>(deadline: Uptime, future: F) -> Timeout<F> {
        tokio::time::timeout(deadline - Uptime::now(), future)
    }

    fn spawn<T>(future: T) -> JoinHandle<T::Output>
    where
        T: Future + Send + 'static,
        T::Output: Send + 'static,
    {
        tokio::spawn(future)
    }

    fn is_panic(error: &JoinError) -> bool {
        error.is_panic()
    }

    fn thread_rng() -> Self::ThreadLocalRng {
        TokioRuntime::thread_rng()
    }

    fn new(threads: usize) -> Self {
        Self(TokioRuntime::new(threads))
    }

    fn block_on<F: Future<Output = T>, T>(&mut self, future: F) -> T {
        self.0.block_on(future)
    }
}
