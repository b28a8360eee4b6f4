//! Answering queries. Begin at [`Reader::read`].
//!
//! A query about one chat, item or request goes to one shard, by way of the cache. A query about a
//! user or a list goes to all of them, in one call to each node (`bundle.rs`), and their answers are
//! merged (`gather.rs`). Where any replica may answer, a slow one is raced against another (`hedge.rs`).
//!
//! No answer is older than its consistency level or its token allows. In particular a cached one
//! reflects every write that this proxy has acknowledged, and is served only while the shard's feed
//! is live. `tests/consistency.rs` races fills, writes and feeds against that rule.

mod bundle;
mod cache;
mod gather;
mod hedge;
mod reader;
mod wake;

pub use cache::{Cache, Entry};
pub use hedge::Hedger;
pub use reader::{Reader, is_pending, is_queued};
pub use wake::wake;
