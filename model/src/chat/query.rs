//! What a caller can ask about a chat.

use super::history::{History, Stored};
use super::message::{ChangesCursor, ChatView, MemberView, MessageView, PageQuery};
use super::rows::{ChatName, Head, Member, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Listing, Reply};
use crate::error::{Damage, Error};
use crate::tables::Tables;
use crate::value::User;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub enum ChatQuery {
    Chat,
    Message(MessageId),
    Page(PageQuery),
    Member(User),
    Members { after: Option<User>, limit: u16 },
    Readers { id: MessageId, after: Option<User>, limit: u16 },
    Changes { since: Option<ChangesCursor>, viewer: Option<User>, limit: u16 },
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Readers {
    pub count: u64,
    pub users: Listing<User>,
}

impl ChatQuery {
    pub(crate) fn answer(&self, tables: &dyn Tables, chat: &ChatName) -> Result<Reply, Error> {
        let head = Head::find(tables, chat)?;
        let history = History::open(tables, chat, &head)?;
        Ok(match self {
            Self::Chat => Reply::Chat(Box::new(ChatView::of(tables, chat, &head)?)),
            Self::Message(id) => {
                let view = MessageView::of(chat, history.find(*id)?);
                Reply::Message(view.ok_or(Damage::Malformed("live message"))?)
            }
            Self::Page(query) => Reply::Page(history.page(query)?),
            Self::Member(user) => {
                let member = Member::find(tables, chat, &head, user)?;
                Reply::Member(MemberView::of(&history, user, &member)?)
            }
            Self::Members { after, limit } => {
                Reply::Members(history.members(after.as_ref(), *limit)?)
            }
            Self::Readers { id, after, limit } => {
                Reply::Readers(history.readers(&history.find(*id)?, after.as_ref(), *limit)?)
            }
            Self::Changes { since, viewer, limit } => {
                Reply::Changes(history.changes(*since, viewer.as_ref(), *limit)?)
            }
        })
    }
}

impl History<'_> {
    fn members(&self, after: Option<&User>, limit: u16) -> Result<Listing<MemberView>, Damage> {
        let (tables, chat) = (self.tables, self.chat);
        let direct = chat.direct_members().filter(|user| Some(user) > after);
        let direct =
            direct.map(|user| Member::load(tables, chat, self.head, &user).map(|row| (user, row)));
        let joined = Member::all(tables, chat, after).filter(
            |row| !matches!(row, Ok((_, member)) if member.standing.joined.value.is_none()),
        );
        let views = direct
            .chain(joined)
            .map(|row| row.and_then(|(user, member)| MemberView::of(self, &user, &member)));
        Listing::take(views, limit)
    }

    /// Calls `reader` with the index in `messages` and the user, for each receipt that covers one.
    /// It costs a scan of the members, which is what lets a read write a single row.
    pub(crate) fn for_each_reader(
        &self,
        messages: &[Stored],
        mut reader: impl FnMut(usize, &User),
    ) -> Result<(), Damage> {
        for row in Member::all(self.tables, self.chat, None) {
            let (user, member) = row?;
            for (index, (at, message)) in messages.iter().enumerate() {
                if member.standing.is_reader_of(*at)
                    && message.sent.as_ref().is_some_and(|sent| sent.sender != user)
                {
                    reader(index, &user);
                }
            }
        }
        Ok(())
    }

    fn readers(
        &self,
        message: &Stored,
        after: Option<&User>,
        limit: u16,
    ) -> Result<Readers, Damage> {
        let (mut count, mut users) = (0, Vec::new());
        self.for_each_reader(std::slice::from_ref(message), |_, user| {
            count += 1;
            if Some(user) > after && users.len() <= limit.into() {
                users.push(user.clone());
            }
        })?;
        Ok(Readers { count, users: Listing::cut(users, false, limit) })
    }
}
