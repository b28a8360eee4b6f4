//! What a device missed in one chat, read from the chat's journal.
//!
//! The journal only says which messages changed; each is then sent as it is now. Whichever
//! datacenter delivers a message's last journal row holds all of its facts, so a device may
//! switch between them freely.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::cursor::ChangesCursor;
use super::show::{Include, show};
use super::view::MessageView;
use crate::chat::history::{History, Viewer, Walk, interleave};
use crate::chat::rows::{MessageId, MessageRef, Settings};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::ShardState;
use crate::tables::Order;
use crate::value::{Listing, Origin, PAGE_BYTES, Position, Stamp, Weight};

/// One step that brings a device's copy of a chat up to date.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schemars(rename = "Change")]
pub enum ChangeView {
    /// New or edited.
    Message {
        /// The message to add or replace.
        id: MessageId,
        /// As it is now.
        message: MessageView,
    },
    /// It was removed for everyone.
    Unsent {
        /// The message to drop.
        id: MessageId,
    },
    /// It gave way to another message, sent under the same key in the other datacenter.
    Merged {
        /// The message to drop.
        id: MessageId,
        /// The message that stands for both.
        into: MessageId,
    },
    /// Drop the messages up to `up_to`. Without it, drop the copy of this chat and page again.
    Cleared {
        /// The highest id to drop.
        #[serde(skip_serializing_if = "Option::is_none")]
        up_to: Option<MessageId>,
    },
}

impl Weight for ChangeView {
    fn weight(&self) -> usize {
        if let Self::Message { message, .. } = self { message.weight() } else { 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Changes {
    pub changes: Listing<ChangeView>,
    pub cursor: ChangesCursor,
}

/// One chat's changes, as one viewer is told of them.
pub(crate) struct ChangeFeed<'a> {
    history: &'a History<'a>,
    state: &'a ShardState,
    viewer: &'a Viewer<'a>,
    include: Include,
    /// The facts after which a copy cannot be mended, only read again.
    resets: Position,
    /// Up to here the journal may lack rows for what is included: an export brings reactions and
    /// replies without any.
    unlisted: Position,
    /// All that the answer draws on.
    now: Position,
}

impl<'a> ChangeFeed<'a> {
    pub fn open(
        history: &'a History<'a>,
        state: &'a ShardState,
        viewer: &'a Viewer<'a>,
        include: Include,
    ) -> Result<Self, Damage> {
        let (head, own) = (history.head, &viewer.state);
        let mut resets = [own.visible_after.stamp, own.visible_from.stamp]
            .into_iter()
            .map(Position::of)
            .fold(own.reset_at, Position::join);
        if history.chat.is_thread() {
            resets = resets.join(Settings::load(history.tables, history.chat)?.refilled_at);
        }
        let includes_any = include != Include::default() && head.has_attached;
        let unlisted = if includes_any { state.untracked() } else { Position::default() };
        let now = head.shown(state).join(resets).join(head.cleared_at);
        Ok(Self { history, state, viewer, include, resets, unlisted, now })
    }

    /// Has the device drop its copy and page again.
    pub fn start_over(&self) -> Changes {
        let changes = Listing { rows: vec![ChangeView::Cleared { up_to: None }], more: false };
        Changes {
            changes,
            cursor: ChangesCursor { through: self.whole(), ..ChangesCursor::at(self.now) },
        }
    }

    /// How far the journal has no holes. Part of a reseed can bring a clear from beyond that.
    fn whole(&self) -> Position {
        self.now.meet(self.state.position())
    }

    /// Without a cursor, from the chat's start.
    pub fn since(&self, cursor: Option<ChangesCursor>, limit: u16) -> Result<Changes, Damage> {
        // A reseed under way brought a clear or a reset. A cursor past that would pass for one that
        // reflects all earlier ones, which may be yet to come.
        if !self.state.position().includes(self.now) {
            return Ok(self.start_over());
        }
        let (through, began) = (Position::default(), self.unlisted);
        let start = ChangesCursor { through, began, ..ChangesCursor::at(self.now) };
        let mut cursor = match cursor {
            Some(cursor) if cursor.saw_lost_writes(self.state) => return Ok(self.start_over()),
            Some(cursor) => cursor.within(self.state.position()),
            None => start,
        };
        if !cursor.clears.includes(self.resets)
            || !cursor.through.join(cursor.began).includes(self.unlisted)
        {
            return Ok(self.start_over());
        }
        let mut rows = Vec::new();
        if !cursor.clears.includes(self.history.head.cleared_at) {
            let Some(up_to) = self.cleared_up_to()? else { return Ok(self.start_over()) };
            rows.push(ChangeView::Cleared { up_to: Some(up_to) });
        }

        let mut journal = Listing::take(self.journal(cursor.through), limit - rows.len() as u16)?;
        let (mut told, mut bytes) = (HashSet::new(), 0);
        for (stamp, at) in journal.rows {
            if bytes >= PAGE_BYTES {
                journal.more = true;
                break;
            }
            // A reseed under way brought this row, and may yet bring earlier ones.
            if !self.state.position().holds(stamp) {
                return Ok(self.start_over());
            }
            cursor.through[stamp.origin()] = stamp;
            if !self.viewer.state.hides(at) && told.insert(at.id) {
                let change = self.change_to(at.id)?;
                bytes += change.weight();
                rows.extend(change);
            }
        }
        // Messages go out as they are now, so a datacenter that is behind this one must not
        // continue from here: it could bring back a text that the device saw unsent.
        cursor.clears = cursor.clears.join(self.now);
        if !journal.more {
            (cursor.through, cursor.began) = (cursor.through.join(self.now), Position::default());
        }
        Ok(Changes { changes: Listing { rows, more: journal.more }, cursor })
    }

    /// An id with all that was ever cleared at or below it, and all that stays above it.
    fn cleared_up_to(&self) -> Result<Option<MessageId>, Damage> {
        let cleared = self.history.head.cleared.0.iter().flatten();
        let Some(up_to) = cleared.map(|reach| reach.up_to).max() else { return Ok(None) };
        Ok((!self.history.holds_up_to(up_to)?).then_some(up_to))
    }

    fn journal(&self, after: Position) -> Walk<'a, (Stamp, MessageRef)> {
        let journals = Origin::BOTH.map(|origin| {
            let own = self.history.journal(origin, after[origin]);
            self.include.attachments().fold(own, |journal, kind| {
                let attached = self.history.attached_journal(kind, origin, after[origin]);
                interleave([journal, attached], Order::Ascending)
            })
        });
        interleave(journals, Order::Ascending)
    }

    fn change_to(&self, id: MessageId) -> Result<Option<ChangeView>, Damage> {
        let Some(latest) = self.history.with_id(id)?.pop() else { return Ok(None) };
        Ok(match latest.1.retired() {
            Some(retired) if retired.into.id != id => {
                Some(ChangeView::Merged { id, into: retired.into.id })
            }
            _ if latest.1.live().is_none() || self.viewer.state.hides(latest.0) => {
                Some(ChangeView::Unsent { id })
            }
            _ => show(self.history, self.viewer, self.include, latest)?
                .map(|message| ChangeView::Message { id, message }),
        })
    }
}
