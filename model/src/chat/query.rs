//! What a caller can ask about a chat.

use super::message::{ChangesCursor, PageQuery};
use super::rows::MessageId;
use crate::codec::{Archive, Decode, Encode};
use crate::value::User;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub enum ChatQuery {
    Chat,
    Message(MessageId),
    Page(PageQuery),
    Member(User),
    Members { after: Option<User>, limit: u16 },
    Readers { id: MessageId, after: Option<User>, limit: u16 },
    Changes { since: Option<ChangesCursor>, viewer: Option<User>, limit: u16 },
}
