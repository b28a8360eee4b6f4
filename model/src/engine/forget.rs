//! The home's rounds through finished requests and ended blocks, to forget them.
//!
//! A round goes in steps. Most steps find nothing, so a node takes each on a view first, and
//! proposes it only if it does.

use super::decider::Decider;
use super::fact::Change;
use crate::damage::Damage;
use crate::shard::{Context, Policy, Role, ShardState};
use crate::tables::Tables;
use crate::value::{Position, Stamp, Timestamp};
use crate::{block, cart};

/// How far a round has come. The default is its start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Round {
    requests: Stamp,
    blocks: Vec<u8>,
}

impl Round {
    /// The facts that the next step would make, and the round after it.
    pub fn step(
        &self,
        tables: &dyn Tables,
        policy: &Policy,
        now: Timestamp,
        shared: Position,
    ) -> Result<(Vec<Change>, Self), Damage> {
        if ShardState::load(tables)?.role(policy) != Role::Decides {
            return Ok(Default::default());
        }
        let settled = shared.0.into_iter().fold(Stamp::ZERO, Stamp::max);
        let latest = cart::last_settled_birth(tables, shared[policy.origin])?;
        let (ranges, requests) = cart::forgettable(tables, policy, now, self.requests, latest)?;
        let (swept, blocks) = block::ended(tables, policy.step, now, settled, &self.blocks)?;
        let facts =
            ranges.into_iter().map(Change::Forgotten).chain(swept.into_iter().map(Change::Swept));
        let next =
            Self { requests: requests.unwrap_or_default(), blocks: blocks.unwrap_or_default() };
        Ok((facts.collect(), next))
    }
}

/// Takes a step of a round. The other datacenter must hold `shared`, and this one all that the
/// other had acknowledged by then: a write that is still on its way would be void before it arrived.
pub fn forget(decider: &mut Decider<'_>, round: &Round, shared: Position) -> Result<Round, Damage> {
    if decider.agenda().is_time_unsettled {
        return Ok(Round::default());
    }
    let (facts, next) = round.step(decider.tables(), decider.policy(), decider.now(), shared)?;
    facts.into_iter().try_for_each(|fact| decider.emit(fact))?;
    Ok(next)
}
