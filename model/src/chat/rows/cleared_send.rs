//! What is remembered of a message that was cleared soon after it was sent, so that a late retry
//! does not bring its text back. It is no part of the chat: only a leader's decisions look at it.

use std::ops::Range;

use super::mark::{MessageId, MessageRef};
use super::message::Sent;
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Name, Span, Stamp, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) struct ClearedSend {
    pub at: MessageRef,
    /// Without its body.
    pub sent: Sent,
}

impl ClearedSend {
    /// How long after a send a retry is known for one, at least.
    pub const KEEP: Span = Span::seconds(24 * 3_600);

    pub fn key_by_id(chat: &ChatName, id: MessageId) -> Blob {
        Table::ClearedSend.about(chat).bytes(b"i").number(id.0).done()
    }

    pub fn key_by_key(chat: &ChatName, sender: &User, key: &Name) -> Blob {
        Table::ClearedSend.about(chat).bytes(b"k").name(sender).last_name(key).done()
    }

    pub fn age_row(sent: Stamp, key: &[u8]) -> Blob {
        Table::ClearedAge.key().number(sent.0).bytes(key).done()
    }

    /// The rows of the age index for sends in `(after, through]`.
    pub fn sent_within(after: Stamp, through: Stamp) -> Range<Blob> {
        Self::age_row(Stamp(after.0 + 1), &[])..Self::age_row(Stamp(through.0 + 1), &[])
    }
}
