//! `Prefer: stale`: going on with what this datacenter holds, when a token or cursor names more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use http::HeaderName;
use kidoku_model::{Code, Refusal};

pub const PREFERENCE_APPLIED: HeaderName = HeaderName::from_static("preference-applied");

/// Whether a request prefers that, and whether it came to it. Copies share the latter, so the reply
/// can say so whichever of the request's calls to shards it was.
#[derive(Clone, Debug, Default)]
pub struct Stale(Option<Arc<AtomicBool>>);

impl Stale {
    pub const REFUSED: &Self = &Self(None);

    pub fn preferred() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn is_preferred(&self) -> bool {
        self.0.is_some()
    }

    /// Whether the refused call is to be made again, without the position that it waited for. A
    /// shard refuses so before it does anything.
    pub fn excuses(&self, refusal: &Refusal) -> bool {
        let excuses = self.is_preferred() && refusal.code == Code::TokenNotReached && refusal.stale;
        if excuses {
            self.apply();
        }
        excuses
    }

    pub fn apply(&self) {
        self.0.iter().for_each(|applied| applied.store(true, Relaxed));
    }

    pub fn was_applied(&self) -> bool {
        self.0.as_ref().is_some_and(|applied| applied.load(Relaxed))
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}
