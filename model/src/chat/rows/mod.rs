//! What is stored about a chat, and the facts that change it.
//!
//! Every replicated row has a `merge` that is commutative, associative and idempotent, and a fact is
//! a row with only the changed parts filled in. Begin with `message.rs`, then `mark.rs`.

mod attached;
mod change;
mod cleared_send;
mod collision;
mod erased;
mod follow_up;
mod gaps;
mod head;
mod index;
mod mark;
mod member;
mod message;
mod name;
mod reaction;
mod settings;

pub(crate) use attached::{Attached, Attachment};
pub use change::{ChatChange, MemberAction};
pub(crate) use cleared_send::ClearedSend;
pub(crate) use collision::Collision;
pub(crate) use erased::Erased;
pub(crate) use follow_up::{ChatNote, Closing, FollowUp};
pub(crate) use gaps::{Gaps, SHORTEST_GAP};
pub(crate) use head::Head;
pub(crate) use index::{
    Correction, EVERYONE, Expiring, journal_row, key_row, late_row, mention_row, pinned_row,
    twin_row, user_and_chat, user_chat_row,
};
pub use mark::{Mark, MessageId, MessageRef, Reach};
pub(crate) use member::{Member, MemberState};
pub(crate) use message::{Amendments, Edit, Message, Retired, Sent};
pub use name::ChatName;
pub(crate) use reaction::Reaction;
pub use settings::MemberRole;
pub(crate) use settings::Settings;
