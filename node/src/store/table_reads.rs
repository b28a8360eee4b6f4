//! Keeps a slow disk from holding up the threads that serve the network.
//!
//! Deciding and applying read tables, nearly always from memory, and lsm-tree cannot say beforehand
//! when they will not. Giving up the thread costs two context switches, which is too much for every
//! batch. So such work keeps its thread while the disk is quick, and gives it up from the moment
//! that any of it is seen to wait.
//!
//! Time alone does not show that. Work on a busy machine is often slow for want of a core, and more
//! threads would make it slower still. So the kernel is asked whether its thread is asleep.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::block_in_place;

/// Work that has not been seen running for this long may be stuck, so its thread is looked at.
const SUSPECT_AFTER: Duration = Duration::from_millis(1);
/// After this long it has stalled, and the disk is not trusted for a while.
const STALL: Duration = Duration::from_millis(100);
const DISTRUST_FOR: Duration = Duration::from_secs(60);
/// Queries have threads of their own to go to, so even a short wait sends them there for this long.
const QUERIES_LEAVE_FOR: Duration = Duration::from_secs(1);
const WATCH_EVERY: Duration = Duration::from_millis(50);

/// A thread, by the kernel's number for it. Where there is no `/proc`, it has none.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Thread(Option<u32>);

impl Thread {
    fn current() -> Self {
        fn number() -> Option<u32> {
            fs::read_link("/proc/thread-self").ok()?.file_name()?.to_str()?.parse().ok()
        }
        thread_local!(static CURRENT: Thread = Thread(number()));
        CURRENT.with(|thread| *thread)
    }

    /// Whether it is known to have a core, or to wait for nothing but one.
    fn is_running(self) -> bool {
        let stat =
            self.0.and_then(|it| fs::read_to_string(format!("/proc/self/task/{it}/stat")).ok());
        // The state follows the thread's name, which is in brackets.
        stat.is_some_and(|stat| {
            stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('R'))
        })
    }
}

struct Work {
    thread: Thread,
    began: Instant,
    seen_running: Instant,
}

#[derive(Default)]
struct Waits {
    under_way: Vec<Work>,
    distrusted_until: Option<Instant>,
    last_stuck: Option<Instant>,
}

impl Waits {
    fn longest(&self, now: Instant) -> Duration {
        self.under_way.iter().map(|work| now - work.began).max().unwrap_or_default()
    }

    fn stall(&self, now: Instant) -> Option<Duration> {
        self.under_way.iter().map(|work| now - work.seen_running).max().filter(|it| *it >= STALL)
    }

    /// Whether any work that has taken suspiciously long is asleep.
    fn is_stuck(&mut self, now: Instant, is_running: impl Fn(Thread) -> bool) -> bool {
        for work in self.under_way.iter_mut().filter(|it| now - it.seen_running >= SUSPECT_AFTER) {
            if !is_running(work.thread) {
                self.last_stuck = Some(now);
                return true;
            }
            work.seen_running = now;
        }
        false
    }

    /// Returns whether the work may keep its thread.
    fn begin(&mut self, thread: Thread, now: Instant, is_running: impl Fn(Thread) -> bool) -> bool {
        self.under_way.push(Work { thread, began: now, seen_running: now });
        self.distrusted_until.is_none_or(|until| until <= now) && !self.is_stuck(now, is_running)
    }

    fn end(&mut self, thread: Thread, began: Instant, now: Instant) {
        let at = self.under_way.iter().position(|it| (it.thread, it.began) == (thread, began));
        if at.is_some_and(|at| now - self.under_way.swap_remove(at).seen_running >= STALL) {
            self.distrusted_until = Some(now + DISTRUST_FOR);
        }
    }
}

/// One for all of a node's shards.
#[derive(Default)]
pub struct TableReads(Mutex<Waits>);

impl TableReads {
    /// Also starts a thread, which ends with the value. The runtime's idle workers may all be
    /// asleep, counting on the one that is stuck to poll the sockets; that thread wakes one.
    pub fn start() -> io::Result<Arc<Self>> {
        let reads = Arc::<Self>::default();
        let (watched, runtime) = (Arc::downgrade(&reads), Handle::current());
        thread::Builder::new().name("table-reads".to_owned()).spawn(move || {
            while let Some(is_stuck) = watched.upgrade().map(|reads| reads.is_stuck()) {
                if is_stuck {
                    runtime.spawn(async {});
                }
                thread::sleep(WATCH_EVERY);
            }
        })?;
        Ok(reads)
    }

