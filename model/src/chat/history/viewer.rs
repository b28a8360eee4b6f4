//! Who is in a chat, and what the member that a call is made for may see of it.

use super::walk::{History, MessageRow, not_found};
use crate::chat::rows::{ChatName, Head, Member, MemberState, MessageId, user_and_chat};
use crate::damage::Damage;
use crate::error::Error;
use crate::tables::{Order, Table, Tables};
use crate::value::User;

/// With no user, it is the backend, from which nothing is hidden.
#[derive(Default)]
pub(crate) struct Viewer<'a> {
    pub user: Option<&'a User>,
    pub state: MemberState,
}

impl History<'_> {
    /// The user has to be in the chat. A thread is open to all of its parent's members who can see
    /// its root, whether or not they follow it.
    pub fn viewer<'u>(&self, user: Option<&'u User>) -> Result<Viewer<'u>, Error> {
        let Some(name) = user else { return Ok(Viewer::default()) };
        let Some(root) = self.chat.root() else {
            return Ok(Viewer {
                user,
                state: Member::find(self.tables, self.chat, self.head, name)?.state,
            });
        };
        let parent = self.chat.parent();
        let above = Member::find(self.tables, &parent, &Head::load(self.tables, &parent)?, name)?;
        let own = Member::load(self.tables, self.chat, self.head, name)?;
        if above.state.hides(root) && !own.is_in(self.chat, name) {
            return Err(not_found(&parent, root.id).into());
        }
        Ok(Viewer { user, state: own.state })
    }

    /// Those who are in the chat, by name.
    pub fn members(
        &self,
        after: Option<&User>,
    ) -> impl Iterator<Item = Result<(User, Member), Damage>> {
        let (tables, chat) = (self.tables, self.chat);
        let direct = chat.direct_members().filter(move |user| Some(user) > after);
        let direct =
            direct.map(|user| Member::load(tables, chat, self.head, &user).map(|row| (user, row)));
        let joined = Member::all(tables, chat, after)
            .filter(|row| !matches!(row, Ok((_, member)) if member.state.joined.value.is_none()));
        direct.chain(joined)
    }

    /// The live message that a caller named. One that is hidden from the viewer does not exist.
    pub fn find_for(&self, id: MessageId, viewer: &Viewer<'_>) -> Result<MessageRow, Error> {
        if viewer.user.is_some() && self.named(id)?.is_some_and(|(at, _)| viewer.state.hides(at)) {
            return Err(not_found(self.chat, id).into());
        }
        self.find(id)
    }
}

/// Every chat and thread that the user has a part in, or had, by name.
pub(crate) fn chats_of<'a>(
    tables: &'a dyn Tables,
    user: &User,
    after: Option<&ChatName>,
) -> impl Iterator<Item = Result<ChatName, Damage>> + use<'a> {
    let range = Table::UserChat.key().name(user).after(after, |key, chat| key.last_chat(chat));
    tables.rows(range, Order::Ascending).map(|row| Ok(user_and_chat(&row?.0)?.1))
}
