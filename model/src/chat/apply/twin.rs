//! The index of twins: for each message that both datacenters took, the copies that gave way to it.

use super::writer::Writer;
use crate::chat::rows::{ChatName, Head, Message, MessageRef, twin_row};
use crate::codec::Stored;
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::{Blob, Row};

/// The message that this row is an earlier copy of.
fn survivor(message: Option<&Message>) -> Option<MessageRef> {
    message?.retired().filter(|retired| !retired.conflict).map(|retired| retired.into)
}

fn set_listed(
    batch: &mut Batch<'_>,
    key: Blob,
    copy: MessageRef,
    is_listed: bool,
) -> Result<(), Damage> {
    let mut copies: Vec<MessageRef> = batch.tables().load_or_default(&key)?;
    copies.retain(|held| *held != copy);
    copies.extend(is_listed.then_some(copy));
    copies.sort();
    batch.overlay.set(key, Some(&copies).filter(|copies| !copies.is_empty()));
    Ok(())
}

pub(crate) fn update_twin(
    writer: &mut Writer<'_, '_>,
    at: MessageRef,
    old: Option<&Message>,
    new: Option<&Message>,
) -> Result<(), Damage> {
    let (old, new) = (survivor(old), survivor(new));
    for (survivor, is_listed) in [(old, false), (new, true)] {
        if let Some(survivor) = survivor.filter(|_| old != new) {
            set_listed(writer.batch, twin_row(writer.chat, survivor), at, is_listed)?;
            writer.head.twinned = true;
        }
    }
    Ok(())
}

/// Lists a message that was stored before the index existed.
pub(crate) fn backfill_twin(batch: &mut Batch<'_>, (key, value): &Row) -> Result<(), Damage> {
    let Some(survivor) = survivor(Some(&Message::decode(value)?)) else { return Ok(()) };
    let chat = ChatName::of_key(key)?;
    set_listed(batch, twin_row(&chat, survivor), MessageRef::ending(key)?, true)?;
    let head = Head { twinned: true, ..Head::load(batch.tables(), &chat)? };
    batch.overlay.put(Head::key(&chat), &head);
    batch.touch(chat.topic());
    Ok(())
}
