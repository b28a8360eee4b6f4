//! Shuffling those who already wait for an opening, or putting them back in order, when an item's terms change.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::decider::{CartDecider, save_as};
use crate::cart::rows::{Early, Item, ItemSettings, Place, Status, load_request, queue};
use crate::damage::Damage;
use crate::shard::{Filled, Role};
use crate::tables::{Stretch, Table};
use crate::value::{Name, Timestamp, Uid};

pub(super) fn draw_lot(id: Uid, seed: u64) -> u64 {
    xxh3_64_with_seed(&id.0.to_le_bytes(), seed) % queue::LOTS
}

/// Whether a change of settings may leave queued requests in an order that the new ones do not ask for.
pub(super) fn changes_order(old: &ItemSettings, new: &ItemSettings, now: Timestamp) -> bool {
    let (shuffled, shuffles) = (old.early == Early::Shuffle, new.early == Early::Shuffle);
    if now < old.starts_at { shuffled != shuffles } else { shuffles && now < new.starts_at }
}

/// Takes one bounded step through an item's queue after `last_key`, and returns the key to go on from.
pub(crate) fn reorder_step(
    decider: &mut dyn CartDecider,
    item: &Name,
    last_key: Vec<u8>,
) -> Result<Option<Vec<u8>>, Damage> {
    if decider.state().role(decider.policy()) != Role::Decides {
        return Ok(None);
    }
    if !Filled::is_whole(decider.tables(), decider.state(), Table::Queue)? {
        return Ok(Some(last_key));
    }
    let (settings, homes) = (Item::settings(decider.tables(), item)?, decider.state().homes);
    let queue = Table::Queue.about(item).all();
    let Stretch { rows, next } =
        decider.tables().stretch(queue, Some(&last_key), decider.policy().step)?;
    for (key, _) in rows {
        let id = Place::ending(&key)?.id;
        let request = load_request(decider.tables(), id)?;
        let Some(request) = request.filter(|it| it.shown(&homes) == Status::IsQueuing) else {
            continue;
        };
        let is_shuffled = settings.shuffles(request.created_at);
        if is_shuffled != request.details().is_shuffled {
            let lot = request.details().lot.or(Some(draw_lot(id, decider.stamp().0)));
            let moved = request.with_details(|it| (it.lot, it.is_shuffled) = (lot, is_shuffled));
            save_as(decider, id, moved, None)?;
        }
    }
    Ok(next)
}
