//! What belongs to a shard as a whole, and what every subject (`chat`, `cart`) builds on.
//!
//! A subject is handed a [`Batch`] when it applies a fact, and a [`Context`] when it decides one.
//! Neither knows of any subject; `engine` joins them up.
//!
//! [`ShardState`] is one row, written with every batch, so it always matches the other rows. Its
//! clock and position only rise. Begin with `state.rs`.

mod backfill;
mod batch;
mod context;
mod home;
mod lineage;
mod link;
mod lost;
mod policy;
mod recount;
mod replica_count;
mod restore;
mod state;
mod sync;
mod timers;

pub(crate) use backfill::Filled;
pub(crate) use batch::{Batch, ConflictUpdate};
pub use batch::{Effects, Touched};
pub(crate) use context::Context;
pub use home::{Home, Homes, Role};
pub use lineage::Lineage;
pub(crate) use link::tail_after;
pub use link::{LinkState, ReseedProgress};
pub use lost::Lost;
pub use policy::{CartPolicy, Policy};
pub use recount::Recount;
pub use replica_count::ReplicaCount;
pub use restore::Restore;
pub(crate) use restore::RestoreStage;
pub use state::ShardState;
pub(crate) use sync::void_key;
pub use sync::{Fate, Grant, SyncMode, SyncState, Unconfirmed};
pub(crate) use timers::Timers;
