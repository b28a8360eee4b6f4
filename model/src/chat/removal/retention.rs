//! Clearing the messages that have outlived their chat's retention.

use crate::chat::decider::ChatDecider;
use crate::chat::history::History;
use crate::chat::rows::{ChatChange, ChatName, Head, Mark, MessageRef, Reach};
use crate::damage::Damage;
use crate::value::{Origin, Span, Stamp};

/// Retention sweeps a chat at most this often, since each sweep is a change for every device.
const SWEEP_INTERVAL: Span = Span::seconds(1);

pub(crate) fn enforce_retention(decider: &mut dyn ChatDecider) -> Result<(), Damage> {
    let (now, mut budget) = (decider.now(), decider.policy().step);
    while budget > 0
        && let Some(chat) = decider.timers().retention.pop(now)
    {
        budget = budget.saturating_sub(1 + sweep(decider, &chat)?);
    }
    Ok(())
}

/// Clears a step of what has outlived the chat's retention, and returns how many rows that was.
fn sweep(decider: &mut dyn ChatDecider, chat: &ChatName) -> Result<usize, Damage> {
    let head = Head::load(decider.tables(), chat)?;
    if head.retention == Span::ZERO {
        return Ok(0);
    }
    let history = History::open(decider.tables(), chat, &head)?;
    let (mut step, mut rows, mut next) = (Mark::default(), 0, Vec::new());
    for origin in Origin::BOTH {
        // Reaching as high as every earlier clear lets this one take their place in the head.
        let cleared = head.cleared[origin].iter().map(|reach| reach.up_to);
        let mut up_to = cleared.max().unwrap_or_default();
        for at in history.sent(origin, Stamp::ZERO, Stamp::MAX) {
            let MessageRef { id, stamp } = at?;
            let due = stamp.time() + head.retention;
            if due > decider.now() || rows == decider.policy().step {
                next.push(if due > decider.now() {
                    due.max(decider.now() + SWEEP_INTERVAL)
                } else {
                    due
                });
                break;
            }
            up_to = up_to.max(id);
            step[origin] = Reach { up_to, seen: stamp };
            rows += 1;
        }
    }
    if let Some(due) = next.into_iter().min() {
        decider.timers().retention.set_no_later(chat, due);
    }
    if rows > 0 {
        decider.emit(chat, ChatChange::Cleared(step))?;
    }
    Ok(rows)
}
