//! Merging into a message's row, and keeping every index of messages in step.

use super::removed::update_attached;
use super::twin::update_twin;
use super::writer::Writer;
use crate::chat::message::MessageView;
use crate::chat::rows::{
    Collision, Correction, EVERYONE, Expiring, Member, Message, MessageRef, Reach, SHORTEST_GAP,
    Sent, journal_row, key_row, late_row, mention_row, pinned_row,
};
use crate::damage::Damage;
use crate::shard::ConflictUpdate;
use crate::value::Uid;

pub(crate) fn merge_message(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    piece: Message,
) -> Result<(), Damage> {
    let origin = at.origin();
    let newest = writer.head.newest[origin];
    let old = if at.stamp > newest.seen { None } else { writer.history()?.get(at)? };
    if old.is_none() {
        writer.raise_newest(origin, Reach { up_to: at.id, seen: at.stamp })?;
    }
    if writer.head.is_cleared(at) {
        return Ok(());
    }
    if piece.sent.as_ref().is_some_and(|sent| sent.late) || (old.is_none() && at.id <= newest.up_to)
    {
        writer.list_as_late(at);
    } else if old.is_none() {
        writer.head.in_order[origin] = writer.head.in_order[origin].max(at.stamp);
    }
    let mut new = old.clone().unwrap_or_default();
    new.merge(piece);
    if old.as_ref() == Some(&new) {
        return Ok(());
    }
    writer.head.chosen_ids |= at.id.0 != at.stamp.0;
    writer.head.floor[origin].up_to = writer.head.floor[origin].up_to.min(at.id);
    writer.schedule_retention(at.stamp.time());
    replace_message(writer, at, old.as_ref(), Some(&new))?;
    update_gaps(writer, at, old.as_ref(), &new)
}

/// The one place where a message's row changes.
pub(crate) fn replace_message(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: Option<&Message>,
    new: Option<&Message>,
) -> Result<(), Damage> {
    writer.batch.overlay.set(Message::key(writer.chat, at), new);
    if new.is_none() && writer.head.late.holds(at.stamp) {
        writer.batch.overlay.delete(late_row(writer.chat, at));
    }
    update_journal(writer, at, old, new);
    update_conflict(writer, at, old, new);
    update_twin(writer, at, old, new)?;
    update_mentions(writer, at, old, new);
    update_pin_and_expiry(writer, at, old, new);
    if let Some(old) = old {
        update_attached(writer, at, old, new)?;
    }
    let change = |has: fn(&Message) -> bool| {
        i64::from(new.is_some_and(has)) - i64::from(old.is_some_and(has))
    };
    let head = &mut writer.head;
    head.dead = head.dead.saturating_add_signed(change(|row| row.live().is_none()));
    let Some(sent) = new.or(old).and_then(|row| row.sent.as_ref()) else { return Ok(()) };

    let live = change(|row| row.live().is_some());
    if live > 0 && head.last.map_or(head.live == 0, |(last, _)| last < at) {
        head.last = Some((at, sent.sent_at));
    } else if live < 0 && head.last.is_some_and(|(last, _)| last == at) {
        head.last = None;
    }
    head.live = head.live.saturating_add_signed(live);

    update_key(writer, at, sent, change(|row| row.sent.is_some()))?;
    let counted = change(|row| row.counted().is_some());
    let authored = change(|row| row.sent.is_some() && !row.is_unsent());
    if counted != 0 || authored != 0 {
        let mut sender = writer.load_member(&sent.sender)?;
        sender.accounted += counted;
        sender.authored += authored;
        writer.batch.overlay.put(Member::key(writer.chat, &sent.sender), &sender);
    }
    if counted != 0 {
        count(writer, at, sent, counted);
    }
    Ok(())
}

/// A message began (`change` is 1) or ceased (-1) to count as unread.
fn count(writer: &mut Writer<'_, '_>, at: MessageRef, sent: &Sent, change: i64) {
    let (head, overlay) = (&mut writer.head, &mut writer.batch.overlay);
    head.counted = head.counted.saturating_add_signed(change);
    if head.marked.covers(at) {
        let correction = Correction { at, sender: sent.sender.clone(), change: change as i8 };
        overlay.put(Correction::key(writer.chat, head.corrections.end), &correction);
        head.corrections.end += 1;
    }
    // A member further behind than the chat is long does better to count afresh.
    while head.corrections.end - head.corrections.start > head.counted {
        overlay.delete(Correction::key(writer.chat, head.corrections.start));
        head.corrections.start += 1;
    }
}

