//! What a replica does only while it leads. All of it is built on a lease when a term begins, and
//! dropped when the term ends.
//!
//! Begin at `proposer.rs`, the one task that decides. `write.rs`, `read.rs` and `poll.rs` take the
//! callers' calls; `term.rs` puts the parts together, and `leadership.rs` starts and ends terms.
//!
//! Invariants:
//!
//! - A leader decides only after it has applied an entry of its own term.
//! - Every reply waits for the entry that it rests on, or for a check of the lease.
//! - A proposal is sent to another leader only if it cannot reach this one's log (`proposal.rs`).
//! - One about carts also waits until the standby has them (`sync.rs`).
//! - Waiting for the other datacenter happens in the caller's task, never in the proposer, and
//!   ends with the term.

mod admission;
mod forget;
mod forward;
mod leadership;
mod peer;
mod poll;
mod proposal;
mod proposer;
mod read;
pub mod split;
mod sync;
mod term;
mod write;

pub use leadership::Leadership;
pub use term::Leader;
