//! Splitting a shard in two. Nothing is copied: each half starts with all of the shard's rows, state and
//! log, and from then on leaves out what belongs to the other.
//!
//! - A split is a note, alone in its entry. Applying it turns the shard into its left half, and
//!   [`right_half`] says what the other starts with.
//! - It is one datacenter's own affair. The link joins only equal shards, so the other follows suit
//!   wherever it stands, and each half then ships its part of what the shard had not.
//! - A row of the other half is absent to every reader (`rows.rs`), until storage drops it.
//!
//! `docs/design/split.md` gives the reasons.

mod facts;
mod rows;

pub(crate) use facts::is_own;
pub use facts::own_entry;
pub use rows::{is_own_row, own_rows};

use crate::codec::Stored;
use crate::damage::Damage;
use crate::engine::{Agenda, Decider, Entry, Note};
use crate::shard::{Lineage, Policy, ShardState};
use crate::tables::{Row, Table, Tables, Writes};
use crate::value::{ShardId, Timestamp};

/// The entry that makes these tables those of `half`. No other may be under way.
pub fn entry(tables: &dyn Tables, policy: &Policy, half: ShardId) -> Result<Entry, Damage> {
    let mut agenda = Agenda::default();
    let mut decider = Decider::open(tables, &mut agenda, policy, Timestamp::default())?;
    decider.note(Note::Split(half))?;
    Ok(decider.close()?.ok_or(Damage::Malformed("split"))?.0)
}

/// If an entry that leads from `before` to `after` is a split: the right half, and the writes and the
/// state that it takes in place of the entry's own.
pub fn right_half(
    before: &ShardState,
    (writes, after): (&Writes, &ShardState),
) -> Option<(ShardId, Writes, ShardState)> {
    let left = after.lineage.half.filter(|left| before.lineage.half != Some(*left))?;
    let right = left.parent()?.halves()[1];
    let lineage = Lineage { half: Some(right), wanted: 0, ..after.lineage };
    let (state, key) = (ShardState { lineage, ..*after }, Table::State.key().done());
    let others = writes.iter().filter(|(written, _)| *written != key).cloned();
    Some((right, others.chain([(key.clone(), Some(state.encode().into()))]).collect(), state))
}

/// The one row of a half that starts with nothing, since all of its replicas were lost.
pub fn empty_half(half: ShardId) -> Row {
    let lineage = Lineage { half: Some(half), ..Lineage::default() };
    let state = ShardState { lineage, ..ShardState::default() };
    (Table::State.key().done(), state.encode().into())
}

/// Records how many shards there should be, so that any proxy can carry the work on.
pub fn want(decider: &mut Decider<'_>, count: u16) -> Result<(), Damage> {
    decider.note(Note::WantShards(count))
}