    /// Runs short work that may read table files. The calling task waits for it; others need not.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        self.watched(|keeps_thread| if keeps_thread { work() } else { block_in_place(work) })
    }

    /// Like [`Self::run`], but only if the work may keep its thread and none has waited lately.
    pub fn run_if_quick<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        if self.0.lock().last_stuck.is_some_and(|stuck| stuck.elapsed() < QUERIES_LEAVE_FOR) {
            return None;
        }
        self.watched(|keeps_thread| keeps_thread.then(work))
    }

    /// `work` is told whether it may keep its thread.
    fn watched<T>(&self, work: impl FnOnce(bool) -> T) -> T {
        let (thread, began) = (Thread::current(), Instant::now());
        let keeps_thread = self.0.lock().begin(thread, began, Thread::is_running);
        let done = work(keeps_thread);
        self.0.lock().end(thread, began, Instant::now());
        done
    }

    fn is_stuck(&self) -> bool {
        self.0.lock().is_stuck(Instant::now(), Thread::is_running)
    }

    /// For how long work has been asleep, if any has stalled.
    pub fn stall(&self) -> Option<Duration> {
        self.0.lock().stall(Instant::now())
    }

    /// For how long the oldest unfinished work has been under way.
    pub fn longest_wait(&self) -> Duration {
        self.0.lock().longest(Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    const SLOW: Thread = Thread(Some(1));
    const QUICK: Thread = Thread(Some(2));

    #[test]
    fn work_keeps_its_thread_only_while_the_disk_is_quick() {
        let (mut waits, start) = (Waits::default(), Instant::now());
        let at = |millis| start + Duration::from_millis(millis);
        let quick_work = |waits: &mut Waits, millis| {
            let keeps_thread = waits.begin(QUICK, at(millis), |_| false);
            waits.end(QUICK, at(millis), at(millis));
            keeps_thread
        };
        assert!(quick_work(&mut waits, 0));
        assert!(waits.begin(SLOW, at(10), |_| false));
        assert!(!quick_work(&mut waits, 12));
        assert_eq!(waits.longest(at(2_010)), Duration::from_secs(2));
        assert_eq!(waits.stall(at(2_010)), Some(Duration::from_secs(2)));
        waits.end(SLOW, at(10), at(2_010));
        assert_eq!(waits.longest(at(2_010)), Duration::ZERO);
        assert!(!quick_work(&mut waits, 62_000));
        assert!(quick_work(&mut waits, 62_010));
    }

    #[test]
    fn work_that_is_slow_for_want_of_a_core_costs_no_thread_until_it_sleeps() {
        let (mut waits, start) = (Waits::default(), Instant::now());
        let at = |millis| start + Duration::from_millis(millis);
        assert!(waits.begin(SLOW, at(0), |_| true));
        assert!(!waits.is_stuck(at(450), |_| true));
        assert_eq!(waits.longest(at(450)), Duration::from_millis(450));
        assert_eq!(waits.stall(at(451)), None);
        assert!(waits.is_stuck(at(451), |_| false));
        waits.end(SLOW, at(0), at(500));
        assert!(waits.begin(QUICK, at(501), |_| false));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_thread_sees_itself_running() {
        assert!(Thread::current().is_running());
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn more_stuck_reads_than_threads_leave_other_tasks_running() {
        let (reads, disk) = (TableReads::start().unwrap(), Arc::new(Barrier::new(9)));
        let mut stuck = Vec::new();
        for count in 1..=8 {
            let (shared, disk) = (reads.clone(), disk.clone());
            stuck.push(tokio::spawn(async move { shared.run(|| disk.wait().is_leader()) }));
            // A timer fires only if some worker is free.
            while reads.0.lock().under_way.len() < count || !reads.is_stuck() {
                tokio::time::sleep(SUSPECT_AFTER).await;
            }
        }
        assert_eq!(tokio::spawn(async { 7 }).await.unwrap(), 7);
        disk.wait();
        futures_util::future::try_join_all(stuck).await.unwrap();
    }
}
