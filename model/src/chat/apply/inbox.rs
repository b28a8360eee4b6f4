//! Keeping the indexes of heavy users in step with their chats.
//!
//! A chat's head lists its heavy members, so a fact in a chat without any costs nothing here. Each of
//! them is worked out again after every fact, by the code that a query would use. Where that would be
//! too much work, the index says so, and queries scan that chat instead.

use xxhash_rust::xxh3::xxh3_64;

use super::writer::Writer;
use crate::chat::history::chats_of;
use crate::chat::inbox::{Indexed, Listed, Summary};
use crate::chat::rows::{ChatName, FollowUp, Head, user_and_chat, user_chat_row};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::{Row, RowLimit};
use crate::value::User;

/// A user with this many chats in a shard becomes heavy there.
const HEAVY_CHATS: usize = 48;
/// No row counts a user's chats. They are counted when one in this many is added.
const SAMPLING: u64 = 16;
/// The most heavy members that one chat keeps indexed, which bounds what a send to it costs.
const MOST_HEAVY: usize = 4;
/// The most rows that working out one entry may read. Only many unread mentions or unsends take more.
const ENTRY_ROWS: usize = 128;

pub(super) fn update_indexes(writer: &mut Writer<'_, '_>) -> Result<(), Damage> {
    let mut users = std::mem::take(&mut writer.users);
    users.retain(|user| !writer.head.heavy.contains(user));
    users.extend_from_slice(&writer.head.heavy);
    for user in &users {
        match writer.batch.tables().load::<Summary>(&Summary::key(user))? {
            Some(mut summary) => {
                update_entry(writer.batch, (writer.chat, &mut writer.head), user, &mut summary)?;
                writer.batch.overlay.put(Summary::key(user), &summary);
            }
            None if writer.batch.overlay.has_written(&user_chat_row(user, writer.chat)) => {
                writer.aftermath.follow_ups.extend(promote_if_heavy(
                    writer.batch,
                    user,
                    writer.chat,
                )?);
            }
            None => {}
        }
    }
    Ok(())
}

/// For a light user who has `chat`.
fn promote_if_heavy(
    batch: &mut Batch<'_>,
    user: &User,
    chat: &ChatName,
) -> Result<Option<FollowUp>, Damage> {
    let is_sampled = xxh3_64(&user_chat_row(user, chat)).is_multiple_of(SAMPLING);
    if !is_sampled
        || chats_of(batch.tables(), user, None).nth(HEAVY_CHATS - 1).transpose()?.is_none()
    {
        return Ok(None);
    }
    batch.overlay.put(Summary::key(user), &Summary::default());
    Ok(Some(FollowUp::IndexInbox(user.clone())))
}

/// Finds the heavy users among those whose chats were stored before there were indexes.
pub(crate) fn backfill_heavy(
    batch: &mut Batch<'_>,
    (key, _): &Row,
) -> Result<Option<FollowUp>, Damage> {
    let (user, chat) = user_and_chat(key)?;
    match batch.tables().get(&Summary::key(&user))? {
        Some(_) => Ok(None),
        None => promote_if_heavy(batch, &user, &chat),
    }
}

/// Indexes the user's next `count` chats.
pub(super) fn build_index(batch: &mut Batch<'_>, user: &User, count: usize) -> Result<(), Damage> {
    let mut summary: Summary = batch.tables().load_or_default(&Summary::key(user))?;
    let chats = chats_of(batch.tables(), user, summary.built_through.as_ref()).take(count);
    let mut chats: Vec<ChatName> = chats.collect::<Result<_, _>>()?;
    for chat in &chats {
        let mut head = Head::load(batch.tables(), chat)?;
        update_entry(batch, (chat, &mut head), user, &mut summary)?;
        batch.overlay.put(Head::key(chat), &head);
    }
    summary.is_built |= chats.len() < count;
    summary.built_through = chats.pop().filter(|_| !summary.is_built);
    batch.overlay.put(Summary::key(user), &summary);
    Ok(())
}

fn update_entry(
    batch: &mut Batch<'_>,
    (chat, head): (&ChatName, &mut Head),
    user: &User,
    summary: &mut Summary,
) -> Result<(), Damage> {
    head.heavy.retain(|heavy| heavy != user);
    let entry = RowLimit::attempt(batch.tables(), &|spent| spent.rows <= ENTRY_ROWS, |tables| {
        let listed = Listed::with_head(tables, user, chat.clone(), head.clone())?;
        Ok::<_, Damage>((Indexed::entry(tables, &listed)?, listed.is_in()))
    });
    let new = match entry.transpose()? {
        // Only their own row can change this entry, and that brings us here again.
        Some((entry, false)) => entry,
        Some((entry, true)) if head.heavy.len() < MOST_HEAVY => {
            head.heavy.push(user.clone());
            entry
        }
        _ => Indexed::Scanned,
    };
    let key = Indexed::key(user, chat);
    let old: Option<Indexed> = batch.tables().load(&key)?;
    if old.as_ref() == Some(&new) {
        return Ok(());
    }
    // A row that both have is deleted and put again, which cancels out.
    for row in old.iter().flat_map(|old| old.index_rows(user, chat)) {
        batch.overlay.toggle(row, None::<&()>);
    }
    for row in new.index_rows(user, chat) {
        batch.overlay.toggle(row, Some(&()));
    }
    summary.replace(old.as_ref(), &new);
    batch.overlay.put(key, &new);
    Ok(())
}
