//! A shard's replicated rows, turned back into facts: what reseeds, backups and digests are made of.
//!
//! Facts merge in any order and with any repeats, so an export can be imported into a shard that
//! already holds part of it. Derived rows are never exported: `apply` makes them again.
//!
//! Begin with `rows.rs`.

mod audit;
mod backup;
mod headroom;
mod rows;

pub use audit::{Digests, recount};
pub use backup::{BackupError, BackupReader, BackupWriter};
pub use headroom::{NoHeadroom, check_headroom};
pub use rows::{Export, is_empty};
