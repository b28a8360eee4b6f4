//! Work too large for one batch. Its progress is a row, so it outlives the call that began it
//! and the leader that took that call; the leader's tick carries it on.

use super::command::{Command, Step};
use super::decider::Decider;
use super::erasure::hear_of_erasure;
use super::note::{Chore, Note};
use super::reply::Reply;
use crate::chat::{Erased, Erasure, Head};
use crate::damage::Damage;
use crate::shard::Context;
use crate::tables::Table;
use crate::value::Uid;
use crate::{cart, chat};

/// The most chores that get a step in one go.
const MOST_TURNS: usize = 32;

/// Small chores end in their first step and never become a row.
pub(crate) fn begin_chore(decider: &mut Decider<'_>, chore: Chore) -> Result<Step, Damage> {
    let id = chore.id();
    match advance(decider, chore)? {
        Some(rest) => record_progress(decider, id, Some(rest)),
        None => Ok(Step::Done(Reply::Done)),
    }
}

pub(crate) fn resume_chore(decider: &mut Decider<'_>, id: Uid) -> Result<Step, Damage> {
    let Some(chore) = decider.tables().load(&Table::Chore.key().uid(id).done())? else {
        return Ok(Step::Done(Reply::Done));
    };
    let rest = advance(decider, chore)?;
    record_progress(decider, id, rest)
}

/// Gives the next chores a step each, until the batch has done about one step's worth of work.
pub(crate) fn take_turns(decider: &mut Decider<'_>) -> Result<(), Damage> {
    decider.agenda().follow_ups.clear();
    let ids = decider.agenda().next_chores(MOST_TURNS);
    let last = take_steps(decider, ids)?;
    decider.agenda().last_chore = last;
    Ok(())
}

/// Takes the first steps of what the last facts left to do. Most is small, and so is done before
/// anyone can see those facts. The rest waits its turn.
pub(crate) fn begin_follow_ups(decider: &mut Decider<'_>) -> Result<(), Damage> {
    let mut ids = std::mem::take(&mut decider.agenda().follow_ups);
    ids.dedup();
    ids.truncate(MOST_TURNS);
    take_steps(decider, ids).map(drop)
}

/// Leaves what the last facts left to do until its turn comes.
pub(crate) fn postpone_follow_ups(decider: &mut Decider<'_>) {
    decider.agenda().follow_ups.clear();
}

/// Returns the last chore that had a step.
fn take_steps(decider: &mut Decider<'_>, ids: Vec<Uid>) -> Result<Option<Uid>, Damage> {
    let (enough, mut last) = (decider.rows_touched() + decider.policy().step, None);
    for id in ids {
        resume_chore(decider, id)?;
        last = Some(id);
        if decider.rows_touched() >= enough {
            break;
        }
    }
    Ok(last)
}

fn record_progress(
    decider: &mut Decider<'_>,
    id: Uid,
    rest: Option<Chore>,
) -> Result<Step, Damage> {
    let step =
        if rest.is_some() { Step::Then(Command::Continue(id)) } else { Step::Done(Reply::Done) };
    decider.note(Note::Chore(id, rest))?;
    Ok(step)
}

/// Takes one step, and returns what is left.
fn advance(decider: &mut Decider<'_>, chore: Chore) -> Result<Option<Chore>, Damage> {
    Ok(match chore {
        _ if !decider.state().lineage.keeps(chore.slot()) => None,
        Chore::Clear { chat, mark } => {
            chat::clear_step(decider, &chat, mark)?.then_some(Chore::Clear { chat, mark })
        }
        Chore::Disband { chat, after } => match chat::disband_step(decider, &chat, after)? {
            Some(last) => Some(Chore::Disband { chat, after: Some(last) }),
            None => {
                let mark = Head::load(decider.tables(), &chat)?.newest;
                advance(decider, Chore::Clear { chat, mark })?
            }
        },
        // Format 1 kept no record of an erasure, so one that it left under way is begun again.
        Chore::Erase(erasure)
            if Erased::load(decider.tables(), &erasure.user)? == Erased::default() =>
        {
            let call = decider.stamp();
            hear_of_erasure(decider, &erasure.user, Some(call))?;
            Some(Chore::Erase(Erasure::new(erasure.user)))
        }
        Chore::Erase(erasure) => {
            let user = erasure.user.clone();
            match chat::erase_step(decider, erasure)? {
                Some(rest) => Some(Chore::Erase(rest)),
                None => advance(decider, Chore::EraseCarts(user, Vec::new()))?,
            }
        }
        Chore::EraseCarts(user, last_key) => {
            let erased = Erased::load(decider.tables(), &user)?;
            let next = cart::erase_owner(decider, &user, |born| erased.covers(born), last_key)?;
            next.map(|key| Chore::EraseCarts(user, key))
        }
        Chore::AuditOrders(last, last_key) => {
            cart::audit_step(decider, last, &last_key)?.map(|key| Chore::AuditOrders(last, key))
        }
        Chore::Reorder(item, last_key) => {
            cart::reorder_step(decider, &item, last_key)?.map(|key| Chore::Reorder(item, key))
        }
        Chore::FollowUp(follow_up) => {
            chat::follow_up_step(decider, follow_up)?.map(Chore::FollowUp)
        }
    })
}
