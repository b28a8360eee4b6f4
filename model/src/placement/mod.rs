//! Which nodes of a datacenter should hold each shard, and which of them should lead it.
//!
//! A [`Layout`] says where the replicas are. [`Layout::plan`] gives the steps to where they should
//! be, and [`Layout::leaders`] spreads the leaders. Both depend on nothing but the layout, so nodes
//! that see the same one agree without a word.
//!
//! A plan is only advice. A shard's leader checks each step against its group as it is by then, and
//! no step takes a voter away before another has caught up in its place.

mod layout;
mod plan;
mod seating;
#[cfg(test)]
mod tests;

pub use layout::{Holders, Layout, Learner, Presence};
pub use plan::Step;

use crate::damage::Damage;
use crate::engine::{Decider, Note};
pub use crate::shard::ReplicaCount;

/// Records the operator's choice, unless the shard knows of a later one.
pub fn adopt_count(decider: &mut Decider<'_>, count: ReplicaCount) -> Result<(), Damage> {
    if decider.state().replicas < Some(count) {
        decider.note(Note::Replicas(count))?;
    }
    Ok(())
}
