//! A page of a user's chats or threads, and their badge.

use super::chats::UserChats;
use super::listed::{Badge, InboxKey, InboxRow, List, Listed};
use crate::chat::history::chats_of;
use crate::chat::rows::{ChatName, Head, Member};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::ShardState;
use crate::tables::Tables;
use crate::value::{Listing, PAGE_BYTES, Position, User, Weight};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct InboxQuery {
    pub user: User,
    /// The threads that they follow, in place of their chats.
    pub threads: bool,
    pub only_unread: bool,
    pub only_pinned: bool,
    pub with_hidden: bool,
    /// The last row of the previous page.
    pub below: Option<InboxKey>,
    pub limit: u16,
}

impl InboxQuery {
    fn takes(&self, list: List) -> bool {
        list.is_thread == self.threads
            && (self.with_hidden || !list.is_hidden)
            && (!self.only_unread || list.is_unread)
            && (!self.only_pinned || list.is_pinned)
    }

    fn takes_scanned(&self, tables: &dyn Tables, listed: &Listed<'_>) -> Result<bool, Damage> {
        Ok(listed.place().is_some()
            && self.takes(List { is_unread: true, ..listed.list() })
            && self.below.as_ref().is_none_or(|below| listed.key() < *below)
            && (!self.only_unread || listed.count(tables)?.0.is_unread))
    }

    /// With the position that it draws on.
    pub(crate) fn answer(
        &self,
        tables: &dyn Tables,
        state: &ShardState,
    ) -> Result<(Listing<InboxRow>, Position), Damage> {
        let (chats, limit) = (UserChats::open(tables, state, &self.user)?, usize::from(self.limit));
        // A scanned chat is kept as it was loaded.
        let mut best: Vec<(InboxKey, Option<Box<Listed<'_>>>)> = Vec::new();
        let keep_best = |best: &mut Vec<(InboxKey, _)>| {
            best.sort_by(|a, b| b.0.cmp(&a.0));
            best.truncate(limit + 1);
        };
        let shown = chats.scan(|listed| {
            if self.takes_scanned(tables, &listed)? {
                best.push((listed.key(), Some(Box::new(listed))));
            }
            if best.len() > 2 * limit {
                keep_best(&mut best);
            }
            Ok(())
        })?;
        for list in List::all().filter(|list| self.takes(*list)) {
            for key in chats.indexed(list, self.below.as_ref()).take(limit + 1) {
                best.push((key?, None));
            }
        }
        keep_best(&mut best);

        let Listing { rows, more } = Listing::cut(best, false, self.limit);
        let rows = rows.into_iter().map(|(key, listed)| match listed {
            Some(listed) => listed.row(tables, chats.state),
            None => chats.load(key.chat)?.row(tables, chats.state),
        });
        let page = Listing::take_within(rows, self.limit, PAGE_BYTES, InboxRow::weight)?;
        Ok((Listing { more: more || page.more, ..page }, shown))
    }
}

/// With the position that it draws on.
pub(crate) fn badge(
    tables: &dyn Tables,
    state: &ShardState,
    user: &User,
) -> Result<(Badge, Position), Damage> {
    let chats = UserChats::open(tables, state, user)?;
    let mut badge = chats.indexed_badge()?;
    let shown = chats.scan(|listed| {
        if listed.place().is_some() {
            badge = badge + listed.count(tables)?.1;
        }
        Ok(())
    })?;
    Ok((badge, shown))
}

/// The groups that a user is in, and the threads that they follow.
pub(crate) fn groups(tables: &dyn Tables, user: &User) -> Result<Vec<ChatName>, Damage> {
    let mut groups = Vec::new();
    for chat in chats_of(tables, user, None) {
        let chat = chat?;
        if !chat.is_direct()
            && tables.load_or_default::<Member>(&Member::key(&chat, user))?.is_in(&chat, user)
            && !(chat.is_thread() && Head::load(tables, &chat)?.is_closed)
        {
            groups.push(chat);
        }
    }
    Ok(groups)
}
