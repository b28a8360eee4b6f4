//! What a caller can ask about a chat.

use super::message::{Audience, ChangesCursor, Include, PageQuery};
use super::reaction::ReactionName;
use super::rows::MessageId;
use crate::codec::{Archive, Decode, Encode};
use crate::value::User;

/// A `viewer` is the member that the call is made for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub enum ChatQuery {
    Chat,
    Message { id: MessageId, viewer: Option<User>, include: Include },
    Page(PageQuery),
    Member(User),
    Members { after: Option<User>, limit: u16 },
    Readers { id: MessageId, after: Option<User>, limit: u16 },
    Recipients { id: MessageId, after: Option<User>, limit: u16 },
    Reactors { id: MessageId, reaction: ReactionName, after: Option<User>, limit: u16 },
    Changes { since: Option<ChangesCursor>, viewer: Option<User>, include: Include, limit: u16 },
    Pins { after: Option<MessageId>, viewer: Option<User>, include: Include, limit: u16 },
    Bans { after: Option<User>, limit: u16 },
}

impl ChatQuery {
    /// One message, as the backend sees it.
    pub fn message(id: MessageId) -> Self {
        Self::Message { id, viewer: None, include: Include::default() }
    }

    /// The user that it is about, or made for.
    pub fn user(&self) -> Option<&User> {
        match self {
            Self::Member(user) => Some(user),
            Self::Page(page) => match &page.audience {
                Audience::Anyone => None,
                Audience::Member(user) | Audience::UnreadOf(user) => Some(user),
            },
            Self::Message { viewer, .. }
            | Self::Changes { viewer, .. }
            | Self::Pins { viewer, .. } => viewer.as_ref(),
            _ => None,
        }
    }
}
