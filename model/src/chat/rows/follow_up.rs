//! Work that a fact leaves behind, because it is too large for `apply` or needs a decision.

use super::mark::MessageRef;
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::value::User;

/// `apply` stores each as a chore, on every replica of both datacenters, whoever decided the fact.
/// A further fact of the kind starts the chore again from its beginning, so each must be harmless
/// to repeat, and write no fact that would change nothing.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum FollowUp {
    /// Deletes the reactions to a message that is unsent or cleared.
    DropReactions { chat: ChatName, at: MessageRef, last_key: Option<Vec<u8>> },
    /// Copies the reactions to a message that gave way to its twin.
    CopyReactions { chat: ChatName, from: MessageRef, last_key: Option<Vec<u8>> },
    /// Closes a thread whose root is cleared, or gave way; then its rows are first copied.
    CloseThread(ChatName, Closing),
    /// Takes a user who has left a chat out of its threads.
    Unfollow { chat: ChatName, user: User, last_key: Option<Vec<u8>> },
    /// Builds the index of a user who has become heavy.
    IndexInbox(User),
    /// Removes the reactions of a name's erased holder.
    EraseReactions { chat: ChatName, user: User, last_key: Option<Vec<u8>> },
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum Closing {
    /// With the last key that was copied.
    Copying(Option<Vec<u8>>),
    Clearing,
}

impl FollowUp {
    pub fn chat(&self) -> Option<&ChatName> {
        match self {
            Self::DropReactions { chat, .. }
            | Self::CopyReactions { chat, .. }
            | Self::CloseThread(chat, _)
            | Self::Unfollow { chat, .. }
            | Self::EraseReactions { chat, .. } => Some(chat),
            Self::IndexInbox(_) => None,
        }
    }

    pub fn close_thread(thread: ChatName) -> Self {
        Self::CloseThread(thread, Closing::Copying(None))
    }
}

/// A step of a follow-up that touches only void or derived rows, and so is not shipped.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum ChatNote {
    /// Deletes the reactions in a message's index after `last_key`, this many.
    DropReactions {
        chat: ChatName,
        at: MessageRef,
        last_key: Option<Vec<u8>>,
        rows: u32,
    },
    IndexInbox {
        user: User,
        chats: u32,
    },
}
