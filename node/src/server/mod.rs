//! The node as a whole: it locks its folder, replays the WAL, starts a replica of each shard, and
//! hands each incoming stream or call to the right one.
//!
//! Invariants:
//!
//! - A folder is used by one process at a time, and only by the node that it is labelled for.
//! - Nothing that is damaged is served, nor deleted until another node is seen to lead its shard.
//!
//! Begin at [`Folder::lock`] and [`Node::start`]. `halves.rs` adds the replicas that splits make.

mod folder;
mod halves;
mod node;
mod rebuild;
mod status;
mod storage;

pub use folder::Folder;
pub use node::Node;
