//! Members as callers see them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::chat::history::History;
use crate::chat::rows::{ChatName, Member, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::value::{Listing, User};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Member")]
pub struct MemberView {
    pub chat: ChatName,
    pub user: User,
    /// Others' messages that this user has not read, but for silent and unsent ones.
    pub unread: u64,
    /// The unread messages that name this user.
    pub mentions: u64,
    pub read_up_to: Option<MessageId>,
    /// How far the other members are told that this user has read.
    pub receipt_up_to: Option<MessageId>,
    /// This user's pages leave out messages up to here.
    pub visible_after: Option<MessageId>,
    pub muted: bool,
    /// Left out of the inbox and the badge.
    pub hidden: bool,
    pub marked_unread: bool,
}

impl MemberView {
    pub(crate) fn of(history: &History<'_>, user: &User, member: &Member) -> Result<Self, Damage> {
        let (state, unread) = (&member.state, history.unread(user, member)?);
        Ok(Self {
            chat: history.chat.clone(),
            user: user.clone(),
            unread,
            mentions: if unread == 0 { 0 } else { history.mentions(user, state)? },
            read_up_to: state.read.up_to().some(),
            receipt_up_to: state.receipt.up_to().some(),
            visible_after: state.visible_after.value.some(),
            muted: state.muted.value,
            hidden: state.is_hidden(history.head),
            marked_unread: state.marked_unread.value,
        })
    }
}

/// A user who has to be in the chat.
pub(crate) fn member(history: &History<'_>, user: &User) -> Result<MemberView, Error> {
    let member = Member::find(history.tables, history.chat, history.head, user)?;
    Ok(MemberView::of(history, user, &member)?)
}

pub(crate) fn members(
    history: &History<'_>,
    after: Option<&User>,
    limit: u16,
) -> Result<Listing<MemberView>, Damage> {
    let (tables, chat) = (history.tables, history.chat);
    let direct = chat.direct_members().filter(|user| Some(user) > after);
    let direct =
        direct.map(|user| Member::load(tables, chat, history.head, &user).map(|row| (user, row)));
    let joined = Member::all(tables, chat, after)
        .filter(|row| !matches!(row, Ok((_, member)) if member.state.joined.value.is_none()));
    let views = direct
        .chain(joined)
        .map(|row| row.and_then(|(user, member)| MemberView::of(history, &user, &member)));
    Listing::take(views, limit)
}
