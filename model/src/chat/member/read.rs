//! Reads and receipts, and the private settings that count as reads.
//!
//! Both may have a long stretch of messages to count. They then take one bounded step and return
//! `None`, and the caller asks again in the next batch.

use super::emit::{catch_up_on_corrections, change_member, member_now};
use super::view::MemberView;
use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, interleave};
use crate::chat::rows::{
    ChatName, Head, Mark, Member, MemberAction, MemberRole, MemberState, MessageId, Reach,
};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::tables::Order;
use crate::value::{Json, Latest, Origin, Stamp, User};

/// What a member changes about their own view of a chat; and their role, which others set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Preferences {
    pub muted: Option<bool>,
    pub hidden: Option<bool>,
    pub marked_unread: Option<bool>,
    pub visible_after: Option<MessageId>,
    pub pinned: Option<bool>,
    /// A merge patch.
    pub meta: Option<Json>,
    pub role: Option<MemberRole>,
}

/// The mark that covers every message up to `id`. One below the member's last read also covers the
/// late messages in between, as any read does, so it is made only if need be.
fn covering(
    history: &History<'_>,
    user: &User,
    member: &Member,
    id: MessageId,
) -> Result<Mark, Damage> {
    let (old, everything) = (member.state.read, history.head.everything());
    let mut terms =
        history.uncovered_terms(user, (old, everything.clipped(id)), MessageId::NONE, |_| 1);
    let is_needed = id > old.up_to() || terms.find(|term| *term != Ok(0)).transpose()?.is_some();
    Ok(if is_needed { everything.clipped(id.max(old.up_to())) } else { Mark::default() })
}

pub(crate) fn read(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    up_to: Option<MessageId>,
    receipt: bool,
) -> Result<Option<MemberView>, Error> {
    let member = Member::find(decider.tables(), chat, head, user)?;
    expect_message(decider, chat, head, up_to)?;
    let (old, wanted) = (&member.state, up_to.unwrap_or(MessageId::MAX));
    let advanced = |mark: &Mark| head.everything().clipped(wanted.max(mark.up_to()));
    let read = advanced(&old.read);
    if step_towards(decider, chat, head, user, &member, &read)? {
        return Ok(None);
    }
    let piece = MemberState {
        read,
        receipt: if receipt { advanced(&old.receipt) } else { Mark::default() },
        marked_unread: Latest::new(decider.stamp(), false),
        ..MemberState::default()
    };
    let is_news = old.marked_unread.value
        || !old.read.covers_all_of(&piece.read)
        || !old.receipt.covers_all_of(&piece.receipt);
    if is_news {
        change_member(decider, chat, user, piece, Some(MemberAction::Read))?;
    }
    Ok(Some(member_now(decider, chat, user)?))
}

pub(crate) fn prefer(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    preferences: &Preferences,
) -> Result<Option<MemberView>, Error> {
    let member = Member::find(decider.tables(), chat, head, user)?;
    expect_message(decider, chat, head, preferences.visible_after)?;
    let stamp = decider.stamp();
    let meta = preferences.meta.as_ref().map(|patch| member.state.meta.patch(stamp, patch));
    let meta = meta.transpose()?.unwrap_or_default();
    let visible_after = preferences.visible_after.map(|id| id.min(head.everything().up_to()));
    let read = match (preferences.hidden, visible_after) {
        (Some(true), _) => head.everything(),
        (_, Some(id)) => {
            covering(&History::open(decider.tables(), chat, head)?, user, &member, id)?
        }
        _ => Mark::default(),
    };
    if step_towards(decider, chat, head, user, &member, &read)? {
        return Ok(None);
    }
    let hidden = preferences.hidden.map(|hidden| hidden.then(|| head.newest.seen()));
    // Lowering `visible_after` brings back history, also what a join had hidden.
    let is_lowered = visible_after.is_some_and(|id| id < member.state.visible_after.value);
    let piece = MemberState {
        read,
        visible_from: Latest::maybe(stamp, is_lowered.then_some(Stamp::ZERO)),
        visible_after: Latest::maybe(stamp, visible_after),
        muted: Latest::maybe(stamp, preferences.muted),
        marked_unread: Latest::maybe(stamp, preferences.marked_unread),
        hidden: Latest::maybe(stamp, hidden),
        pinned: Latest::maybe(stamp, preferences.pinned),
        meta,
        role: Latest::maybe(stamp, preferences.role.map(Some)),
        ..MemberState::default()
    };
    if *preferences != Preferences::default() {
        change_member(decider, chat, user, piece, Some(MemberAction::Updated))?;
    }
    Ok(Some(member_now(decider, chat, user)?))
}

/// A caller who names a message that is missing here may have seen it in the other datacenter.
fn expect_message(
    decider: &dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    id: Option<MessageId>,
) -> Result<(), Error> {
    match id.filter(|_| !decider.is_caught_up()) {
        Some(id) if History::open(decider.tables(), chat, head)?.with_id(id)?.is_empty() => {
            decider.catch_up_first()
        }
        _ => Ok(()),
    }
}

/// A read into the middle of a long unread stretch has much to count on either side. This
/// moves the mark one bounded step towards `read` instead, and returns whether it had to.
fn step_towards(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    member: &Member,
    read: &Mark,
) -> Result<bool, Damage> {
    let (old, rows) = (&member.state.read, decider.policy().step);
    if old.merged(read).covers_all_of(&head.newest) {
        return Ok(false);
    }
    if catch_up_on_corrections(decider, chat, head, user, member)? {
        return Ok(true);
    }
    let history = History::open(decider.tables(), chat, head)?;
    if history.uncovered_after(user, member, &old.merged(read), rows)?.is_some() {
        return Ok(false);
    }
    // First the late messages below the old mark, in the order that they were sent; then by id.
    let mut step = Mark::default();
    for origin in Origin::BOTH {
        let stop = history.late_since(origin, old[origin]).nth(rows - 1).transpose()?;
        if let Some(stop) = stop.filter(|stop| stop.stamp <= read[origin].seen) {
            step[origin] = Reach { seen: stop.stamp, ..old[origin] };
        }
    }
    if step == Mark::default() {
        let ids = (old.up_to().next(), read.up_to().previous());
        let [first, second] =
            Origin::BOTH.map(|origin| history.uncovered(origin, old, ids, Order::Ascending));
        let stop = interleave([first?, second?], Order::Ascending).nth(rows - 1).transpose()?;
        let Some((at, _)) = stop else { return Ok(false) };
        step = read.clipped(at.id);
    }
    let piece = MemberState { read: step, ..MemberState::default() };
    change_member(decider, chat, user, piece, None)?;
    Ok(true)
}
