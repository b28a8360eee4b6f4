//! Keeps idle, slow and half-open clients from using up the connections.
//!
//! A connection is busy while a request is being answered, which a deadline bounds. At any other
//! time it is idle, even half way through a header. The long idle are closed, and at the limit the
//! idlest make way, so a health check always gets in.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::AbortHandle;

use super::socket::SocketWatch;

/// Longer than the minute after which most clients and load balancers drop their own.
pub const IDLE_LIMIT: Duration = Duration::from_secs(75);

pub struct Activity {
    pub socket: SocketWatch,
    opened: Instant,
    /// Milliseconds after `opened`.
    last: AtomicU64,
    requests: AtomicU32,
}

impl Activity {
    pub fn touch(&self) {
        self.last.store(self.opened.elapsed().as_millis() as u64, Relaxed);
    }

    pub fn busy(&self) -> Busy<'_> {
        self.requests.fetch_add(1, Relaxed);
        Busy(self)
    }

    fn idle_since(&self) -> Option<Instant> {
        (self.requests.load(Relaxed) == 0).then(|| {
            let touched = self.opened + Duration::from_millis(self.last.load(Relaxed));
            self.socket.last_long_write().map_or(touched, |written| written.max(touched))
        })
    }
}

pub struct Busy<'a>(&'a Activity);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.touch();
        self.0.requests.fetch_sub(1, Relaxed);
    }
}

#[derive(Default)]
pub struct Connections(Mutex<HashMap<tokio::task::Id, (Arc<Activity>, AbortHandle)>>);

impl Connections {
    pub fn spawn<F>(self: &Arc<Self>, socket: SocketWatch, serve: impl FnOnce(Arc<Activity>) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let activity = Arc::new(Activity {
            socket,
            opened: Instant::now(),
            last: 0.into(),
            requests: 0.into(),
        });
        let (serving, connections) = (serve(activity.clone()), self.clone());
        let mut open = self.0.lock();
        let task = tokio::spawn(async move {
            serving.await;
            connections.0.lock().remove(&tokio::task::id());
        });
        open.insert(task.id(), (activity, task.abort_handle()));
    }

    pub fn count(&self) -> usize {
        self.0.lock().len()
    }

    /// Closes up to `most` connections that have been idle for `time`, the idlest first.
    pub fn close_idle(&self, time: Duration, most: usize) {
        let mut open = self.0.lock();
        let idle =
            open.iter().filter_map(|(id, (activity, _))| Some((activity.idle_since()?, *id)));
        let mut idle: Vec<_> = idle.filter(|(since, _)| since.elapsed() >= time).collect();
        idle.sort_unstable_by_key(|(since, _)| *since);
        for (_, id) in idle.into_iter().take(most) {
            open.remove(&id).inspect(|(_, task)| task.abort());
        }
    }
}
