//! Lets concurrent callers share one fetch, through moka's `try_get_with`.

use std::future::poll_fn;
use std::hash::Hash;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;

use foldhash::fast::RandomState;
use kidoku_model::Refusal;

/// When the caller that fetches is cancelled, moka wakes the waiting ones and one takes over. It
/// panics when a caller has seen 200 such cancellations, which clients that hang up on a stalled
/// shard can bring about. So a caller stops waiting for others after this many wake-ups.
const MOST_WAKE_UPS: u32 = 100;

/// A moka cache with no capacity, which joins concurrent calls and keeps nothing.
pub struct SingleFlight<K, V>(moka::future::Cache<K, V, RandomState>);

impl<K, V> SingleFlight<K, V>
where
    K: Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    pub fn new() -> Self {
        let builder = moka::future::Cache::builder().max_capacity(0);
        Self(builder.build_with_hasher(RandomState::default()))
    }

    /// Runs `fetch`, unless one for `key` is under way and succeeds. A failure is not shared,
    /// since it may be due to the other caller's deadline.
    pub async fn run(
        &self,
        key: K,
        fetch: impl Future<Output = Result<V, Refusal>>,
    ) -> Result<V, Refusal> {
        let (mut fetch, is_fetching) = (pin!(fetch), AtomicBool::new(false));
        let shared = {
            let mut shared = pin!(self.0.try_get_with(key, async {
                is_fetching.store(true, Relaxed);
                fetch.as_mut().await
            }));
            let mut wake_ups = 0;
            poll_fn(|context| {
                wake_ups += 1;
                if wake_ups > MOST_WAKE_UPS && !is_fetching.load(Relaxed) {
                    return Poll::Ready(None);
                }
                shared.as_mut().poll(context).map(Some)
            })
            .await
        };
        match shared {
            Some(Ok(value)) => Ok(value),
            Some(Err(refusal)) if is_fetching.load(Relaxed) => Err(Arc::unwrap_or_clone(refusal)),
            _ => fetch.await,
        }
    }
}
