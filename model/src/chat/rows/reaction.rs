//! One user's reaction to one message.

use super::mark::MessageRef;
use super::member::Member;
use super::message::Message;
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode, Stored};
use crate::damage::Damage;
use crate::tables::key::{Key, Parts};
use crate::tables::{Blob, Table, Tables};
use crate::value::{Latest, Name, User};

/// A fact, and with its key a whole row. Those of a message that is unsent or cleared are void: no
/// query or export sees them, and they are deleted in the background. A piece with no stamp sets
/// nothing, and only deletes a row that [is erased](Self::is_erased).
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Reaction {
    pub(crate) at: MessageRef,
    pub(crate) user: User,
    pub(crate) name: Name,
    pub(crate) is_on: Latest<bool>,
}

impl Reaction {
    /// The start of the keys of one user's reactions in a chat.
    pub(crate) fn by(chat: &ChatName, user: &User) -> Key {
        Table::Reaction.about(chat).name(user)
    }

    pub(crate) fn key(&self, chat: &ChatName) -> Blob {
        Self::by(chat, &self.user).message(self.at).last_name(&self.name).done()
    }

    pub(crate) fn of_row(key: &[u8], value: &[u8]) -> Result<Self, Damage> {
        let mut parts = Parts::of(key);
        parts.subject_bytes()?;
        let (user, at) = (User(parts.name()?), MessageRef::next_in(&mut parts)?);
        Ok(Self { at, user, name: parts.last_name()?, is_on: Stored::decode(value)? })
    }

    pub(crate) fn is_void(&self, tables: &dyn Tables, chat: &ChatName) -> Result<bool, Damage> {
        let message: Option<Message> = tables.load(&Message::key(chat, self.at))?;
        Ok(message.is_none_or(|message| message.is_unsent())
            || (!self.is_on.value && self.is_erased(tables, chat)?))
    }

    /// Whether it is by an erased holder of the name: the next one cannot see its message. Any
    /// fact about it then deletes its row, since no later one can set it again.
    pub(crate) fn is_erased(&self, tables: &dyn Tables, chat: &ChatName) -> Result<bool, Damage> {
        let member: Member = tables.load_or_default(&Member::key(chat, &self.user))?;
        Ok(member.state.erased.holds(self.at.stamp))
    }

    /// The start of the keys in the index of one message's reactions.
    pub(crate) fn index(chat: &ChatName, at: MessageRef) -> Key {
        Table::Reactor.about(chat).message(at)
    }

    /// The start of the keys in the index for the users who have one reaction on, or have removed it.
    pub(crate) fn reactors(chat: &ChatName, at: MessageRef, name: &Name, is_on: bool) -> Key {
        Self::index(chat, at).bytes(&[is_on.into()]).name(name)
    }

    pub(crate) fn index_key(&self, chat: &ChatName) -> Blob {
        Self::reactors(chat, self.at, &self.name, self.is_on.value).last_name(&self.user).done()
    }

    /// What a row of the index says, which is all but the stamp.
    pub(crate) fn of_index_key(key: &[u8]) -> Result<Self, Damage> {
        let mut parts = Parts::of(key);
        parts.subject_bytes()?;
        let at = MessageRef::next_in(&mut parts)?;
        let is_on = Latest { value: parts.byte()? == 1, ..Latest::default() };
        Ok(Self { at, is_on, name: parts.name()?, user: User(parts.last_name()?) })
    }
}
