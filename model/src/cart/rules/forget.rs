//! Forgetting finished requests. One rising watermark voids them, also when they arrive later,
//! so no tombstone has to outlive them.

use crate::cart::rows::{Place, RequestVersions, born_within};
use crate::damage::Damage;
use crate::shard::{Policy, Role, ShardState};
use crate::tables::{Order, Tables};
use crate::value::{Stamp, Timestamp};

/// The next watermark, if it can rise: a step at most, and below the oldest request that is
/// unfinished, held, or was changed within `cart.keep`.
pub fn forgettable(
    tables: &dyn Tables,
    policy: &Policy,
    now: Timestamp,
) -> Result<Option<Stamp>, Damage> {
    let (state, cutoff) = (ShardState::load(tables)?, Stamp::at(now - policy.carts.keep));
    if state.role(policy) != Role::Decides {
        return Ok(None);
    }
    // Both versions of one id go together, or the one that lost would come back.
    let (mut watermark, mut must_reach) = (None, Stamp::ZERO);
    for (count, row) in
        tables.rows(born_within(state.watermark, cutoff), Order::Ascending).enumerate()
    {
        let Place { born, id } = Place::ending(&row?.0)?;
        let versions = RequestVersions::load(tables, id)?;
        let is_in_use =
            versions.current().is_some_and(|request| request.is_open() || request.stamp > cutoff);
        if is_in_use || (count >= policy.step && watermark.is_some()) {
            break;
        }
        let forgettable = versions.0.iter().filter(|request| request.can_be_forgotten());
        must_reach = forgettable.map(|request| request.born).fold(must_reach, Stamp::max);
        if born >= must_reach {
            watermark = Some(born);
        }
    }
    Ok(watermark)
}
