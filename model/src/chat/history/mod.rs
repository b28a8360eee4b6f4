//! Ways through a chat's rows.

mod gaps;
mod late;
mod unread;
mod walk;

pub(crate) use gaps::{Gaps, SHORTEST_GAP};
pub(crate) use late::late_row;
pub(crate) use unread::{Correction, mention_row};
pub(crate) use walk::{
    History, Stored, Walk, ids, interleave, journal_row, keep, key_row, not_found,
};
