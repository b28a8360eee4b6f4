//! What a device missed in one chat, read from the chat's journal.
//!
//! The journal only says which messages changed; each is then sent as it is now. Whichever
//! datacenter delivers a message's last journal row holds all of its facts, so a device may
//! switch between them freely.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::view::MessageView;
use crate::chat::history::{History, interleave};
use crate::chat::rows::{Member, MemberState, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::shard::ShardState;
use crate::tables::Order;
use crate::value::{Bounded, Listing, Origin, PAGE_BYTES, Position, User, Weight};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct ChangesCursor {
    /// The journal rows that the device has had.
    pub through: Position,
    /// The newest state that its copy draws on. It reflects every clear up to here.
    pub clears: Position,
}

impl ChangesCursor {
    /// The cursor of a copy that was read at `position`.
    pub fn at(position: Position) -> Self {
        Self { through: position, clears: position }
    }

    /// What a shard must hold to continue from here.
    pub fn needs(&self) -> Position {
        self.through.join(self.clears)
    }
}

impl Bounded for ChangesCursor {
    fn is_in_bounds(&self) -> bool {
        self.needs().is_in_bounds()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schemars(rename = "Change")]
pub enum ChangeView {
    /// New or edited.
    Message {
        id: MessageId,
        message: MessageView,
    },
    Unsent {
        id: MessageId,
    },
    /// It gave way to another message, sent under the same key in the other datacenter.
    Merged {
        id: MessageId,
        into: MessageId,
    },
    /// Drop the copy of this chat and page again.
    Cleared,
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Changes {
    pub changes: Listing<ChangeView>,
    pub cursor: ChangesCursor,
}

pub(crate) fn changes(
    history: &History<'_>,
    since: Option<ChangesCursor>,
    viewer: Option<&User>,
    limit: u16,
) -> Result<Changes, Error> {
    let viewer = viewer.map(|user| Member::find(history.tables, history.chat, history.head, user));
    let viewer = viewer.transpose()?.unwrap_or_default().state;
    let clears = history.head.cleared_at.join(Position::of(viewer.visible_after.stamp));
    let clears = clears.join(viewer.reset_at).join(Position::of(viewer.visible_from.stamp));
    let now = ShardState::load(history.tables)?.position().join(clears);
    let mut cursor = since.unwrap_or(ChangesCursor { through: Position::default(), clears: now });
    if !cursor.clears.includes(clears) {
        let changes = Listing { rows: vec![ChangeView::Cleared], more: false };
        return Ok(Changes { changes, cursor: ChangesCursor::at(now) });
    }

    let journals = Origin::BOTH.map(|origin| history.journal(origin, cursor.through[origin]));
    let mut journal = Listing::take(interleave(journals, Order::Ascending), limit)?;
    let (mut rows, mut told, mut bytes) = (Vec::new(), HashSet::new(), 0);
    for (stamp, at) in journal.rows {
        if bytes >= PAGE_BYTES {
            journal.more = true;
            break;
        }
        cursor.through[stamp.origin()] = stamp;
        if !viewer.hides(at) && told.insert(at.id) {
            let change = change_to(history, &viewer, at.id)?;
            if let Some(ChangeView::Message { message, .. }) = &change {
                bytes += message.weight();
            }
            rows.extend(change);
        }
    }
    // Messages go out as they are now, so a datacenter that is behind this one must not
    // continue from here: it could bring back a text that the device saw unsent.
    cursor.clears = cursor.clears.join(now);
    if !journal.more {
        cursor.through = cursor.through.join(now);
    }
    Ok(Changes { changes: Listing { rows, more: journal.more }, cursor })
}

fn change_to(
    history: &History<'_>,
    viewer: &MemberState,
    id: MessageId,
) -> Result<Option<ChangeView>, Damage> {
    let Some(latest) = history.with_id(id)?.pop() else { return Ok(None) };
    Ok(match latest.1.retired() {
        Some(retired) if retired.into.id != id => {
            Some(ChangeView::Merged { id, into: retired.into.id })
        }
        _ if latest.1.live().is_none() || viewer.hides(latest.0) => Some(ChangeView::Unsent { id }),
        _ => {
            MessageView::of(history.chat, latest).map(|message| ChangeView::Message { id, message })
        }
    })
}
