//! Keeps a slow disk from holding up the threads that serve the network.
//!
//! Deciding and applying read tables, nearly always from memory, and lsm-tree cannot say beforehand
//! when they will not. Giving up the thread costs two context switches, which is too much for every
//! batch. So such work keeps its thread while the disk is quick, and gives it up from the moment
//! that any of it is seen to wait.

use std::io;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::block_in_place;

/// Work that has been under way for this long may be stuck, so no more threads are risked.
const SUSPECT_AFTER: Duration = Duration::from_millis(1);
/// Work that took this long has stalled, and the disk is not trusted for a while.
const STALL: Duration = Duration::from_millis(100);
const DISTRUST_FOR: Duration = Duration::from_secs(60);
const WATCH_EVERY: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Waits {
    /// When each piece of work that is under way began.
    began: Vec<Instant>,
    distrusted_until: Option<Instant>,
}

impl Waits {
    fn longest(&self, now: Instant) -> Duration {
        self.began.iter().min().map_or(Duration::ZERO, |began| now - *began)
    }

    /// Returns whether the work may keep its thread.
    fn begin(&mut self, now: Instant) -> bool {
        self.began.push(now);
        self.longest(now) < SUSPECT_AFTER && self.distrusted_until.is_none_or(|until| until <= now)
    }

    fn end(&mut self, began: Instant, now: Instant) {
        if let Some(at) = self.began.iter().position(|other| *other == began) {
            self.began.swap_remove(at);
        }
        if now - began >= STALL {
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
            while let Some(wait) = watched.upgrade().map(|reads| reads.longest_wait()) {
                if wait >= SUSPECT_AFTER {
                    runtime.spawn(async {});
                }
                thread::sleep(WATCH_EVERY);
            }
        })?;
        Ok(reads)
    }

    /// Runs short work that may read table files. The calling task waits for it; others need not.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let keeps_thread = self.0.lock().begin(began);
        let done = if keeps_thread { work() } else { block_in_place(work) };
        self.0.lock().end(began, Instant::now());
        done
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

    #[test]
    fn work_keeps_its_thread_only_while_the_disk_is_quick() {
        let (mut waits, start) = (Waits::default(), Instant::now());
        let at = |millis| start + Duration::from_millis(millis);
        let quick_work = |waits: &mut Waits, millis| {
            let keeps_thread = waits.begin(at(millis));
            waits.end(at(millis), at(millis));
            keeps_thread
        };
        assert!(quick_work(&mut waits, 0));
        assert!(waits.begin(at(10)));
        assert!(!quick_work(&mut waits, 12));
        assert_eq!(waits.longest(at(2_010)), Duration::from_secs(2));
        waits.end(at(10), at(2_010));
        assert_eq!(waits.longest(at(2_010)), Duration::ZERO);
        assert!(!quick_work(&mut waits, 62_000));
        assert!(quick_work(&mut waits, 62_010));
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn more_stuck_reads_than_threads_leave_other_tasks_running() {
        let (reads, disk) = (TableReads::start().unwrap(), Arc::new(Barrier::new(9)));
        let mut stuck = Vec::new();
        for count in 1..=8 {
            let (shared, disk) = (reads.clone(), disk.clone());
            stuck.push(tokio::spawn(async move { shared.run(|| disk.wait().is_leader()) }));
            // A timer fires only if some worker is free.
            while reads.0.lock().began.len() < count || reads.longest_wait() < SUSPECT_AFTER {
                tokio::time::sleep(SUSPECT_AFTER).await;
            }
        }
        assert_eq!(tokio::spawn(async { 7 }).await.unwrap(), 7);
        disk.wait();
        futures_util::future::try_join_all(stuck).await.unwrap();
    }
}
