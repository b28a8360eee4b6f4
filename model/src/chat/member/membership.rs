//! Joining and leaving a group, which in a thread is following and unfollowing.

use super::emit::{catch_up_on_corrections, change_member, member_now};
use super::view::MemberView;
use crate::chat::decider::ChatDecider;
use crate::chat::rows::{ChatName, Head, Member, MemberAction, MemberRole, MemberState};
use crate::damage::Damage;
use crate::error::Error;
use crate::value::{Latest, Position, Stamp, User};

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
    let held = Member::load(decider.tables(), chat, head, user)?.state;
    if held.joined.value.is_none() {
        decider.catch_up_first()?;
    }
    // Logged for a non-member too, so that it beats an earlier join behind a cut link.
    Ok(remove_member(decider, chat, user, &held)?)
}

pub(crate) fn remove_member(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    user: &User,
    held: &MemberState,
) -> Result<(), Damage> {
    let (piece, action) = leaving(decider.stamp(), held);
    change_member(decider, chat, user, piece, action)
}

/// The piece that takes a user out. A role goes with it, but for a reader's: leaving and joining
/// again must neither keep a right nor shed a restriction.
pub(crate) fn leaving(stamp: Stamp, held: &MemberState) -> (MemberState, Option<MemberAction>) {
    let loses_role = held.role.value.is_some_and(|role| role != MemberRole::Reader);
    let piece = MemberState {
        joined: Latest::new(stamp, None),
        role: Latest::maybe(stamp, loses_role.then_some(None)),
        ..MemberState::default()
    };
    (piece, held.joined.value.map(|_| MemberAction::Left))
}

/// Event streams go by joins and leaves as they arrive, but the merge may have decided otherwise.
/// `was_told` is whether they now take the user for a member; if that is wrong, this tells them.
pub(crate) fn announce_membership(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    user: &User,
    was_told: bool,
) -> Result<(), Damage> {
    let member: Member = decider.tables().load_or_default(&Member::key(chat, user))?;
    let action = match (was_told, member.is_in(chat, user)) {
        (false, true) => MemberAction::Joined,
        (true, false) => MemberAction::Left,
        _ => return Ok(()),
    };
    change_member(decider, chat, user, MemberState::default(), Some(action))
}
