//! What a leader has to decide about a fact from the other datacenter, which could not see ours.

use super::decider::ChatDecider;
use super::member::announce_membership;
use super::message::reconcile;
use super::removal::erase_arrival;
use super::rows::{ChatChange, ChatName, Member, MemberAction, MessageRef};
use super::thread::forward_to_successor;
use crate::damage::Damage;
use crate::value::{Stamp, User};

/// What is to be looked at once the fact is applied.
pub(crate) enum Arrival {
    /// With its sender, if this is the send itself.
    Message(ChatName, MessageRef, Option<User>),
    /// With whether event streams will take them for a member.
    Membership(ChatName, User, bool),
}

impl Arrival {
    /// Before the fact is applied. Streams hear of it only if it `is_logged`, as an export's are not.
    pub fn of(
        decider: &mut dyn ChatDecider,
        chat: &ChatName,
        change: &ChatChange,
        is_logged: bool,
    ) -> Result<Option<Self>, Damage> {
        if chat.is_thread() {
            forward_to_successor(decider, chat, change, is_logged)?;
        }
        Ok(match change {
            ChatChange::Message(at, piece) => {
                let sender = piece.sent.as_ref().map(|sent| sent.sender.clone());
                Some(Self::Message(chat.clone(), *at, sender))
            }
            ChatChange::Member(user, piece, action) if is_logged && !chat.is_direct() => {
                let is_told = match action {
                    Some(MemberAction::Joined) => true,
                    Some(MemberAction::Left) => false,
                    _ if piece.joined.stamp == Stamp::ZERO => return Ok(None),
                    _ => decider
                        .tables()
                        .load_or_default::<Member>(&Member::key(chat, user))?
                        .is_in(chat, user),
                };
                Some(Self::Membership(chat.clone(), user.clone(), is_told))
            }
            _ => None,
        })
    }

    pub fn settle(self, decider: &mut dyn ChatDecider) -> Result<(), Damage> {
        match self {
            Self::Message(chat, at, sender) => {
                if let Some(sender) = sender {
                    erase_arrival(decider, &chat, at, &sender)?;
                }
                reconcile(decider, &chat, at)
            }
            Self::Membership(chat, user, is_told) => {
                announce_membership(decider, &chat, &user, is_told)
            }
        }
    }
}
