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
//! | `message` | sending, editing, pinning, paging, and a chat's changes |
//! | `member` | joining and reading |
//! | `reaction` | reactions |
//! | `rights` | roles and bans |
//! | `removal` | clears, retention, expiry, disbanding and erasure, in bounded steps |
//! | `thread` | what ties a thread to its parent |
//! | `inbox` | what is asked about a user: their inbox, badge and changes |
//! | `apply` | merges facts into rows, and keeps derived rows in step |
//!
//! Begin with `message/send.rs`, then `apply/message.rs`.

mod apply;
mod arrival;
mod command;
mod decider;
mod event;
mod follow_up;
mod history;
mod inbox;
mod member;
mod message;
mod query;
mod reaction;
mod recount;
mod removal;
mod rights;
mod rows;
mod settings;
mod thread;

pub(crate) use apply::{
    OutdatedEntries, apply, apply_note, backfill_heavy, backfill_twin, drop_foreign_entry,
    forget_sends, merge_erased,
};
pub(crate) use arrival::Arrival;
pub use command::ChatCommand;
pub(crate) use decider::{ChatDecider, ChatTimers};
pub use event::{Event, EventKind, Wrapped};
pub(crate) use follow_up::follow_up_step;
pub(crate) use history::History;
pub use inbox::{
    Badge, InboxCursor, InboxKey, InboxQuery, InboxRow, SentMessages, SentPlace, SentQuery,
    UserChange, UserChanges, UserChangesQuery, UserCursor, Waking, WakingOptions,
};
pub(crate) use inbox::{Indexed, Summary, badge, groups};
pub use member::{MemberView, Preferences};
pub(crate) use member::{join, leave, member, members, prefer, read};
pub use message::{
    Audience, Bounds, ChangeView, Changes, ChangesCursor, CountedUsers, Draft, Extras, Include,
    MessageView, Page, PageQuery, ReactionView, Revision, ShortCursor, ThreadView,
};
pub(crate) use message::{
    ChangeFeed, Sending, edit, message, page, pin, pins, prepare_send, readers, recipients, send,
    unsend,
};
pub use query::ChatQuery;
pub use reaction::ReactionName;
pub(crate) use reaction::{react, reactors};
pub(crate) use recount::recount;
pub(crate) use removal::{
    Erasure, SendForgetting, clear_step, disband_step, enforce_expiry, enforce_retention,
    erase_step, note_disbanding,
};
pub use rights::BanView;
pub(crate) use rights::{Rights, ban, bans, lift_ban};
pub(crate) use rows::{
    Amendments, Attached, ChatNote, ClearedSend, Collision, Correction, Edit, Erased, Expiring,
    FollowUp, Gaps, Head, Member, MemberState, Message, Reaction, Retired, Sent, Settings,
};
pub use rows::{
    ChatChange, ChatName, Mark, MemberAction, MemberRole, MessageId, MessageRef, Reach,
};
pub use settings::{ChatView, PutChat};
pub(crate) use settings::{chats, patch, put};
pub(crate) use thread::{before_reply, follow_mentioned, resolve};