/// The names under which the index of mentions lists a row; `None` unless it counts and mentions anyone.
fn mentioned(row: Option<&Message>) -> Option<Vec<&str>> {
    let (sent, named) = (row?.counted()?, row?.mentions());
    if sent.mention_all {
        return Some(vec![EVERYONE]);
    }
    let others = named.iter().filter(|user| **user != sent.sender);
    (!named.is_empty()).then(|| others.map(|user| &***user).collect())
}

fn update_mentions(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: Option<&Message>,
    new: Option<&Message>,
) {
    let (old, new) = (mentioned(old), mentioned(new));
    if old == new {
        return;
    }
    let (head, overlay) = (&mut writer.head, &mut writer.batch.overlay);
    head.mentioning =
        (head.mentioning + u64::from(new.is_some())).saturating_sub(old.is_some().into());
    for name in old.into_iter().flatten() {
        overlay.delete(mention_row(writer.chat, name, at));
    }
    for name in new.into_iter().flatten() {
        head.has_mention_all |= name == EVERYONE;
        overlay.put(mention_row(writer.chat, name, at), &());
    }
}

fn update_pin_and_expiry(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: Option<&Message>,
    new: Option<&Message>,
) {
    let is_pinned =
        |row: Option<&Message>| row.is_some_and(|row| row.pinned().value && row.live().is_some());
    if is_pinned(old) != is_pinned(new) {
        writer.batch.overlay.set(pinned_row(writer.chat, at), is_pinned(new).then_some(&()));
    }
    let expiry = |row: Option<&Message>| {
        Some((row.filter(|row| !row.is_unsent())?.sent.as_ref()?.expires_at?, at.stamp))
    };
    writer.set_expiry([old, new].map(expiry), || Expiring::Message(at.id));
}

fn update_journal(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: Option<&Message>,
    new: Option<&Message>,
) {
    let [old, new] = [old, new].map(|row| row.map(|row| row.journal(at)).unwrap_or_default());
    for (old, new) in old.into_iter().zip(new).filter(|(old, new)| old != new) {
        if let Some(stamp) = old {
            writer.batch.overlay.delete(journal_row(writer.chat, stamp));
        }
        if let Some(stamp) = new {
            let floor = &mut writer.head.floor[stamp.origin()].seen;
            *floor = stamp.min(*floor);
            writer.batch.overlay.put(journal_row(writer.chat, stamp), &at);
        }
    }
}

fn update_key(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    sent: &Sent,
    change: i64,
) -> Result<(), Damage> {
    let Some(key) = sent.key.as_ref().filter(|_| change != 0) else { return Ok(()) };
    let key = key_row(writer.chat, &sent.sender, key);
    let mut rows: Vec<MessageRef> = writer.batch.tables().load_or_default(&key)?;
    rows.retain(|row| *row != at);
    rows.extend((change > 0).then_some(at));
    rows.sort_by_key(|row| row.stamp);
    writer.batch.overlay.set(key, Some(&rows).filter(|rows| !rows.is_empty()));
    Ok(())
}

fn update_conflict(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: Option<&Message>,
    new: Option<&Message>,
) {
    let conflict = |row: Option<&Message>| {
        let row = row.filter(|row| !row.is_unsent())?;
        let retired = row.retired().filter(|retired| retired.conflict)?;
        let MessageView {
            chat, id, sender, body, sent_at, key, mentions, silent, edited_at, ..
        } = MessageView::of(writer.chat, (at, row.clone()))?;
        let kept = retired.into.id;
        Some((
            0,
            Collision { chat, id, sender, body, sent_at, key, mentions, silent, edited_at, kept },
        ))
    };
    let (old, new) = (conflict(old), conflict(new));
    if old != new {
        let id = Uid::derive(writer.chat.slot(), &[&Message::key(writer.chat, at)]);
        writer.aftermath.conflicts.push(ConflictUpdate { id, open: new });
    }
}

fn update_gaps(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: Option<&Message>,
    new: &Message,
) -> Result<(), Damage> {
    let was_live = old.map(|old| old.live().is_some());
    let gaps = match new.live().is_some() {
        true if writer.head.gapped && was_live != Some(true) => {
            let mut gaps = writer.history()?.gaps;
            gaps.split(at).then_some(gaps)
        }
        false if writer.head.dead >= SHORTEST_GAP && was_live != Some(false) => {
            writer.history()?.gaps_widened_at(at)?
        }
        _ => None,
    };
    if let Some(gaps) = gaps {
        writer.save_gaps(&gaps);
    }
    Ok(())
}
