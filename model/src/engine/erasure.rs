//! Bringing an erasure to every shard of both datacenters.
//!
//! The first shard notes the call, a proxy carries it to each shard, and the note is then removed. If
//! that proxy dies, another finds the note and carries on. Each shard's link tells the other datacenter.

use super::decider::Decider;
use super::fact::Change;
use super::note::{Chore, Note};
use crate::chat::{Erased, Erasure};
use crate::damage::Damage;
use crate::shard::Context;
use crate::tables::key::Parts;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Latest, Listing, Position, Stamp, Uid, User};

const MOST_LISTED: u16 = 16;

fn erasing_key(user: &User) -> Blob {
    Table::Erasing.key().last_name(user).done()
}

pub(crate) fn begin_erasure(decider: &mut Decider<'_>, user: &User) -> Result<Stamp, Damage> {
    let call = decider.stamp();
    decider.note(Note::Clock(call))?;
    decider.note(Note::Erasing(user.clone(), Some(call)))?;
    Ok(call)
}

pub(crate) fn end_erasure(
    decider: &mut Decider<'_>,
    user: &User,
    call: Stamp,
) -> Result<(), Damage> {
    if decider.tables().load(&erasing_key(user))? == Some(call) {
        decider.note(Note::Erasing(user.clone(), None))?;
    }
    Ok(())
}

pub(crate) fn unfinished_erasures(tables: &dyn Tables) -> Result<Listing<(User, Stamp)>, Damage> {
    let rows = tables.decoded(Table::Erasing.key().all(), Order::Ascending).map(|row| {
        let (key, call) = row?;
        Ok((User(Parts::of(&key).last_name()?), call))
    });
    Listing::take(rows, MOST_LISTED)
}

/// Has this datacenter hear of every erasure of `user` that the shard knows of, and of `call`.
/// If that is news, it starts the chore that erases them. Returns that chore's id.
pub(crate) fn hear_of_erasure(
    decider: &mut Decider<'_>,
    user: &User,
    call: Option<Stamp>,
) -> Result<Uid, Damage> {
    let (held, origin) = (Erased::load(decider.tables(), user)?, decider.policy().origin);
    let calls = held.calls().join(call.map(Position::of).unwrap_or_default());
    let chore = Chore::Erase(Erasure::new(user.clone()));
    let id = chore.id();
    if held.0[origin].value != calls {
        let mut piece = Erased::default();
        piece.0[origin] = Latest::new(decider.stamp(), calls);
        decider.emit(Change::Erased(user.clone(), piece))?;
        decider.note(Note::Chore(id, Some(chore)))?;
    }
    Ok(id)
}
