//! What a caller sets on a chat.

use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Json, Latest, Span, Stamp};

/// A group exists once it has this row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Settings {
    pub(crate) meta: Latest<Option<Json>>,
    /// Zero keeps messages forever.
    pub(crate) retention: Latest<Span>,
    /// When the group was last deleted.
    pub(crate) disbanded: Stamp,
}

impl Settings {
    pub(crate) fn key(chat: &ChatName) -> Blob {
        Table::Settings.about(chat).done()
    }
}
