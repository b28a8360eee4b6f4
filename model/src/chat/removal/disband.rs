//! Deleting a group: its members leave, a step at a time, and then its messages are cleared.

use crate::chat::decider::ChatDecider;
use crate::chat::member::remove_member;
use crate::chat::rows::{ChatChange, ChatName, Member, Settings};
use crate::damage::Damage;
use crate::value::User;

/// Takes the next members past `after` out of the group. Returns the last, if there may be more.
pub(crate) fn disband_step(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    after: Option<User>,
) -> Result<Option<User>, Damage> {
    let step = decider.policy().step;
    let members = Member::all(decider.tables(), chat, after.as_ref()).take(step);
    let members: Vec<_> = members.collect::<Result<_, _>>()?;
    for (user, member) in members.iter().filter(|(user, member)| member.is_in(chat, user)) {
        remove_member(decider, chat, user, &member.state)?;
    }
    Ok(members.into_iter().nth(step - 1).map(|(user, _)| user))
}

/// Whoever joins after this starts afresh, whatever their row held.
pub(crate) fn note_disbanding(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
) -> Result<(), Damage> {
    let piece = Settings { disbanded: decider.stamp(), ..Settings::default() };
    decider.emit(chat, ChatChange::Settings(piece))
}
