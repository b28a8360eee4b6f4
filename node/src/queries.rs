//! The threads that answer callers' queries, which nothing else on a node waits for.
//!
//! Every query begins in the short lane. One that turns out to be long moves to the long lane,
//! which is narrow, so that slow scans and large pages hold up only each other. If that is full,
//! the query drops what it has read, waits for a place, and begins again.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use kidoku_model::protocol::Failure;
use kidoku_model::tables::{RowLimit, Spent};
use kidoku_model::{Refusal, Tables};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

/// Bounds the threads that a stalled disk can tie up.
const SHORT_AT_ONCE: usize = 64;
const LONG_AT_ONCE: usize = 4;
/// A query is long once it has read more than either.
const SHORT_ROWS: usize = 4_096;
const SHORT_BYTES: usize = 1 << 20;
/// How often a query looks whether its caller still waits.
const ROWS_PER_LOOK: usize = 256;

pub struct Queries {
    short: Arc<Semaphore>,
    long: Arc<Semaphore>,
}

impl Default for Queries {
    fn default() -> Self {
        let lane = |width| Arc::new(Semaphore::new(width));
        Self { short: lane(SHORT_AT_ONCE), long: lane(LONG_AT_ONCE) }
    }
}

impl Queries {
    /// Runs `read` on another thread. It is stopped at `deadline`, or when this future is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        tables: impl Tables + Send + 'static,
        deadline: Instant,
        read: impl Fn(&dyn Tables) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let late = || Refusal::unavailable("the node did not finish the read in time");
        let gone = CancellationToken::new();
        let _waiting = gone.drop_guard_ref();
        let mut work = (tables, read);
        for (lane, is_long) in [(&self.short, false), (&self.long, true)] {
            let place = timeout_at(deadline, lane.clone().acquire_owned()).await;
            let place = RefCell::new(place.map_err(|_| late())?.ok());
            let (long, gone, is_long) = (self.long.clone(), gone.clone(), Cell::new(is_long));
            let attempt = spawn_blocking(move || {
                let allows = |Spent { rows, bytes }| {
                    if (rows > SHORT_ROWS || bytes > SHORT_BYTES) && !is_long.replace(true) {
                        place.replace(long.clone().try_acquire_owned().ok());
                        return place.borrow().is_some();
                    }
                    !rows.is_multiple_of(ROWS_PER_LOOK)
                        || (!gone.is_cancelled() && Instant::now() < deadline)
                };
                (RowLimit::attempt(&work.0, &allows, &work.1), work)
            });
            match attempt.await.map_err(|_| Failure::Elsewhere(None))? {
                (Some(answer), _) => return Ok(answer),
                (None, _) if Instant::now() >= deadline => break,
                (None, unfinished) => work = unfinished,
            }
        }
        Err(late().into())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures_util::future::join_all;
    use kidoku_model::tables::{Blob, MemoryTables};

    use super::*;

    /// Reads up to `rows` rows, and returns how many it got.
    async fn read(queries: &Queries, rows: usize, patience: Duration) -> Result<usize, Failure> {
        let get = move |tables: &dyn Tables| {
            (0..rows).take_while(|_| tables.get(&Blob::from([1])).is_ok()).count()
        };
        queries.run(MemoryTables::default(), Instant::now() + patience, get).await
    }

    const HOUR: Duration = Duration::from_secs(3_600);

    #[tokio::test]
    async fn an_endless_scan_ends_at_its_deadline() {
        let queries = Queries::default();
        let ended = read(&queries, usize::MAX, Duration::from_millis(20)).await;
        assert!(matches!(ended, Err(Failure::Refused(_))));
    }

    #[tokio::test]
    async fn endless_scans_hold_up_no_short_query_and_end_with_their_callers() {
        let queries = Queries::default();
        let scans = join_all((0..2 * SHORT_AT_ONCE).map(|_| read(&queries, usize::MAX, HOUR)));
        tokio::select! {
            biased;
            _ = scans => unreachable!("they are endless"),
            short = read(&queries, 10, HOUR) => assert_eq!(short.unwrap(), 10),
        }
        assert_eq!(read(&queries, 2 * SHORT_ROWS, HOUR).await.unwrap(), 2 * SHORT_ROWS);
    }
}
