//! Hands each fact about a chat to the row that it is a piece of.

use super::attached::{delete_reactions, merge_reaction, note_thread};
use super::clear::merge_clear;
use super::inbox::{OutdatedEntries, build_index};
use super::member::merge_member;
use super::message::merge_message;
use super::writer::{Aftermath, Writer};
use crate::chat::decider::ChatTimers;
use crate::chat::history::ids;
use crate::chat::rows::{ChatChange, ChatName, ChatNote, Erased, Head, MessageId, Settings};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::{Order, Table};
use crate::value::{Position, Span, Stamp, Timestamp, User};

/// `is_logged` unless the fact comes from an export, whose stamps say nothing of when it changed.
pub(crate) fn apply(
    batch: &mut Batch<'_>,
    mut timers: Option<&mut ChatTimers>,
    outdated: &mut OutdatedEntries,
    chat: &ChatName,
    (stamp, is_logged): (Stamp, bool),
    change: ChatChange,
) -> Result<Aftermath, Damage> {
    let logged = if is_logged { Position::of(stamp) } else { Position::default() };
    let mut aftermath = Aftermath::default();
    let clears = matches!(change, ChatChange::Cleared(_) | ChatChange::Moved(_));
    let adds_row = !clears && !matches!(change, ChatChange::Settings(_));
    let changes_replies = clears || matches!(change, ChatChange::Message(..));
    let is_public = match &change {
        ChatChange::Member(_, piece, _) => piece.is_public(),
        ChatChange::Reaction(_) => false,
        ChatChange::Message(..) | ChatChange::Settings(_) => true,
        ChatChange::Cleared(_) | ChatChange::Moved(_) => true,
    };
    write(batch, timers.as_deref_mut(), outdated, &mut aftermath, (chat, logged), |writer| {
        if is_public {
            writer.head.changed.public = writer.head.changed.public.join(logged);
        }
        match change {
            ChatChange::Message(at, piece) => merge_message(writer, at, piece),
            ChatChange::Member(user, piece, _) => merge_member(writer, &user, *piece),
            ChatChange::Settings(piece) => merge_settings(writer, piece),
            ChatChange::Cleared(mark) | ChatChange::Moved(mark) => {
                merge_clear(writer, stamp, &mark)
            }
            ChatChange::Reaction(reaction) => merge_reaction(writer, reaction),
        }
    })?;
    if let Some(root) = chat.root() {
        write(batch, timers, outdated, &mut aftermath, (&chat.parent(), logged), |writer| {
            note_thread(writer, root, adds_row, changes_replies)
        })?;
    }
    Ok(aftermath)
}

/// Loads a chat's head, lets `change` work on the chat, and stores the head again.
fn write(
    batch: &mut Batch<'_>,
    timers: Option<&mut ChatTimers>,
    outdated: &mut OutdatedEntries,
    aftermath: &mut Aftermath,
    (chat, logged): (&ChatName, Position),
    change: impl FnOnce(&mut Writer<'_, '_>) -> Result<(), Damage>,
) -> Result<(), Damage> {
    let key = Head::key(chat);
    let head = batch.tables().load(&key)?;
    let is_new = head.is_none();
    let head = head.unwrap_or_default();
    let mut writer = Writer { batch, timers, aftermath, chat, head, logged, users: Vec::new() };
    if is_new {
        chat.direct_members().for_each(|user| writer.add_to_chats_of(&user));
    }
    writer.head.changed.any = writer.head.changed.any.join(logged);
    change(&mut writer)?;
    find_last(&mut writer)?;
    outdated.note(&mut writer)?;
    writer.batch.overlay.put(key, &writer.head);
    writer.batch.touch(chat.topic());
    Ok(())
}

pub(crate) fn apply_note(batch: &mut Batch<'_>, note: ChatNote) -> Result<(), Damage> {
    match note {
        ChatNote::DropReactions { chat, at, last_key, rows } => {
            delete_reactions(batch, &chat, at, last_key.as_deref(), rows as usize)
        }
        ChatNote::IndexInbox { user, chats } => build_index(batch, &user, chats as usize),
    }
}

fn merge_settings(writer: &mut Writer<'_, '_>, piece: Settings) -> Result<(), Damage> {
    let mut settings = Settings::load(writer.batch.tables(), writer.chat)?;
    settings.merge(piece);
    writer.head.default_role = settings.default_role.value;
    (writer.head.disbanded, writer.head.is_closed) = (settings.disbanded, settings.is_closed);
    writer.batch.overlay.put(Settings::key(writer.chat), &settings);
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
