//! Replicated rows as facts.

mod audit;
mod backup;
mod rows;

pub use audit::{Digests, Recount};
pub use backup::{BackupError, BackupReader, BackupWriter};
pub use rows::{Export, is_empty};
