//! The index of each item's queue, which tells a request how many are ahead of it.
//!
//! A leader serves the queue from memory. This is for queries, which any replica answers. Beside a
//! row for each request it has counts for spans of turns, at two widths, so that an answer reads a
//! few hundred rows however long the queue is.
//!
//! Like an item's totals it keeps each home's external requests apart, since a forced failover takes
//! them out of the queue without touching their rows.

use std::ops::Range;

use super::index::listed;
use super::request::{Request, Status};
use super::totals::Totals;
use crate::damage::Damage;
use crate::shard::{Filled, Home, Homes, ShardState};
use crate::tables::key::Key;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Name, Uid, User};

/// How many low bits of a turn each width of span leaves out: of a stamp, 8 seconds and 64 milliseconds.
const SPAN_BITS: [u8; 2] = [33, 26];
/// A shuffle's lots are below this, and so below every stamp. They fill the spans evenly.
pub(crate) const LOTS: u64 = 1 << 40;

fn part(table: Table, item: &Name, home: Option<Home>) -> Key {
    match home {
        None => table.about(item).bytes(&[0]),
        Some(home) => table.about(item).bytes(&[1]).number(home.epoch.into()).number(home.stamp.0),
    }
}

fn spans(item: &Name, home: Option<Home>, bits: u8) -> Key {
    part(Table::QueueCount, item, home).bytes(&[bits])
}

fn waiting_row(item: &Name, home: Option<Home>, user: &User) -> Blob {
    part(Table::Waiting, item, home).last_name(user).done()
}

/// If a request is queued: the key of its row, and those of the counts that include it.
pub(crate) fn rows(id: Uid, request: &Request) -> Option<(Blob, [Blob; 3])> {
    (request.status == Status::IsQueuing).then(|| {
        let (item, home, turn) = (&request.item, request.queued_under(), request.turn());
        let [wide, narrow] =
            SPAN_BITS.map(|bits| spans(item, home, bits).number(turn >> bits).done());
        let row = part(Table::Queue, item, home).number(turn).uid(id).done();
        (row, [wide, narrow, waiting_row(item, home, &request.user)])
    })
}

/// Whether format 1 queued it. The index then lacks it until the backfill has come by.
pub(crate) fn may_be_unlisted(request: &Request) -> bool {
    request.details().lot.is_none()
}

/// How many of a user's requests are queued.
pub(crate) fn waiting(
    tables: &dyn Tables,
    homes: &Homes,
    item: &Name,
    user: &User,
) -> Result<u64, Damage> {
    let totals = Totals::load(tables, item)?;
    let counts = totals.queues(homes).map(|(home, _)| waiting_row(item, home, user));
    counts.map(|key| tables.load_or_default::<u64>(&key)).sum()
}

/// How many are queued before a request.
pub(crate) fn ahead(
    tables: &dyn Tables,
    homes: &Homes,
    id: Uid,
    request: &Request,
) -> Result<u64, Damage> {
    let (item, turn, mut count) = (&request.item, request.turn(), 0);
    if may_be_unlisted(request)
        && !Filled::is_whole(tables, &ShardState::load(tables)?, Table::Queue)?
    {
        for row in listed(tables, Table::Unfinished.key(), None) {
            let (other_id, other) = row?;
            let is_queued = other.item == *item && other.shown(homes) == Status::IsQueuing;
            count += u64::from(is_queued && (other.turn(), other_id) < (turn, id));
        }
        return Ok(count);
    }
    // Counting those behind it takes in any that are not listed yet.
    for (home, queued) in Totals::load(tables, item)?.queues(homes) {
        count += queued.saturating_sub(behind(tables, item, home, turn, id)?);
    }
    Ok(count.saturating_sub(1))
}

fn behind(
    tables: &dyn Tables,
    item: &Name,
    home: Option<Home>,
    turn: u64,
    id: Uid,
) -> Result<u64, Damage> {
    let [wide, narrow] = SPAN_BITS;
    let end_of = |bits: u8| ((turn >> bits) + 1) << bits;
    let span = |bits: u8, turn: u64| spans(item, home, bits).number(turn >> bits).done();
    let sum = |range: Range<Blob>| -> Result<u64, Damage> {
        tables.decoded::<u64>(range, Order::Ascending).map(|row| Ok(row?.1)).sum()
    };
    let queue = part(Table::Queue, item, home);
    let near = queue.clone().number(turn).uid(id).successor()..queue.number(end_of(narrow)).done();
    let near =
        tables.rows(near, Order::Ascending).try_fold(0, |count, row| row.map(|_| count + 1))?;
    Ok(near
        + sum(span(narrow, end_of(narrow))..span(narrow, end_of(wide)))?
        + sum(span(wide, end_of(wide))..spans(item, home, wide).end())?)
}
