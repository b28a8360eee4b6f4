//! What becomes of many reactions at once: when their message goes or gives way, or their user is erased.
//!
//! Each function takes one bounded step after `last_key`, and returns the key to go on from.

use crate::chat::decider::ChatDecider;
use crate::chat::rows::{ChatChange, ChatName, ChatNote, Message, MessageRef, Reaction};
use crate::damage::Damage;
use crate::tables::Stretch;
use crate::tables::key::Key;
use crate::value::{Latest, User};

type LastKey = Option<Vec<u8>>;

fn next_rows(
    decider: &dyn ChatDecider,
    prefix: Key,
    last_key: &LastKey,
) -> Result<Stretch, Damage> {
    decider.tables().stretch(prefix.all(), last_key.as_deref(), decider.policy().step)
}

pub(crate) fn drop_reactions(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    at: MessageRef,
    last_key: LastKey,
) -> Result<LastKey, Damage> {
    let Stretch { rows, next } = next_rows(decider, Reaction::index(chat, at), &last_key)?;
    let (chat, rows) = (chat.clone(), rows.len() as u32);
    decider.note(ChatNote::DropReactions { chat, at, last_key, rows })?;
    Ok(next)
}

/// Each copy keeps its stamp, so a user's later change on the twin stands.
pub(crate) fn copy_reactions(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    from: MessageRef,
    last_key: LastKey,
) -> Result<LastKey, Damage> {
    let message: Message = decider.tables().load_or_default(&Message::key(chat, from))?;
    let Some(retired) = message.retired().filter(|retired| !retired.conflict) else {
        return Ok(None);
    };
    let Stretch { rows, next } = next_rows(decider, Reaction::index(chat, from), &last_key)?;
    for (key, _) in rows {
        let source = Reaction::of_index_key(&key)?;
        let is_on = decider.tables().load_or_default(&source.key(chat))?;
        copy_reaction(decider, chat, Reaction { at: retired.into, is_on, ..source })?;
    }
    Ok(next)
}

pub(crate) fn copy_reaction(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    reaction: Reaction,
) -> Result<(), Damage> {
    let held: Latest<bool> = decider.tables().load_or_default(&reaction.key(chat))?;
    if held.stamp < reaction.is_on.stamp && !reaction.is_erased(decider.tables(), chat)? {
        decider.emit(chat, ChatChange::Reaction(reaction))?;
    }
    Ok(())
}

/// Also returns how many rows it looked at.
pub(crate) fn erase_reactions(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    user: &User,
    last_key: LastKey,
) -> Result<(LastKey, usize), Damage> {
    let Stretch { rows, next } = next_rows(decider, Reaction::by(chat, user), &last_key)?;
    for (key, value) in &rows {
        let reaction = Reaction::of_row(key, value)?;
        if reaction.is_erased(decider.tables(), chat)? {
            let is_on = Latest::maybe(decider.stamp(), reaction.is_on.value.then_some(false));
            decider.emit(chat, ChatChange::Reaction(Reaction { is_on, ..reaction }))?;
        }
    }
    Ok((next, rows.len()))
}
