//! A user's chats in one shard: those in their index, if they have one, and those that are scanned.

use super::index::{self, Indexed, SCANNED, Summary};
use super::listed::{Badge, InboxKey, List, Listed};
use crate::chat::history::{Walk, chats_of};
use crate::chat::rows::{ChatName, user_and_chat};
use crate::damage::Damage;
use crate::shard::{Filled, ShardState};
use crate::tables::{Order, Table, Tables};
use crate::value::{Origin, Position, Stamp, User};

pub(super) struct UserChats<'a> {
    pub tables: &'a dyn Tables,
    pub user: &'a User,
    pub state: &'a ShardState,
    /// Only once the index is whole.
    summary: Option<Summary>,
}

impl<'a> UserChats<'a> {
    pub fn open(
        tables: &'a dyn Tables,
        state: &'a ShardState,
        user: &'a User,
    ) -> Result<Self, Damage> {
        let summary = tables.load::<Summary>(&Summary::key(user))?.filter(|it| it.is_built);
        Ok(Self { tables, user, state, summary })
    }

    pub fn load(&self, chat: ChatName) -> Result<Listed<'a>, Damage> {
        Listed::load(self.tables, self.user, chat)
    }

    /// Visits each chat that the index does not answer for. Returns the position that any answer
    /// about this user draws on: the last change to a chat of theirs, indexed or not.
    pub fn scan(
        &self,
        mut visit: impl FnMut(Listed<'a>) -> Result<(), Damage>,
    ) -> Result<Position, Damage> {
        let (chats, mut shown): (Walk<'_, ChatName>, _) = match &self.summary {
            Some(summary) => {
                let scanned = self.in_order(SCANNED, None).map(|key| Ok(key?.chat));
                (Box::new(scanned), summary.changed.join(self.state.untracked()))
            }
            None => (Box::new(chats_of(self.tables, self.user, None)), Position::default()),
        };
        for chat in chats {
            let listed = self.load(chat?)?;
            shown = listed
                .changed()
                .into_iter()
                .fold(shown.join(self.state.untracked()), Position::join);
            visit(listed)?;
        }
        Ok(shown)
    }

    /// What the indexed chats add to the badge.
    pub fn indexed_badge(&self) -> Result<Badge, Damage> {
        let Some(summary) = &self.summary else { return Ok(Badge::default()) };
        if Filled::are_summaries_own(self.tables, self.state)? {
            return Ok(summary.badge);
        }
        let (entries, mut own) = (Table::InboxEntry.key().name(self.user).all(), Badge::default());
        for row in self.tables.decoded::<Indexed>(entries, Order::Ascending) {
            let (key, entry) = row?;
            if entry.badge() != Badge::default()
                && self.state.lineage.keeps(Some(user_and_chat(&key)?.1.slot()))
            {
                own = own + entry.badge();
            }
        }
        Ok(own)
    }

    /// The indexed chats of one list, highest first.
    pub fn indexed(&self, list: List, below: Option<&InboxKey>) -> Walk<'a, InboxKey> {
        self.in_order(list.number(), below)
    }

    fn in_order(&self, list: u8, below: Option<&InboxKey>) -> Walk<'a, InboxKey> {
        let count = self.summary.as_ref().map_or(0, |summary| summary.counts[usize::from(list)]);
        if count == 0 {
            return Box::new(std::iter::empty());
        }
        let mut range = index::order(self.user, list).all();
        range.end = below.map_or(range.end, |below| index::order_row(self.user, list, below));
        // Stopping at the count spares a walk through the rows that have moved up from below.
        let rows = self.tables.rows(range, Order::Descending).take(count as usize);
        Box::new(rows.map(|row| index::read_order_row(&row?.0)))
    }

    /// The indexed chats whose last change of one kind and origin is past `after`, oldest first.
    pub fn indexed_changes(
        &self,
        kind: usize,
        origin: Origin,
        after: Stamp,
    ) -> Walk<'a, (Stamp, ChatName)> {
        if self.summary.as_ref().is_none_or(|summary| summary.changed[origin] <= after) {
            return Box::new(std::iter::empty());
        }
        let prefix = index::changes(self.user, kind, origin);
        let rows = self
            .tables
            .rows(prefix.clone().number(after.0 + 1).done()..prefix.end(), Order::Ascending);
        Box::new(rows.map(|row| index::read_change_row(&row?.0)))
    }
}
