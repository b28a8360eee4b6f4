//! Writing a piece of a message's row.

use crate::chat::decider::ChatDecider;
use crate::chat::rows::{Amendments, ChatChange, ChatName, Message, MessageRef};
use crate::damage::Damage;

pub(crate) fn amend(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    at: MessageRef,
    amendments: Amendments,
) -> Result<(), Damage> {
    decider.emit(chat, ChatChange::Message(at, Message::amendment(amendments)))
}

pub(crate) fn unsend_row(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    at: MessageRef,
) -> Result<(), Damage> {
    let unsent = Some(decider.stamp());
    amend(decider, chat, at, Amendments { unsent, ..Amendments::default() })
}
