//! How carts stand in a datacenter, over all its shards. One that does not answer counts against.

use kidoku_model::ShardId;
use kidoku_model::protocol::CartHealth;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How safe cart writes are.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CartStatus")]
pub struct Carts {
    /// Whether this datacenter decides the carts of every shard.
    pub deciding: bool,
    /// Whether the standby holds every cart write that was acknowledged or shown.
    pub in_sync: bool,
    /// `up` if every shard reaches it, else `down`; `none` without automatic failover.
    pub witness: WitnessHealth,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WitnessHealth {
    #[default]
    None,
    Up,
    Down,
}

impl Carts {
    /// `lists_witness` is what the cluster's file says, which counts only if no shard answers.
    pub fn of(shards: &[Option<CartHealth>], lists_witness: bool) -> Self {
        let all = |holds: fn(CartHealth) -> bool| shards.iter().all(|it| it.is_some_and(holds));
        let has_witness = shards.iter().flatten().map(|shard| shard.witness_up.is_some()).max();
        let witness = match has_witness.unwrap_or(lists_witness) {
            false => WitnessHealth::None,
            true if all(|shard| shard.witness_up == Some(true)) => WitnessHealth::Up,
            true => WitnessHealth::Down,
        };
        Self { deciding: all(|shard| shard.deciding), in_sync: all(|shard| shard.in_sync), witness }
    }
}

/// Why a cart write to this shard could not be decided, if it could not.
pub fn why_unserved(shard: ShardId, health: Option<CartHealth>) -> Option<String> {
    let why = match health {
        None => "has no leader that answers",
        Some(health) if health.is_served => return None,
        Some(health) if health.is_unsure => {
            "cannot know that it is still the cart home; status says what it waits for"
        }
        Some(_) => "cannot reach a cart home that decides",
    };
    Some(format!("shard {shard} {why}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shard_that_does_not_answer_counts_against() {
        let (deciding, in_sync, witness_up) = (true, true, Some(true));
        let well = Some(CartHealth { deciding, in_sync, witness_up, ..CartHealth::default() });
        let witness = WitnessHealth::Up;
        assert_eq!(Carts::of(&[well, well], true), Carts { deciding, in_sync, witness });
        let down = Carts { witness: WitnessHealth::Down, ..Carts::default() };
        assert_eq!(Carts::of(&[well, None], true), down);
        assert_eq!(Carts::of(&[None, None], true), down);
        assert_eq!(Carts::of(&[Some(CartHealth::default()), None], true), Carts::default());
    }
}
