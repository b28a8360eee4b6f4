//! The operator's jobs that take more than one call to a shard: status, drill, backup and restore,
//! verification, and the built-in pages. Their routes are in `api/routes/admin/`.
//!
//! None keeps state in the proxy that a restart could lose: a drill's cut heals by itself, and a
//! backup's progress is held by the nodes. Begin with `status.rs`, the simplest.

pub mod backup;
mod carts;
pub mod dashboard;
mod drill;
mod files;
pub mod follow;
pub mod growth;
mod readiness;
pub mod reference;
mod status;
pub mod verify;

pub use carts::WitnessHealth;
pub use drill::{DrillReport, Drills};
pub use readiness::Readiness;
pub use status::{Shard, Status};
