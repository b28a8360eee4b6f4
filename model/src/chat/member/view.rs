//! Members as callers see them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::chat::history::History;
use crate::chat::rows::{ChatName, Head, Member, MemberRole, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::value::{Json, Listing, PAGE_BYTES, User, Weight};

/// A user's place in a chat or a thread: how far they have read, and their own settings.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Member")]
pub struct MemberView {
    /// The chat that they are in.
    pub chat: ChatName,
    /// Of a thread's follower, the message that the thread is under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<MessageId>,
    /// Who it is.
    pub user: User,
    /// Their own, or else the chat's `default_role`. In a thread, that in its parent.
    pub role: MemberRole,
    /// Others' messages that this user has not read, but for silent and unsent ones.
    pub unread: u64,
    /// The unread messages that name this user.
    pub mentions: u64,
    /// How far they have read; null until they have.
    pub read_up_to: Option<MessageId>,
    /// How far the other members are told that this user has read.
    pub receipt_up_to: Option<MessageId>,
    /// This user's pages leave out messages up to here.
    pub visible_after: Option<MessageId>,
    /// Only mentions reach their badge and their pushes.
    pub muted: bool,
    /// Left out of the inbox and the badge.
    pub hidden: bool,
    /// They have flagged the chat to come back to.
    pub marked_unread: bool,
    /// The member's own flag, by which their inbox can be filtered.
    pub pinned: bool,
    /// The member's own, such as a draft or a folder.
    pub meta: Option<Json>,
}

impl Weight for MemberView {
    fn weight(&self) -> usize {
        self.meta.weight()
    }
}

impl MemberView {
    pub(crate) fn of(history: &History<'_>, user: &User, member: &Member) -> Result<Self, Damage> {
        let (state, unread) = (&member.state, history.unread(user, member)?);
        let role = if history.chat.is_thread() {
            let (tables, parent) = (history.tables, &history.chat.parent());
            let head = &Head::load(tables, parent)?;
            Member::load(tables, parent, head, user)?.state.role(head)
        } else {
            state.role(history.head)
        };
        Ok(Self {
            chat: history.chat.clone(),
            root: history.chat.root_id(),
            role,
            user: user.clone(),
            unread,
            mentions: if unread == 0 { 0 } else { history.mentions(user, state)? },
            read_up_to: state.read.up_to().some(),
            receipt_up_to: state.receipt.up_to().some(),
            visible_after: state.visible_after.value.some(),
            muted: state.muted.value,
            hidden: state.is_hidden(history.head),
            marked_unread: state.marked_unread.value,
            pinned: state.pinned.value,
            meta: state.meta.value(),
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
    let view = |(user, member)| MemberView::of(history, &user, &member);
    let views = history.members(after).map(|row| row.and_then(view));
    Listing::take_within(views, limit, PAGE_BYTES, Weight::weight)
}
