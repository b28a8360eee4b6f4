//! What a caller can ask a shard to change.

use super::reply::Reply;
use crate::cart::CartCommand;
use crate::chat::{ChatCommand, ChatName};
use crate::codec::{Archive, Decode, Encode};
use crate::precondition::Precondition;
use crate::value::{Name, Slot, Span, Stamp, Topic, Uid, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Command {
    Chat(ChatName, ChatCommand),
    /// The same, if this user has the right to it.
    ChatBy(ChatName, ChatCommand, User),
    /// The same, if the chat's settings meet this.
    ChatIf(ChatName, ChatCommand, Box<Precondition>),
    Cart(CartCommand),
    /// Notes on the first shard that a user is to be erased, and replies with a stamp for this call.
    /// The two below name it.
    Erase(User),
    /// Erases the user in one shard, unless that call has been there before.
    EraseInShard(User, Stamp),
    /// The call has reached every shard.
    EndErasure(User, Stamp),
    /// Takes the next step of a chore, unless it is finished.
    Continue(Uid),
    Block {
        source: Name,
        lasts: Option<Span>,
    },
    Unblock {
        source: Name,
    },
    Dismiss(Uid),
}

impl Command {
    /// `None` for what is addressed to a shard.
    pub fn slot(&self) -> Option<Slot> {
        match self {
            Self::Chat(chat, _) | Self::ChatBy(chat, ..) | Self::ChatIf(chat, ..) => {
                Some(chat.slot())
            }
            Self::Cart(command) => command.slot(),
            Self::Block { .. } | Self::Unblock { .. } => Some(Slot::FIRST),
            Self::Erase(_) | Self::EndErasure(..) => Some(Slot::FIRST),
            Self::Dismiss(id) => Some(id.slot()),
            Self::EraseInShard(..) | Self::Continue(_) => None,
        }
    }

    /// Whether running it again, after an attempt that may have worked, is always harmless and
    /// gives the caller an equally true reply.
    pub fn is_repeatable(&self) -> bool {
        match self {
            Self::Chat(_, ChatCommand::Send(draft)) => draft.id.is_some() || draft.key.is_some(),
            Self::Cart(command) => command.is_repeatable(),
            Self::Erase(_) | Self::EraseInShard(..) | Self::EndErasure(..) => true,
            Self::Continue(_) | Self::Dismiss(_) => true,
            _ => false,
        }
    }

    /// What the reply describes; `None` if the command may change anything in its shard.
    pub fn topic(&self) -> Option<Topic> {
        match self {
            Self::Chat(chat, _) | Self::ChatBy(chat, ..) | Self::ChatIf(chat, ..) => {
                Some(chat.topic())
            }
            Self::Cart(command) => command.topic(),
            Self::Block { .. } | Self::Unblock { .. } => Some(Topic::BLOCKS),
            Self::Dismiss(id) => Some(id.topic()),
            Self::Erase(_) | Self::EraseInShard(..) | Self::EndErasure(..) | Self::Continue(_) => {
                None
            }
        }
    }
}

/// How far a command got. Large work goes in steps, so that it holds up no other chat.
#[derive(Debug)]
pub enum Step {
    Done(Reply),
    /// Commit this batch, then run this command.
    Then(Command),
}
