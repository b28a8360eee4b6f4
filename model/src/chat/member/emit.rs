//! What the rules about members share: writing a piece of a row, and showing the result.

use super::view::MemberView;
use crate::chat::decider::ChatDecider;
use crate::chat::history::History;
use crate::chat::rows::{ChatChange, ChatName, Erased, Head, Member, MemberAction, MemberState};
use crate::damage::Damage;
use crate::value::{Stamp, User};

/// The piece belongs to the member's current generation, unless it begins a later one. A join or
/// a leave in it outranks those that were made before their datacenter heard of a ban or an erasure.
pub(crate) fn change_member(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    user: &User,
    mut piece: MemberState,
    action: Option<MemberAction>,
) -> Result<(), Damage> {
    let held: Member = decider.tables().load_or_default(&Member::key(chat, user))?;
    piece.generation = piece.generation.max(held.state.generation);
    if piece.joined.stamp != Stamp::ZERO {
        let erased = Erased::load(decider.tables(), user)?.calls().latest();
        piece.joined_after = piece.joined_after.max(held.state.joined_after).max(erased);
    }
    decider.emit(chat, ChatChange::Member(user.clone(), Box::new(piece), action))
}

pub(crate) fn member_now(
    decider: &dyn ChatDecider,
    chat: &ChatName,
    user: &User,
) -> Result<MemberView, Damage> {
    let head = Head::load(decider.tables(), chat)?;
    let member = Member::load(decider.tables(), chat, &head, user)?;
    let history = History::open(decider.tables(), chat, &head)?;
    MemberView::of(&history, user, &member)
}

/// A member with much unread may be a million unsends behind. A change that changes nothing
/// has `apply` take in some of them, in both datacenters. Returns whether one was needed.
pub(crate) fn catch_up_on_corrections(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    member: &Member,
) -> Result<bool, Damage> {
    let history = History::open(decider.tables(), chat, head)?;
    let is_behind = history.needs_correcting(user, member, decider.policy().step)?;
    if is_behind {
        change_member(decider, chat, user, MemberState::default(), None)?;
    }
    Ok(is_behind)
}
