//! What is attached to a message, when that message is unsent, cleared or gives way to a twin.

use super::writer::Writer;
use crate::chat::rows::{Attached, Attachment, FollowUp, Message, MessageRef};
use crate::damage::Damage;
use crate::value::{Position, Stamp};

/// Reactions and replies may be many, so they are left to follow-ups. No query sees them meanwhile.
pub(super) fn update_attached(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: &Message,
    new: Option<&Message>,
) -> Result<(), Damage> {
    let is_void = new.is_none_or(Message::is_unsent);
    let gave_way = new.is_some_and(|new| new.retired() != old.retired());
    if !writer.head.has_attached || !(is_void || gave_way) {
        return Ok(());
    }
    let (chat, key) = (writer.chat, Attached::key(writer.chat, at));
    let Some(mut attached) = writer.batch.tables().load::<Attached>(&key)? else { return Ok(()) };
    let follow_ups = &mut writer.aftermath.follow_ups;
    if attached.has_thread && (new.is_none() || gave_way) {
        follow_ups.push(FollowUp::close_thread(chat.thread(at)));
    }
    if attached.has_reactions && is_void {
        follow_ups.push(FollowUp::DropReactions { chat: chat.clone(), at, last_key: None });
        (attached.reactions, attached.has_reactions) = (Vec::new(), false);
    } else if attached.has_reactions {
        follow_ups.push(FollowUp::CopyReactions { chat: chat.clone(), from: at, last_key: None });
    }
    if new.is_none() {
        for kind in Attachment::ALL {
            set_journal(writer, at, &mut attached, kind, Position::default());
        }
    }
    writer.batch.overlay.set(key, new.map(|_| &attached));
    Ok(())
}

/// Moves a message's rows in the journal of one kind of attachment.
pub(super) fn set_journal(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    attached: &mut Attached,
    kind: Attachment,
    changed: Position,
) {
    let was = std::mem::replace(&mut attached.changed[kind as usize], changed);
    for (old, new) in was.0.into_iter().zip(changed.0).filter(|(old, new)| old != new) {
        for (stamp, row) in [(old, None), (new, Some(&at))] {
            if stamp != Stamp::ZERO {
                let key = kind.journal(writer.chat, stamp.origin()).number(stamp.0).done();
                writer.batch.overlay.toggle(key, row);
            }
        }
    }
}
