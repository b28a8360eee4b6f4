//! Chats: one row per message, exact unread counts, and receipts.
//!
//! Sending writes the message, its journal row, the chat's head and the sender's member row, and
//! nothing for any recipient. What a member has read is a [`Mark`], and their unread count is the
//! head's count less what that member has accounted for. `docs/design/unread.md` gives the reasons.
//!
//! Each folder uses only those above it in this list:
//!
//! | folder | job |
//! |---|---|
//! | `rows` | what is stored, and how two versions of a row merge |
//! | `history` | walks and counts over a chat's rows |
//! | `message` | sending, editing, paging |
//! | `member` | joining, reading, and a user's inbox |
//! | `removal` | clears, retention, disbanding and erasure, in bounded steps |
//! | `apply` | merges facts into rows, and keeps derived rows in step |
//!
//! Begin with `message/send.rs`, then `apply/message.rs`.

mod apply;
mod command;
mod decider;
mod event;
mod history;
mod member;
mod message;
mod query;
mod recount;
mod removal;
mod rows;
mod settings;

pub(crate) use apply::{apply, backfill_twin, forget_sends, merge_erased};
pub use command::ChatCommand;
pub(crate) use decider::ChatDecider;
pub use event::{Event, EventKind};
pub(crate) use history::History;
pub use member::{Badge, InboxKey, InboxQuery, InboxRow, MemberView, Preferences};
pub(crate) use member::{badge, groups, join, leave, member, members, prefer, read};
pub use message::{
    Audience, Bounds, ChangeView, Changes, ChangesCursor, Draft, MessageView, Page, PageQuery,
    Readers,
};
pub(crate) use message::{Sending, changes, edit, message, page, readers, reconcile, send, unsend};
pub use query::ChatQuery;
pub(crate) use recount::recount;
pub(crate) use removal::{
    Erasure, SendForgetting, clear_step, disband_step, enforce_retention, erase_arrival,
    erase_step, note_disbanding,
};
pub use rows::{ChatChange, ChatName, Mark, MemberAction, MessageId, MessageRef, Reach};
pub(crate) use rows::{
    ClearedSend, Collision, Correction, Erased, Gaps, Head, Member, MemberState, Message, Settings,
};
pub use settings::ChatView;
pub(crate) use settings::put;
