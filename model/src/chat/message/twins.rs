//! Two rows under one id or key, which happens when both datacenters take a message.
//!
//! `apply` never matches messages up. The leader that finds twins decides, in facts of its own,
//! that the earlier gives way to the later, and carries edits, pins and unsends between them. Both
//! sides decide alike, and the exchange ends because a carried edit keeps its version and a fact
//! that would change nothing is not written.

use super::emit::amend;
use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, MessageRow};
use crate::chat::rows::{Amendments, ChatName, ClearedSend, Edit, Head, MessageRef, Retired, Sent};
use crate::damage::Damage;
use crate::value::Stamp;

/// Settles the row `at` with its twins, and those with theirs.
pub(crate) fn reconcile(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    at: MessageRef,
) -> Result<(), Damage> {
    let mut unsettled = vec![at];
    while let Some(&at) = unsettled.last() {
        let head = Head::load(decider.tables(), chat)?;
        let history = History::open(decider.tables(), chat, &head)?;
        match next_amendment(&history, at, decider.stamp())? {
            Some((target, amendments)) => {
                amend(decider, chat, target, amendments)?;
                unsettled.push(target);
            }
            None => drop(unsettled.pop()),
        }
    }
    Ok(())
}

fn next_amendment(
    history: &History<'_>,
    at: MessageRef,
    stamp: Stamp,
) -> Result<Option<(MessageRef, Amendments)>, Damage> {
    let Some(message) = history.get(at)? else { return Ok(None) };
    let Some(sent) = &message.sent else { return Ok(None) };
    if !message.is_unsent() && retries_cleared(history, at, sent)? {
        return Ok(Some((at, Amendments { unsent: Some(stamp), ..Amendments::default() })));
    }
    let mut twins = if history.head.chosen_ids { history.with_id(at.id)? } else { Vec::new() };
    if let Some(key) = &sent.key {
        twins.extend(history.with_key(&sent.sender, key)?);
    }
    let row = (at, message);
    Ok(twins.iter().filter(|twin| twin.0 != at).find_map(|twin| {
        if twin.0.stamp < at.stamp { settle(twin, &row, stamp) } else { settle(&row, twin, stamp) }
    }))
}

/// Whether this is the other datacenter's copy of a message that was cleared here before it came.
fn retries_cleared(history: &History<'_>, at: MessageRef, sent: &Sent) -> Result<bool, Damage> {
    let id = (at.id.0 != at.stamp.0).then_some(at.id);
    let cleared = history.cleared_send(id, sent.key.as_ref(), &sent.sender, sent.digest)?;
    Ok(!sent.imported
        && cleared.is_some_and(|cleared| {
            let (ours, theirs) = (cleared.at.stamp, at.stamp);
            ours.origin() != theirs.origin()
                && ours.max(theirs).time() - ours.min(theirs).time() < ClearedSend::KEEP
        }))
}

/// The next thing that a pair of twins lacks.
fn settle(
    earlier: &MessageRow,
    later: &MessageRow,
    stamp: Stamp,
) -> Option<(MessageRef, Amendments)> {
    let (ours, theirs) = (earlier.1.sent.as_ref()?, later.1.sent.as_ref()?);
    let conflict = !ours.is_same_as(&theirs.sender, theirs.digest);
    let nothing = Amendments::default();
    if earlier.1.retired().is_none() {
        let retired = Some(Retired { into: later.0, conflict, logged: stamp });
        return Some((earlier.0, Amendments { retired, ..nothing }));
    }
    if conflict {
        return None;
    }
    match (earlier.1.is_unsent(), later.1.is_unsent()) {
        (true, true) => None,
        (true, false) => Some((later.0, Amendments { unsent: Some(stamp), ..nothing })),
        (false, true) => Some((earlier.0, Amendments { unsent: Some(stamp), ..nothing })),
        (false, false) if earlier.1.pinned().stamp > later.1.pinned().stamp => {
            Some((later.0, Amendments { pinned: earlier.1.pinned(), ..nothing }))
        }
        (false, false) => {
            let edit = earlier.1.edit()?;
            let is_news = later.1.edit().is_none_or(|held| held.version < edit.version);
            let edit = Some(Edit { logged: stamp, ..edit.clone() });
            is_news.then_some((later.0, Amendments { edit, ..nothing }))
        }
    }
}
