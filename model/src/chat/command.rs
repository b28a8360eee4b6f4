//! What a caller can ask of a chat.

use super::member::Preferences;
use super::message::{Draft, Revision};
use super::reaction::ReactionName;
use super::rows::{ChatName, MessageId};
use super::settings::PutChat;
use crate::codec::{Archive, Decode, Encode};
use crate::error::Refusal;
use crate::value::{Json, Span, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum ChatCommand {
    /// Creates the chat if need be.
    Put(PutChat),
    /// With a merge patch for its `meta`.
    Patch(Option<Json>),
    Disband,
    Send(Draft),
    Edit(MessageId, Revision),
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
    React {
        id: MessageId,
        user: User,
        reaction: ReactionName,
        is_on: bool,
    },
    /// With `false`, unpins.
    Pin(MessageId, bool),
    /// For a while, or until it is lifted.
    Ban(User, Option<Span>),
    Unban(User),
}

impl ChatCommand {
    /// Refuses what makes no sense for this kind of chat.
    pub(crate) fn check(&self, chat: &ChatName) -> Result<(), Refusal> {
        let changes_members = match self {
            Self::Disband | Self::Join { .. } | Self::Leave(_) => true,
            Self::Put(put) => put.members.iter().any(|user| !chat.names(user)),
            _ => false,
        };
        let is_for_parent = match self {
            Self::Put(_) | Self::Patch(_) | Self::Disband => true,
            Self::Pin(..) | Self::Ban(..) | Self::Unban(_) => true,
            Self::Prefer(_, wishes) => wishes.role.is_some(),
            _ => false,
        };
        let detail = match self {
            _ if changes_members && chat.is_direct() => {
                "a direct chat's members are fixed: nobody joins, leaves or deletes it"
            }
            Self::Ban(user, _) if chat.is_direct() && !chat.names(user) => {
                "in a direct chat only its own members can be blocked"
            }
            _ if is_for_parent && chat.is_thread() => {
                "a thread has no settings, roles, pins or bans of its own: it goes by its parent's"
            }
            _ => return Ok(()),
        };
        Err(Refusal::invalid(detail))
    }

    /// The user that it is most plainly about.
    pub fn user(&self) -> Option<&User> {
        match self {
            Self::Send(draft) => Some(&draft.sender),
            Self::Read { user, .. } | Self::Join { user, .. } | Self::React { user, .. } => {
                Some(user)
            }
            Self::Leave(user) | Self::Prefer(user, _) => Some(user),
            _ => None,
        }
    }
}
