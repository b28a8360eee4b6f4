//! The state of a shard as a whole.

mod home;
mod state;

pub use home::{Home, Homes, Role};
pub use state::ShardState;
