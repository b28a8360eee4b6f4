//! What is counted on the path of every request.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use http::Method;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

use crate::http::HttpReply;

pub type Labels = Vec<(&'static str, String)>;

pub struct RequestMetrics {
    pub(super) latencies: Family<Labels, Histogram, fn() -> Histogram>,
    /// Each route's member of that family, once it has been called.
    by_route: Vec<OnceLock<Histogram>>,
    /// By the first digit of the status.
    pub(super) replies: [AtomicU64; 6],
    /// By `CacheResult`.
    pub(super) cache: [AtomicU64; 3],
}

impl RequestMetrics {
    pub fn new(routes: usize) -> Self {
        Self {
            latencies: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.000_125, 2.0, 17))
            }),
            by_route: (0..routes).map(|_| OnceLock::new()).collect(),
            replies: Default::default(),
            cache: Default::default(),
        }
    }

    /// `index`, `method` and `path` are those of the request's route.
    pub fn observe(
        &self,
        index: usize,
        method: &Method,
        path: &str,
        reply: &HttpReply,
        latency: Duration,
    ) {
        let labels = || vec![("method", method.to_string()), ("route", path.to_owned())];
        let histogram =
            self.by_route[index].get_or_init(|| self.latencies.get_or_create(&labels()).clone());
        histogram.observe(latency.as_secs_f64());
        self.replies[usize::from(reply.status.as_u16() / 100)].fetch_add(1, Relaxed);
        if let Some(result) = reply.cache {
            self.cache[result as usize].fetch_add(1, Relaxed);
        }
    }
}
