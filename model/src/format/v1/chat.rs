//! The rows of a chat, as format 1 stored them.

use std::ops::Range;

use crate::chat::{self, Mark, MessageId, MessageRef, Reach};
use crate::codec::{Archive, Decode};
use crate::value::{ByOrigin, Json, Latest, Position, Span, Timestamp};

#[derive(Archive, Decode)]
pub(crate) struct Head {
    newest: Mark,
    floor: Mark,
    late: Position,
    in_order: Position,
    marked: Mark,
    cleared: ByOrigin<Vec<Reach>>,
    cleared_at: Position,
    live: u64,
    counted: u64,
    mentioning: u64,
    dead: u64,
    members: u64,
    corrections: Range<u64>,
    last: Option<(MessageRef, Timestamp)>,
    chosen_ids: bool,
    gapped: bool,
    retention: Span,
}

#[derive(Archive, Decode)]
pub struct Settings {
    meta: Latest<Option<Json>>,
    retention: Latest<Span>,
}

#[derive(Archive, Decode)]
pub struct MemberState {
    joined: Latest<Option<Timestamp>>,
    read: Mark,
    receipt: Mark,
    before_joining: Mark,
    visible_after: Latest<MessageId>,
    muted: Latest<bool>,
    marked_unread: Latest<bool>,
    hidden: Latest<Option<Position>>,
}

#[derive(Archive, Decode)]
pub(crate) struct Member {
    state: MemberState,
    accounted: i64,
    corrected: u64,
    authored: i64,
}

impl From<Head> for chat::Head {
    fn from(old: Head) -> Self {
        Self {
            newest: old.newest,
            floor: old.floor,
            late: old.late,
            in_order: old.in_order,
            marked: old.marked,
            cleared: old.cleared,
            cleared_at: old.cleared_at,
            live: old.live,
            counted: old.counted,
            mentioning: old.mentioning,
            dead: old.dead,
            members: old.members,
            corrections: old.corrections,
            last: old.last,
            chosen_ids: old.chosen_ids,
            gapped: old.gapped,
            retention: old.retention,
            // The backfill of twins sets `twinned`.
            ..Self::default()
        }
    }
}

impl From<Settings> for chat::Settings {
    fn from(Settings { meta, retention }: Settings) -> Self {
        Self { meta: meta.into(), retention, ..Self::default() }
    }
}

impl From<MemberState> for chat::MemberState {
    fn from(old: MemberState) -> Self {
        Self {
            joined: old.joined,
            read: old.read,
            receipt: old.receipt,
            before_joining: old.before_joining,
            visible_after: old.visible_after,
            muted: old.muted,
            marked_unread: old.marked_unread,
            hidden: old.hidden,
            ..Self::default()
        }
    }
}

impl From<Member> for chat::Member {
    fn from(Member { state, accounted, corrected, authored }: Member) -> Self {
        Self { state: state.into(), accounted, corrected, authored, ..Self::default() }
    }
}
