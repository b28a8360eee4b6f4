//! One shard on one node: a [`Replica`] always, and a [`Term`] while that replica leads.

mod admin;
mod group;
mod leader;
mod replica;

pub use crate::raft::applied_log::Recent;
pub use crate::store::{Feed, ShardFolder};
use leader::term::Term;
pub use replica::{Caller, Replica, Via};
