//! Hands each fact about a chat to the row that it is a piece of.

use super::clear::merge_clear;
use super::member::merge_member;
use super::message::merge_message;
use super::writer::Writer;
use crate::chat::history::ids;
use crate::chat::rows::{ChatChange, ChatName, Collision, Erased, Head, MessageId, Settings};
use crate::damage::Damage;
use crate::shard::{Batch, ConflictUpdate, Timers};
use crate::tables::{Order, Table};
use crate::value::{Span, Stamp, Timestamp, User};

/// Returns the conflicts that the fact opened or ended.
pub(crate) fn apply(
    batch: &mut Batch<'_>,
    retention: Option<&mut Timers<ChatName>>,
    chat: &ChatName,
    stamp: Stamp,
    change: ChatChange,
) -> Result<Vec<ConflictUpdate<Collision>>, Damage> {
    let key = Head::key(chat);
    let head = batch.tables().load(&key)?;
    let is_new = head.is_none();
    let head = head.unwrap_or_default();
    let mut writer = Writer { batch, retention, chat, head, conflicts: Vec::new() };
    if is_new {
        chat.direct_members().for_each(|user| writer.add_to_chats_of(&user));
    }
    match change {
        ChatChange::Message(at, piece) => merge_message(&mut writer, at, piece)?,
        ChatChange::Member(user, piece, _) => merge_member(&mut writer, &user, *piece)?,
        ChatChange::Settings(piece) => merge_settings(&mut writer, piece)?,
        ChatChange::Cleared(mark) => merge_clear(&mut writer, stamp, &mark)?,
    }
    find_last(&mut writer)?;
    writer.batch.overlay.put(key, &writer.head);
    writer.batch.touch(chat.topic());
    Ok(writer.conflicts)
}

fn merge_settings(writer: &mut Writer<'_, '_>, piece: Settings) -> Result<(), Damage> {
    let key = Settings::key(writer.chat);
    let mut settings: Settings = writer.batch.tables().load_or_default(&key)?;
    settings.meta.merge(piece.meta);
    settings.retention.merge(piece.retention);
    settings.disbanded = settings.disbanded.max(piece.disbanded);
    writer.head.disbanded = settings.disbanded;
    writer.batch.overlay.put(key, &settings);
    let retention = settings.retention.value;
    if std::mem::replace(&mut writer.head.retention, retention) != retention {
        let retained = (retention != Span::ZERO).then_some(&());
        writer.batch.overlay.set(Table::Retained.about(writer.chat).done(), retained);
        writer.schedule_retention(Timestamp::default());
    }
    Ok(())
}

/// Finds the chat's last message again, if the fact removed it.
fn find_last(writer: &mut Writer<'_, '_>) -> Result<(), Damage> {
    if writer.head.last.is_none() && writer.head.live > 0 {
        let all = ids(MessageId::NONE, MessageId::MAX);
        let last = writer.history()?.live(all, Order::Descending).next().transpose()?;
        writer.head.last = last.and_then(|(at, message)| Some((at, message.sent?.sent_at)));
    }
    Ok(())
}

pub(crate) fn merge_erased(
    batch: &mut Batch<'_>,
    user: &User,
    piece: Erased,
) -> Result<(), Damage> {
    let mut erased = Erased::load(batch.tables(), user)?;
    erased.merge(piece);
    batch.overlay.put(Erased::key(user), &erased);
    Ok(())
}
