//! Keeping the indexes of heavy users in step with their chats.
//!
//! A chat's head lists its heavy members, so a fact in a chat without any costs nothing here. Each of
//! them is worked out again at the end of the batch, by the code that a query would use. Where that
//! would be too much work, the index says so, and queries scan that chat instead.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::writer::Writer;
use crate::chat::history::chats_of;
use crate::chat::inbox::{Indexed, Listed, Summary};
use crate::chat::rows::{ChatName, FollowUp, Head, user_and_chat, user_chat_row};
use crate::codec::Stored;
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

/// The chats whose entries a batch has outdated, each with the heavy users whom its head may not list.
#[derive(Default)]
pub(crate) struct OutdatedEntries(HashMap<ChatName, Vec<User>>);

impl OutdatedEntries {
    /// After each fact.
    pub(super) fn note(&mut self, writer: &mut Writer<'_, '_>) -> Result<(), Damage> {
        let Writer { batch, aftermath, chat, head, users, .. } = writer;
        let mut unlisted = Vec::new();
        for user in users.drain(..).filter(|user| !head.heavy.contains(user)) {
            if batch.tables().get(&Summary::key(&user))?.is_some() {
                unlisted.push(user);
            } else if batch.overlay.has_written(&user_chat_row(&user, chat)) {
                aftermath.follow_ups.extend(promote_if_heavy(batch, &user, chat)?);
            }
        }
        if !(unlisted.is_empty() && head.heavy.is_empty()) {
            self.0.entry(chat.clone()).or_default().extend(unlisted);
        }
        Ok(())
    }

    /// Once for the whole batch, so that a busy chat or user is not worked out for every fact. No
    /// rule reads an entry, and no query sees part of a batch.
    pub fn update(self, batch: &mut Batch<'_>) -> Result<(), Damage> {
        let mut summaries = HashMap::<User, Option<Summary>>::default();
        for (chat, mut users) in self.0 {
            let key = Head::key(&chat);
            let mut head: Head = batch.tables().load_or_default(&key)?;
            let listed = head.heavy.clone();
            users.retain(|user| !listed.contains(user));
            users.sort_unstable();
            users.dedup();
            // The listed come first, so that one who has left makes room.
            for user in listed.iter().chain(&users) {
                let summary = match summaries.entry(user.clone()) {
                    Entry::Occupied(loaded) => loaded.into_mut(),
                    Entry::Vacant(place) => place.insert(batch.tables().load(&Summary::key(user))?),
                };
                if let Some(summary) = summary {
                    update_entry(batch, (&chat, &mut head), user, summary)?;
                }
            }
            if head.heavy != listed {
                batch.overlay.put(key, &head);
            }
        }
        for (user, summary) in summaries.into_iter().filter_map(|(user, it)| Some((user, it?))) {
            batch.overlay.put(Summary::key(&user), &summary);
        }
        Ok(())
    }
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

/// Takes a chat out of its user's summary, if it went to the other half of a split.
pub(crate) fn drop_foreign_entry(batch: &mut Batch<'_>, (key, entry): &Row) -> Result<(), Damage> {
    let (user, chat) = user_and_chat(key)?;
    if !batch.state.lineage.keeps(Some(chat.slot())) {
        let mut summary: Summary = batch.tables().load_or_default(&Summary::key(&user))?;
        summary.remove(&Indexed::decode(entry)?);
        batch.overlay.put(Summary::key(&user), &summary);
        batch.overlay.delete(key.clone());
    }
    Ok(())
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
