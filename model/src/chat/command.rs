//! What a caller can ask of a chat.

use super::member::Preferences;
use super::message::Draft;
use super::rows::{ChatName, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::error::Refusal;
use crate::value::{Json, Span, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum ChatCommand {
    /// Creates the chat if need be, and changes what is given.
    Put {
        members: Vec<User>,
        meta: Option<Json>,
        retention: Option<Span>,
    },
    Disband,
    Send(Draft),
    Edit {
        id: MessageId,
        body: Json,
    },
    Unsend(MessageId),
    Clear {
        up_to: MessageId,
    },
    Read {
        user: User,
        up_to: Option<MessageId>,
        receipt: bool,
    },
    Join {
        user: User,
        history: bool,
    },
    Leave(User),
    Prefer(User, Preferences),
}

impl ChatCommand {
    /// Refuses what makes no sense for this kind of chat.
    pub(crate) fn check(&self, chat: &ChatName) -> Result<(), Refusal> {
        let changes_members = match self {
            Self::Disband | Self::Join { .. } | Self::Leave(_) => true,
            Self::Put { members, .. } => members.iter().any(|user| !chat.names(user)),
            _ => false,
        };
        if changes_members && chat.is_direct() {
            let detail = "a direct chat's members are fixed: nobody joins, leaves or deletes it";
            return Err(Refusal::invalid(detail));
        }
        Ok(())
    }
}
