//! Forgetting finished requests. One rising watermark voids them, also when they arrive later,
//! so no tombstone has to outlive them.

use std::ops::Range;

use super::supply::Restock;
use crate::cart::query::Place;
use crate::cart::rows::Births;
use crate::engine::{Change, Decider, Ledger, Policy};
use crate::error::Damage;
use crate::shard::{Role, ShardState};
use crate::tables::key::Table;
use crate::tables::{Blob, Order, Tables};
use crate::value::{Stamp, Timestamp};

/// The rows of the age index in `(after, through]`.
fn born_within(after: Stamp, through: Stamp) -> Range<Blob> {
    Table::Age.key().number(after.0 + 1).done()..Table::Age.key().number(through.0 + 1).done()
}

pub(crate) fn raise_watermark(ledger: &mut Ledger<'_>, watermark: Stamp) -> Result<(), Damage> {
    let void =
        ledger.tables().rows(born_within(ledger.state.watermark, watermark), Order::Ascending);
    let void: Vec<_> = void.collect::<Result<_, _>>()?;
    ledger.state.watermark = ledger.state.watermark.max(watermark);
    for (key, _) in void {
        let Place { born, id } = Place::ending(&key)?;
        ledger.change_request(id, |births| births.0.retain(|request| request.born != born))?;
        if ledger.tables().get(&Restock::key(id))?.is_some() {
            ledger.overlay.delete(Restock::key(id));
            ledger.overlay.delete(key);
        }
    }
    Ok(())
}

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
    // Both births of one id go together, or the one that lost would come back.
    let (mut watermark, mut must_reach) = (None, Stamp::ZERO);
    for (count, row) in
        tables.rows(born_within(state.watermark, cutoff), Order::Ascending).enumerate()
    {
        let Place { born, id } = Place::ending(&row?.0)?;
        let births = Births::load(tables, id)?;
        let is_in_use =
            births.standing().is_some_and(|request| request.is_open() || request.stamp > cutoff);
        if is_in_use || (count >= policy.step && watermark.is_some()) {
            break;
        }
        let forgettable = births.0.iter().filter(|request| request.can_be_forgotten());
        must_reach = forgettable.map(|request| request.born).fold(must_reach, Stamp::max);
        if born >= must_reach {
            watermark = Some(born);
        }
    }
    Ok(watermark)
}

impl Decider<'_> {
    /// Call this only when caught up with the other datacenter: a request that an earlier home
    /// acknowledged would otherwise be void before it arrived.
    pub fn forget(&mut self) -> Result<(), Damage> {
        match forgettable(self.tables(), self.policy, self.now)? {
            Some(watermark) => self.emit(Change::Watermark(watermark)),
            None => Ok(()),
        }
    }
}
