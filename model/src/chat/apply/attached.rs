//! Merging a reaction, and noting on a message that its thread has changed.

use super::message::merge_message;
use super::removed::set_journal;
use super::writer::Writer;
use crate::chat::rows::{Attached, Attachment, ChatName, FollowUp, Message, MessageRef, Reaction};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::value::Latest;

/// The row of a message that something is being attached to; `None` if it was cleared. If the
/// message has yet to arrive it gets an empty row, so that a clear finds what is attached.
fn anchor(writer: &mut Writer<'_, '_>, at: MessageRef) -> Result<Option<Message>, Damage> {
    if let Some(message) = writer.history()?.get(at)? {
        return Ok(Some(message));
    }
    merge_message(writer, at, Message::default())?;
    Ok((!writer.head.is_cleared(at)).then(Message::default))
}

fn save(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    mut attached: Attached,
    changed: Option<Attachment>,
) {
    if let Some(kind) = changed {
        let last = &mut writer.head.changed.attached[kind as usize];
        *last = last.join(writer.logged);
        let changed = attached.changed[kind as usize].join(writer.logged);
        set_journal(writer, at, &mut attached, kind, changed);
    }
    writer.head.has_attached = true;
    writer.batch.overlay.put(Attached::key(writer.chat, at), &attached);
}

pub(super) fn merge_reaction(
    writer: &mut Writer<'_, '_>,
    reaction: Reaction,
) -> Result<(), Damage> {
    let (chat, at, key) = (writer.chat, reaction.at, reaction.key(writer.chat));
    let Some(message) = anchor(writer, at)?.filter(|message| !message.is_unsent()) else {
        return Ok(());
    };
    let old: Option<Latest<bool>> = writer.batch.tables().load(&key)?;
    let is_erased = reaction.is_erased(writer.batch.tables(), chat)?;
    let is_later = reaction.is_on.stamp > old.clone().unwrap_or_default().stamp;
    let is_news = if is_erased { old.is_some() } else { is_later };
    let mut attached = writer.history()?.attached(at)?;
    if !is_news {
        // It may still be news to a device: part of a reseed brings it with no journal row.
        if attached.has_reactions {
            save(writer, at, attached, Some(Attachment::Reactions));
        }
        return Ok(());
    }
    if let Some(is_on) = old {
        attached.add_to_count(&reaction.name, -i64::from(is_on.value));
        writer.batch.overlay.delete(Reaction { is_on, ..reaction.clone() }.index_key(chat));
    }
    if is_erased {
        writer.batch.overlay.delete(key);
        save(writer, at, attached, Some(Attachment::Reactions));
        return Ok(());
    }
    attached.has_reactions = true;
    attached.add_to_count(&reaction.name, reaction.is_on.value.into());
    writer.batch.overlay.put(reaction.index_key(chat), &());
    writer.batch.overlay.put(key, &reaction.is_on);
    save(writer, at, attached, Some(Attachment::Reactions));
    // An erasure finds reactions through the user's chats, and a thread takes them from non-followers.
    if chat.is_thread() {
        writer.add_to_chats_of(&reaction.user);
    }
    if message.retired().is_some() {
        let copy = FollowUp::CopyReactions { chat: chat.clone(), from: at, last_key: None };
        writer.aftermath.follow_ups.push(copy);
    }
    Ok(())
}

/// On the parent, after any fact about the thread under `root`. Its settings and clears can come
/// long before the root in an export, and leave nothing to clean up, so they anchor nothing.
pub(super) fn note_thread(
    writer: &mut Writer<'_, '_>,
    root: MessageRef,
    adds_row: bool,
    changes_replies: bool,
) -> Result<(), Damage> {
    let message = if adds_row { anchor(writer, root)? } else { writer.history()?.get(root)? };
    if adds_row && message.as_ref().is_none_or(|message| message.retired().is_some()) {
        writer.aftermath.follow_ups.push(FollowUp::close_thread(writer.chat.thread(root)));
    }
    if message.is_some() {
        let attached = Attached { has_thread: true, ..writer.history()?.attached(root)? };
        save(writer, root, attached, changes_replies.then_some(Attachment::Thread));
    }
    Ok(())
}

pub(super) fn delete_reactions(
    batch: &mut Batch<'_>,
    chat: &ChatName,
    at: MessageRef,
    last_key: Option<&[u8]>,
    rows: usize,
) -> Result<(), Damage> {
    for (key, _) in batch.tables().stretch(Reaction::index(chat, at).all(), last_key, rows)?.rows {
        batch.overlay.delete(Reaction::of_index_key(&key)?.key(chat));
        batch.overlay.delete(key);
    }
    Ok(())
}
