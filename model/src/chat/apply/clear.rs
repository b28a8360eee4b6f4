//! Deleting the messages that a clear covers.

use super::message::replace_message;
use super::writer::Writer;
use crate::chat::history::{History, MessageRow, ids};
use crate::chat::rows::{Mark, MessageId, Reach};
use crate::damage::Damage;
use crate::tables::Order;
use crate::value::{Origin, Position, Stamp};

pub(crate) fn merge_clear(
    writer: &mut Writer<'_, '_>,
    stamp: Stamp,
    mark: &Mark,
) -> Result<(), Damage> {
    writer.head.cleared_at = writer.head.cleared_at.join(Position::of(stamp));
    for origin in Origin::BOTH {
        let reach = mark[origin];
        if !writer.head.clear(origin, reach) {
            continue;
        }
        // An export has no other trace of the ids that were cleared.
        writer.raise_newest(origin, reach)?;
        let rows = covered(&writer.history()?, origin, reach)?;
        for (at, message) in rows {
            replace_message(writer, at, Some(&message), None)?;
        }
        raise_floor(writer, origin)?;
    }
    Ok(())
}

fn raise_floor(writer: &mut Writer<'_, '_>, origin: Origin) -> Result<(), Damage> {
    let history = writer.history()?;
    let first = history.rows(origin, history.extent(origin), Order::Ascending).next();
    let id = first.transpose()?.map_or(MessageId::MAX, |(at, _)| at.id);
    let first = history.journal(origin, Stamp::ZERO).next();
    let stamp = first.transpose()?.map_or(Stamp::MAX, |(stamp, _)| stamp);
    let mut gaps = history.gaps;
    (writer.head.floor[origin].up_to, writer.head.floor[origin].seen) = (id, stamp);
    if writer.head.gapped {
        gaps.trim(origin, id);
        writer.save_gaps(&gaps);
    }
    Ok(())
}

/// The rows within `reach`. Either bound may be the tight one, so both are walked in step.
fn covered(history: &History<'_>, origin: Origin, reach: Reach) -> Result<Vec<MessageRow>, Damage> {
    let mut by_id = history.rows(origin, ids(MessageId::NONE, reach.up_to), Order::Ascending);
    let mut by_stamp = history.sent(origin, Stamp::ZERO, reach.seen);
    let (mut rows, mut refs) = (Vec::new(), Vec::new());
    loop {
        let Some(row) = by_id.next().transpose()? else { return Ok(rows) };
        rows.extend(reach.covers(row.0).then_some(row));
        let Some(at) = by_stamp.next().transpose()? else { break };
        refs.extend(reach.covers(at).then_some(at));
    }
    let rows = refs.into_iter().map(|at| Ok(history.get(at)?.map(|message| (at, message))));
    rows.filter_map(Result::transpose).collect()
}
