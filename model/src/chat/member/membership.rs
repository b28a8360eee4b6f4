//! Joining and leaving a group.

use super::emit::{catch_up_on_corrections, change_member, member_now};
use super::view::MemberView;
use crate::chat::decider::ChatDecider;
use crate::chat::rows::{ChatName, Head, Member, MemberAction, MemberState};
use crate::damage::Damage;
use crate::error::Error;
use crate::value::{Latest, Position, User};

/// Returns `None` after a bounded step of counting, for the caller to ask again.
pub(crate) fn join(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    history: bool,
) -> Result<Option<MemberView>, Error> {
    let member = Member::load(decider.tables(), chat, head, user)?;
    if member.is_in(chat, user) && catch_up_on_corrections(decider, chat, head, user, &member)? {
        return Ok(None);
    }
    if !history && !member.is_in(chat, user) {
        // Then `visible_after` passes what the other datacenter has taken too.
        decider.catch_up_first()?;
    }
    add_member(decider, chat, head, user, history)?;
    Ok(Some(member_now(decider, chat, user)?))
}

pub(crate) fn add_member(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    history: bool,
) -> Result<(), Damage> {
    let held = Member::load(decider.tables(), chat, head, user)?.state;
    let (since, stamp, everything) = (held.joined.value, decider.stamp(), head.everything());
    // A repeated join changes nothing here, but must outlast an earlier leave elsewhere.
    let joined = Latest::new(stamp, since.or(Some(decider.now())));
    let mut piece = MemberState { joined, ..MemberState::default() };
    if since.is_none() {
        if held.generation < head.disbanded {
            (piece.generation, piece.reset_at) = (head.disbanded, Position::of(stamp));
        }
        piece.read = everything;
        piece.hidden = Latest::new(stamp, None);
        if !history {
            piece.before_joining = everything;
            piece.visible_after = Latest::new(stamp, everything.up_to());
            piece.visible_from = Latest::new(stamp, stamp);
        }
    }
    change_member(decider, chat, user, piece, since.is_none().then_some(MemberAction::Joined))
}

pub(crate) fn leave(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
) -> Result<(), Error> {
    let joined = Member::load(decider.tables(), chat, head, user)?.state.joined;
    if joined.value.is_none() {
        decider.catch_up_first()?;
    }
    // Logged for a non-member too, so that it beats an earlier join behind a cut link.
    remove_member(decider, chat, user, joined.value.is_some())?;
    Ok(())
}

pub(crate) fn remove_member(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    user: &User,
    was_in: bool,
) -> Result<(), Damage> {
    let piece =
        MemberState { joined: Latest::new(decider.stamp(), None), ..MemberState::default() };
    change_member(decider, chat, user, piece, was_in.then_some(MemberAction::Left))
}
