//! The index of each item's queue, which tells a request how many are ahead of it.
//!
//! A leader serves the queue from memory. This is for queries, which any replica answers. Beside a
//! row for each request it has counts for spans of turns, at two widths, so that an answer reads a
//! few hundred rows however long the queue is.

use std::ops::Range;

use super::request::{Request, Status};
use crate::damage::Damage;
use crate::tables::key::Key;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Name, Uid, User};

/// How many low bits of a turn each width of span leaves out: of a stamp, 8 seconds and 64 milliseconds.
const SPAN_BITS: [u8; 2] = [33, 26];
/// A shuffle's turns are below this, and so below every stamp. They fill the spans evenly.
pub(crate) const SHUFFLED_TURNS: u64 = 1 << 40;

/// Its turn, if the index lists it. Format 1 gave none, so what it queued is not listed.
pub(crate) fn listed_turn(request: &Request) -> Option<u64> {
    request.details().turn.filter(|_| request.status == Status::IsQueuing)
}

pub(crate) fn queue_row(item: &Name, turn: u64, id: Uid) -> Blob {
    Table::Queue.about(item).number(turn).uid(id).done()
}

fn spans(item: &Name, bits: u8) -> Key {
    Table::QueueCount.about(item).bytes(&[bits])
}

/// The keys of the counts that include a queued request.
pub(crate) fn count_rows(item: &Name, user: &User, turn: u64) -> [Blob; 3] {
    let [wide, narrow] = SPAN_BITS.map(|bits| spans(item, bits).number(turn >> bits).done());
    [wide, narrow, waiting_row(item, user)]
}

pub(crate) fn waiting_row(item: &Name, user: &User) -> Blob {
    Table::Waiting.about(item).last_name(user).done()
}

/// How many are queued behind a request.
pub(crate) fn behind(tables: &dyn Tables, item: &Name, turn: u64, id: Uid) -> Result<u64, Damage> {
    let [wide, narrow] = SPAN_BITS;
    let end_of = |bits: u8| ((turn >> bits) + 1) << bits;
    let span = |bits: u8, turn: u64| spans(item, bits).number(turn >> bits).done();
    let sum = |range: Range<Blob>| -> Result<u64, Damage> {
        tables.decoded::<u64>(range, Order::Ascending).map(|row| Ok(row?.1)).sum()
    };
    let queue = Table::Queue.about(item);
    let near = queue.clone().number(turn).uid(id).successor()..queue.number(end_of(narrow)).done();
    let near =
        tables.rows(near, Order::Ascending).try_fold(0, |count, row| row.map(|_| count + 1))?;
    Ok(near
        + sum(span(narrow, end_of(narrow))..span(narrow, end_of(wide)))?
        + sum(span(wide, end_of(wide))..spans(item, wide).end())?)
}
