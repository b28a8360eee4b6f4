//! The facts about a chat. Each is a piece of one row.

use super::mark::{Mark, MessageRef};
use super::member::MemberState;
use super::message::Message;
use super::reaction::Reaction;
use super::settings::Settings;
use crate::codec::{Archive, Decode, Encode};
use crate::value::User;

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum ChatChange {
    Message(MessageRef, Message),
    /// With what the member did, if those who follow the chat are to hear of it.
    Member(User, Box<MemberState>, Option<MemberAction>),
    Settings(Settings),
    Cleared(Mark),
    Reaction(Reaction),
    /// Clears replies that live on in another thread, which is no news to anyone.
    Moved(Mark),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum MemberAction {
    Read,
    Joined,
    Left,
    Updated,
    Banned,
    Unbanned,
}
