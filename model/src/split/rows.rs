//! Which half each row belongs to. Its key alone says so.

use std::ops::Range;

use crate::cart::{Owned, Place};
use crate::chat::ChatName;
use crate::damage::Damage;
use crate::tables::key::Parts;
use crate::tables::{Blob, Rows, Table};
use crate::value::{ShardId, Slot, Uid};

/// Where a table's keys have their slot.
enum Placing {
    /// In their first two bytes, shifted left by this many bits. A half's rows are then one range.
    Leads(u32),
    Within(fn(&[u8]) -> Result<Slot, Damage>),
    /// Both halves keep every row.
    Shared,
}

fn placing(table: Table) -> Placing {
    use Table::*;
    match table {
        Head | Settings | Message | Member | Journal | MessageKey | Mention | Correction | Gaps
        | Retained | Late | Twin | ClearedSend | Reaction | Reactor | Attached
        | AttachedJournal | Pinned | Banned | Rush | Totals | Taken | ItemRequest | Order
        | Queue | QueueCount | Waiting => Placing::Leads(0),
        Request | Restock | Overwrite | Dismissal | Conflict | Disagreement => {
            Placing::Leads(Uid::SLOT_SHIFT - (u128::BITS - u16::BITS))
        }
        Item | HotItem | OpenOrder => Placing::Within(|key| Ok(Slot::of_bytes(&key[1..]))),
        Held | Age | ClaimKey | Unfinished => Placing::Within(last_request),
        Owned => Placing::Within(owned),
        UserChat => Placing::Within(|key| users_chat(key, 0)),
        // Past a list, a time and an id; and past a kind, an origin and a stamp.
        InboxOrder => Placing::Within(|key| users_chat(key, 1 + 8 + 8)),
        InboxChange => Placing::Within(|key| users_chat(key, 1 + 1 + 8)),
        Expiry => Placing::Within(|key| last_chat(Parts::of(key), 8 + 8)),
        // Past a stamp, and the table of the key that follows.
        ClearedAge => Placing::Within(|key| Parts::of(key).skip(8 + 1)?.slot()),
        Block | Swept | BlockJournal | Erasing => Placing::Within(|_| Ok(Slot::FIRST)),
        State | Applied | Backfill | Restore | Reseed | Forgotten | Erased | Void | Heavy => {
            Placing::Shared
        }
        // Whoever reads these passes over the other half's, and they are deleted in time.
        Chore | Undo | Tail | InboxEntry => Placing::Shared,
        // A shard notes checks of orders and lines that lie in any other. Doing one twice is harmless.
        Unchecked => Placing::Shared,
    }
}

fn last_request(key: &[u8]) -> Result<Slot, Damage> {
    Ok(Place::ending(key)?.id.slot())
}

fn last_chat(parts: Parts<'_>, past: usize) -> Result<Slot, Damage> {
    Ok(ChatName::slot_of_key_bytes(parts.skip(past)?.rest()))
}

fn users_chat(key: &[u8], past: usize) -> Result<Slot, Damage> {
    last_chat(Parts::of(key).skip_name()?, past)
}

fn owned(key: &[u8]) -> Result<Slot, Damage> {
    let mut parts = Parts::of(key).skip_name()?;
    match parts.byte()? == Owned::Order as u8 {
        true => Ok(Slot::of_bytes(parts.rest())),
        false => last_request(key),
    }
}

fn placing_of(key: &[u8]) -> Placing {
    key.first().and_then(|number| Table::from_repr(*number)).map_or(Placing::Shared, placing)
}

/// A key that cannot be read is kept, so that whoever uses it finds the damage.
pub fn is_own_row(half: ShardId, key: &[u8]) -> bool {
    let slot = match placing_of(key) {
        Placing::Leads(shift) => Parts::of(key).slot().map(|slot| Slot(slot.0 >> shift)),
        Placing::Within(slot_of) => slot_of(key),
        Placing::Shared => return true,
    };
    slot.ok().is_none_or(|slot| half.holds(slot))
}

/// Those of the rows in `range`, which lies in one table, that belong to `half`.
pub fn own_rows<'a>(
    half: ShardId,
    range: Range<Blob>,
    scan: impl FnOnce(Range<Blob>) -> Rows<'a>,
) -> Rows<'a> {
    match placing_of(&range.start) {
        Placing::Leads(shift) => {
            // The slot past the last may carry into the table's byte, which ends the table.
            let (table, [first, last]) = (u32::from(range.start[0]) << u16::BITS, half.slots());
            let key = |slot| Blob::new(&(table + (u32::from(slot) << shift)).to_be_bytes()[1..]);
            let own = range.start.max(key(first))..range.end.min(key(last + 1));
            if own.is_empty() { Box::new(std::iter::empty()) } else { scan(own) }
        }
        Placing::Within(_) => Box::new(
            scan(range).filter(move |row| !matches!(row, Ok((key, _)) if !is_own_row(half, key))),
        ),
        Placing::Shared => scan(range),
    }
}
