//! The write-ahead log: one for all of a node's shards, so that one fsync serves them all.
//!
//! The log is a run of checksummed frames, cut into segment files that are named after their
//! first byte's [`Lsn`]. Appending only fills a buffer; one thread writes and syncs whatever has
//! gathered, so batches grow with the load and nobody waits for a timer.
//!
//! Invariants:
//!
//! - Each write is synced before the next begins, which lets recovery tell a torn tail from damage.
//! - The last segment always has room for a frame's header after its last frame, even a torn one.
//!   That is how recovery knows a file that was cut short; `mark.rs` is how it knows one that was zeroed.
//! - After one failed write or sync, nothing more is written.
//!
//! Begin at `log.rs`; `frame.rs` has the format. This folder uses nothing else in the crate, since
//! the fuzzer includes it by path.

pub mod disk;
mod error;
mod frame;
mod log;
mod lsn;
mod mark;
mod recover;
mod shared;
#[cfg(test)]
mod simulated;
#[cfg(test)]
mod tests;
mod writer;

pub use disk::RealDisk;
pub use error::WalError;
pub use log::Wal;
pub use lsn::Lsn;
pub use recover::Tail;
