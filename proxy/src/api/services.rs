//! The parts of the proxy that a handler may call on.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tokio_util::sync::CancellationToken;

use crate::admin::{Drills, Readiness};
use crate::cart::{Blocks, Claims, Orders, Worker};
use crate::cluster::Cluster;
use crate::erase::Eraser;
use crate::events::Hub;
use crate::http::{ReplyBudget, Seal};
use crate::observe::{Census, Insights, Meter, RequestMetrics, Siblings};
use crate::read::{Cache, Hedger, Reader};
use crate::write::Writer;

/// It has no behaviour of its own, and nothing outside `api/` is handed it.
pub struct Services {
    pub cluster: Arc<Cluster>,
    /// The setting `cluster.id`.
    pub cluster_id: String,
    pub reader: Arc<Reader>,
    pub writer: Arc<Writer>,
    pub eraser: Arc<Eraser>,
    pub seal: Seal,
    pub replies: Arc<ReplyBudget>,
    pub chat_hub: Arc<Hub>,
    pub cart_hub: Arc<Hub>,
    pub blocks: Arc<Blocks>,
    pub claims: Claims,
    pub orders: Arc<Orders>,
    pub drills: Drills,
    pub readiness: Readiness,
    pub insights: Arc<Insights>,
    pub meter: Arc<Meter>,
    pub census: Arc<Census>,
    pub siblings: Arc<Siblings>,
    /// A source that makes this many cart requests a minute is listed as a bot.
    pub bot_per_minute: u64,
    pub stopping: CancellationToken,

    // For `/metrics`.
    pub metrics: Arc<RequestMetrics>,
    pub cache: Arc<Cache>,
    pub hedger: Arc<Hedger>,
    pub worker: Option<Arc<Worker>>,
    pub reload_failed: AtomicBool,
}
