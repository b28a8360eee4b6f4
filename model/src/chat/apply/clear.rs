//! Deleting the messages that a clear covers.

use super::message::replace_message;
use super::writer::Writer;
use crate::chat::history::{History, MessageRow, ids};
use crate::chat::rows::{ClearedSend, Mark, Message, MessageId, MessageRef, Reach, Sent};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::Order;
use crate::tables::key::Parts;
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
            remember_send(writer, at, message)?;
        }
        raise_floor(writer, origin)?;
    }
    Ok(())
}

/// Imports are not retried, and a copy that gave way lives on in its twin.
fn remember_send(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    message: Message,
) -> Result<(), Damage> {
    let is_recent = at.stamp.time() + ClearedSend::KEEP > writer.batch.state.clock.time();
    let stands = message.stands();
    let Some(sent) = message.sent.filter(|sent| is_recent && stands && !sent.imported) else {
        return Ok(());
    };
    let by_id = (at.id.0 != at.stamp.0).then(|| ClearedSend::key_by_id(writer.chat, at.id));
    let by_key =
        sent.key.as_ref().map(|key| ClearedSend::key_by_key(writer.chat, &sent.sender, key));
    let cleared = ClearedSend { at, sent: Sent { body: None, ..sent } };
    for key in by_id.into_iter().chain(by_key) {
        let held: Option<ClearedSend> = writer.batch.tables().load(&key)?;
        if held.as_ref().is_none_or(|held| held.at.stamp < at.stamp) {
            if let Some(held) = held {
                writer.batch.overlay.delete(ClearedSend::age_row(held.at.stamp, &key));
            }
            writer.batch.overlay.put(ClearedSend::age_row(at.stamp, &key), &());
            writer.batch.overlay.put(key, &cleared);
        }
    }
    Ok(())
}

/// Forgets the cleared messages that were sent in `(after, through]`.
pub(crate) fn forget_sends(
    batch: &mut Batch<'_>,
    after: Stamp,
    through: Stamp,
) -> Result<(), Damage> {
    let rows = batch.tables().rows(ClearedSend::sent_within(after, through), Order::Ascending);
    for (age, _) in rows.collect::<Result<Vec<_>, _>>()? {
        let mut parts = Parts::of(&age);
        parts.number()?;
        batch.overlay.delete(parts.rest().into());
        batch.overlay.delete(age);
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
