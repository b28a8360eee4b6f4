//! What is stored about a conflict in a chat.

use super::mark::MessageId;
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Json, Name, Timestamp, User};

/// Two different messages were sent under one id or key. This one gave way to `kept`.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Collision {
    pub chat: ChatName,
    pub id: MessageId,
    pub sender: User,
    pub body: Option<Json>,
    pub sent_at: Timestamp,
    pub key: Option<Name>,
    pub mentions: Vec<User>,
    pub silent: bool,
    pub edited_at: Option<Timestamp>,
    pub kept: MessageId,
}
