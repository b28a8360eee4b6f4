//! Reading one chat: walks through its messages, and the counts made of them.
//!
//! Nothing here writes, and no walk crosses cleared rows or a long run of unsent ones. Begin with
//! `walk.rs`, then `uncovered.rs`.

mod gaps;
mod late;
mod uncovered;
mod unread;
mod viewer;
mod walk;

pub(crate) use viewer::{Viewer, chats_of};
pub(crate) use walk::{History, MessageRow, Walk, filter, ids, interleave, not_found};
