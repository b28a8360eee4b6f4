//! Clearing history.
//!
//! Applying a clear deletes its rows there and then, so no query has to look out for cleared
//! ones. What keeps that quick is that a leader never clears more than a step in one fact.

use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, filter, ids};
use crate::chat::rows::{ChatChange, ChatName, Head, Mark, MessageId, Reach};
use crate::damage::Damage;
use crate::tables::Order;
use crate::value::Origin;

/// Clears the next step of what `mark` covers. Returns whether more may be left.
pub(crate) fn clear_step(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    mark: Mark,
) -> Result<bool, Damage> {
    clear_step_as(decider, chat, mark, ChatChange::Cleared)
}

pub(crate) fn clear_step_as(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    mark: Mark,
    fact: fn(Mark) -> ChatChange,
) -> Result<bool, Damage> {
    let head = Head::load(decider.tables(), chat)?;
    let history = History::open(decider.tables(), chat, &head)?;
    let (mut step, mut unfinished) = (Mark::default(), false);
    for origin in Origin::BOTH {
        let reach = mark[origin];
        let rows = history.rows(origin, ids(MessageId::NONE, reach.up_to), Order::Ascending);
        let covered = filter(rows, move |(at, _)| reach.covers(*at)).take(decider.policy().step);
        for (index, row) in covered.enumerate() {
            step[origin] = Reach { up_to: row?.0.id, ..reach };
            unfinished |= index + 1 == decider.policy().step;
        }
        if step[origin] != Reach::default() && decider.state().position()[origin] >= reach.seen {
            step[origin].up_to = widest(&history, origin, step[origin].up_to)?;
        }
    }
    if step != Mark::default() {
        decider.emit(chat, fact(step))?;
    }
    Ok(unfinished)
}

/// The highest id to which a clear that ends at `up_to` can reach with no further row under it.
/// Reaching as high as an earlier clear lets it take that one's place in the head.
fn widest(history: &History<'_>, origin: Origin, up_to: MessageId) -> Result<MessageId, Damage> {
    let earlier =
        history.head.cleared[origin].iter().map(|reach| reach.up_to).fold(up_to, MessageId::max);
    let next = history.rows(origin, ids(up_to.next(), earlier), Order::Ascending).next();
    Ok(next.transpose()?.map_or(earlier, |(at, _)| at.id.previous()))
}
