//! The cart facts that a home decided but never showed, and that its peer took over without.
//!
//! The old home undoes them as soon as it hears of the takeover. They stay in its log, so it remembers
//! their stamps, and leaves them out of frames and events.

use super::link::own_tally;
use crate::cart::RowId;
use crate::damage::Damage;
use crate::engine::{Change, Decider, Note, Record};
use crate::shard::{Context, Grant};
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::Stamp;

/// The ranges of our stamps that hold void facts, each as `(after, through]`.
pub struct Void(Vec<(Stamp, Stamp)>);

impl Void {
    /// Those that end after `stamp`. There is at most one for each takeover.
    pub fn after(tables: &dyn Tables, stamp: Stamp) -> Result<Self, Damage> {
        let keys = Table::Void.key().after(Some(stamp), |key, stamp| key.number(stamp.0));
        let ranges = tables.decoded(keys, Order::Ascending).map(|row| {
            let (key, after) = row?;
            Ok((after, Stamp(Parts::of(&key).number()?)))
        });
        ranges.collect::<Result<_, Damage>>().map(Self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn holds(&self, record: &Record<'_>) -> Result<bool, Damage> {
        let covers = |(after, through): &(Stamp, Stamp)| {
            through.origin() == record.stamp.origin()
                && (*after < record.stamp && record.stamp <= *through)
        };
        Ok(self.0.iter().any(covers)
            && matches!(&record.fact()?.change, Change::Cart(it) if RowId::of(it).is_some()))
    }
}

/// Undoes what the peer's takeover made void, unless that has been done.
pub(super) fn yield_to(decider: &mut Decider<'_>, grant: Grant) -> Result<(), Damage> {
    let Grant { home, cut } = grant;
    // A backup may hold either site's grant.
    if home.datacenter == decider.policy().origin || home.stamp <= decider.state().sync.yielded {
        return Ok(());
    }
    decider.note(Note::Yield { to: Some(home), cut, through: own_tally(decider).stamp })
}

/// For an old copy, all of whose facts the peer has passed. Those that it has no confirmation of may
/// be void by a takeover that nobody remembers. The reseed brings back the others.
pub(super) fn undo_unconfirmed(decider: &mut Decider<'_>) -> Result<(), Damage> {
    let (sync, cut) = (decider.state().sync, decider.state().settled());
    if !sync.keeps_undo || sync.last_written <= cut {
        return Ok(());
    }
    decider.note(Note::Yield { to: None, cut, through: own_tally(decider).stamp })
}
