//! Banning a user from a group, or blocking them in a direct chat.

use schemars::JsonSchema;
use serde::Serialize;

use crate::chat::decider::ChatDecider;
use crate::chat::history::History;
use crate::chat::member::{change_member, leaving};
use crate::chat::rows::{ChatName, Head, Member, MemberAction, MemberState};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::{Order, Table};
use crate::value::{Latest, Listing, Span, Stamp, Timestamp, User};

/// A user who is kept out of a chat.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Ban")]
pub struct BanView {
    /// Who is banned.
    pub user: User,
    /// Null if it lasts until it is lifted.
    pub until: Option<Timestamp>,
}

pub(crate) fn ban(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    lasts: Option<Span>,
) -> Result<(), Damage> {
    let held = Member::load(decider.tables(), chat, head, user)?.state;
    let until = lasts.map_or(Timestamp::NEVER, |lasts| decider.now() + lasts);
    let stamp = decider.stamp();
    let piece = MemberState { ban: Latest::new(stamp, Some(until)), ..MemberState::default() };
    change_member(decider, chat, user, piece, Some(MemberAction::Banned))?;
    if chat.is_direct() {
        return Ok(());
    }
    // Written for a stranger too: it outranks every join that was made without knowing of the ban.
    let (piece, action) = leaving(decider.stamp(), &held);
    change_member(decider, chat, user, MemberState { joined_after: stamp, ..piece }, action)
}

/// Lifts every ban with a stamp up to `stamp`. It does not bring the user back.
pub(crate) fn lift_ban(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    user: &User,
    stamp: Stamp,
) -> Result<(), Damage> {
    let piece = MemberState { ban: Latest::new(stamp, None), ..MemberState::default() };
    change_member(decider, chat, user, piece, Some(MemberAction::Unbanned))
}

/// Those in force, by name.
pub(crate) fn bans(
    history: &History<'_>,
    after: Option<&User>,
    limit: u16,
    now: Timestamp,
) -> Result<Listing<BanView>, Damage> {
    let History { tables, chat, head, .. } = *history;
    let range = Table::Banned.about(chat).after(after, |key, user| key.last_name(user));
    let views = tables.rows(range, Order::Ascending).map(|row| {
        let user = Member::user_of(&row?.0)?;
        let until = Member::load(tables, chat, head, &user)?.state.banned_until(head, now);
        Ok(until.map(|until| BanView { user, until: (until != Timestamp::NEVER).then_some(until) }))
    });
    Listing::take(views.filter_map(Result::transpose), limit)
}
