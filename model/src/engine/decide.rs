//! `decide`: a leader turns commands into facts.
//!
//! A command checks everything before its first fact, so a refusal writes nothing.

use super::carts::decide_cart;
use super::chats::{decide_chat, decide_chat_if, shown_of};
use super::chore::{begin_follow_ups, resume_chore, take_turns};
use super::command::{Command, Step};
use super::decider::Decider;
use super::erasure::{begin_erasure, end_erasure, hear_of_erasure};
use super::fact::Change;
use super::note::Note;
use super::reply::Reply;
use crate::block::Block;
use crate::damage::Damage;
use crate::error::Error;
use crate::shard::{Context, Role};
use crate::value::{Latest, Name, Position, Timestamp};
use crate::{cart, chat, conflict};

/// Unless `caught_up`, a command that would be better decided with the other datacenter's
/// newest facts is refused as [stale](crate::Refusal::stale).
pub fn decide(
    decider: &mut Decider<'_>,
    command: &Command,
    caught_up: bool,
) -> Result<Step, Error> {
    decider.is_caught_up = caught_up || !decider.policy().paired;
    let step = run(decider, command)?;
    begin_follow_ups(decider)?;
    Ok(step)
}

/// The position that the reply to a command draws on, if that wrote nothing and is about a chat.
/// It leaves out other chats' writes, which the shard's own position would not.
pub fn shown_by(decider: &Decider<'_>, command: &Command) -> Result<Option<Position>, Damage> {
    let (Command::Chat(chat, _) | Command::ChatBy(chat, ..) | Command::ChatIf(chat, ..)) = command
    else {
        return Ok(None);
    };
    shown_of(decider.tables(), decider.state(), chat).map(Some)
}

fn run(decider: &mut Decider<'_>, command: &Command) -> Result<Step, Error> {
    match command {
        Command::Chat(chat, command) => return decide_chat(decider, chat, command, None),
        Command::ChatBy(chat, command, by) => return decide_chat(decider, chat, command, Some(by)),
        Command::ChatIf(chat, command, only_if) => {
            return decide_chat_if(decider, chat, command, only_if);
        }
        Command::Cart(command) => return decide_cart(decider, command),
        Command::Erase(user) => {
            return Ok(Step::Done(Reply::Erasing(begin_erasure(decider, user)?)));
        }
        Command::EraseInShard(user, call) => {
            decider.catch_up_first()?;
            let chore = hear_of_erasure(decider, user, Some(*call))?;
            return Ok(resume_chore(decider, chore)?);
        }
        Command::EndErasure(user, call) => end_erasure(decider, user, *call)?,
        Command::Continue(id) => return Ok(resume_chore(decider, *id)?),
        Command::Block { source, lasts } => {
            let until = lasts.map_or(Timestamp::NEVER, |lasts| decider.now() + lasts);
            block_until(decider, source, until)?;
        }
        Command::Unblock { source } => block_until(decider, source, Timestamp::default())?,
        Command::Dismiss(id) => {
            if let Some(dismissal) = conflict::dismissal(decider.tables(), *id)? {
                decider.emit(Change::Dismissal(dismissal))?;
            }
        }
    }
    Ok(Step::Done(Reply::Done))
}

fn block_until(decider: &mut Decider<'_>, source: &Name, until: Timestamp) -> Result<(), Damage> {
    let until = Latest::new(decider.stamp(), until);
    decider.emit(Change::Block(Block { source: source.clone(), until }))
}

/// Does whatever has fallen due: the commands that a leader gives itself.
pub fn tick(decider: &mut Decider<'_>) -> Result<(), Damage> {
    if decider.state().link.wants_reseed || decider.agenda().is_restoring {
        return Ok(());
    }
    take_turns(decider)?;
    if let Some(table) = decider.agenda().unfilled {
        decider.note(Note::Backfill { table, rows: decider.policy().step as u32 })?;
    }
    if decider.role() == Role::Decides {
        cart::run_timers(decider)?;
        cart::run_order_timers(decider)?;
    }
    // All that follows deletes by age.
    if decider.agenda().is_time_unsettled {
        return Ok(());
    }
    chat::enforce_retention(decider)?;
    chat::enforce_expiry(decider)?;
    forget_cleared_sends(decider)
}

fn forget_cleared_sends(decider: &mut Decider<'_>) -> Result<(), Damage> {
    let mut forgetting = std::mem::take(&mut decider.agenda().cleared_sends);
    let step = forgetting.next_step(decider.tables(), decider.policy().step, decider.now())?;
    decider.agenda().cleared_sends = forgetting;
    step.map_or(Ok(()), |(after, through)| decider.note(Note::ForgetSends(after, through)))
}
