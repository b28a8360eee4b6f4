//! Keeping the index of each item's queue in step with its requests.

use crate::cart::rows::{Place, Request, load_request, queue};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::{Blob, Row};
use crate::value::Uid;

/// Puts a request in the index or takes it out, if it is queued.
pub(super) fn set_listed(
    batch: &mut Batch<'_>,
    id: Uid,
    request: &Request,
    is_listed: bool,
) -> Result<(), Damage> {
    let Some((row, counts)) = queue::rows(id, request) else { return Ok(()) };
    if queue::may_be_unlisted(request) && batch.tables().get(&row)?.is_some() == is_listed {
        return Ok(());
    }
    batch.overlay.toggle(row, is_listed.then_some(&()));
    counts.into_iter().try_for_each(|key| add_to_count(batch, key, if is_listed { 1 } else { -1 }))
}

pub(super) fn add_to_count(batch: &mut Batch<'_>, key: Blob, change: i64) -> Result<(), Damage> {
    if change != 0 {
        let count = batch.tables().load_or_default::<u64>(&key)?.saturating_add_signed(change);
        batch.overlay.set(key, (count > 0).then_some(&count));
    }
    Ok(())
}

/// Lists an unfinished request that was queued before there was an index.
pub(crate) fn backfill_queue(batch: &mut Batch<'_>, (key, _): &Row) -> Result<(), Damage> {
    let id = Place::ending(key)?.id;
    match load_request(batch.tables(), id)?.filter(queue::may_be_unlisted) {
        Some(request) => set_listed(batch, id, &request, true),
        None => Ok(()),
    }
}
