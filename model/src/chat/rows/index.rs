//! The keys of a chat's derived indexes, and the log of corrections.

use super::mark::{MessageId, MessageRef};
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::key::{Key, Parts};
use crate::tables::{Blob, Table};
use crate::value::{Name, Stamp, Timestamp, User};

pub(crate) fn key_row(chat: &ChatName, sender: &User, key: &Name) -> Blob {
    Table::MessageKey.about(chat).name(sender).last_name(key).done()
}

pub(crate) fn journal_row(chat: &ChatName, stamp: Stamp) -> Blob {
    Table::Journal.about(chat).origin(stamp.origin()).number(stamp.0).done()
}

pub(crate) fn late_row(chat: &ChatName, at: MessageRef) -> Blob {
    Table::Late.about(chat).origin(at.origin()).number(at.stamp.0).done()
}

/// The name under which the index of mentions lists a message that mentions everyone. No user has it.
pub(crate) const EVERYONE: &str = "";

pub(crate) fn mention_row(chat: &ChatName, user: &str, at: MessageRef) -> Blob {
    Table::Mention.about(chat).name(user).origin(at.origin()).message(at).done()
}

/// A message that someone's read may cover began or ceased to count.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) struct Correction {
    pub at: MessageRef,
    pub sender: User,
    pub change: i8,
}

impl Correction {
    pub fn key(chat: &ChatName, number: u64) -> Blob {
        Table::Correction.about(chat).number(number).done()
    }
}

pub(crate) fn twin_row(chat: &ChatName, survivor: MessageRef) -> Blob {
    Table::Twin.about(chat).origin(survivor.origin()).message(survivor).done()
}

pub(crate) fn pinned_row(chat: &ChatName, at: MessageRef) -> Blob {
    Table::Pinned.about(chat).message(at).done()
}

pub(crate) fn user_chat_row(user: &User, chat: &ChatName) -> Blob {
    Table::UserChat.key().name(user).last_chat(chat).done()
}

/// The user and chat of a [`user_chat_row`].
pub(crate) fn user_and_chat(key: &[u8]) -> Result<(User, ChatName), Damage> {
    let mut parts = Parts::of(key);
    Ok((User(parts.name()?), ChatName::from_key_bytes(parts.rest())?))
}

/// What the leader has to end at a set time.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) enum Expiring {
    Message(MessageId),
    Ban(User),
}

impl Expiring {
    /// `stamp` is that of the send or the ban.
    pub fn key(due: Timestamp, stamp: Stamp, chat: &ChatName) -> Blob {
        Self::from_time(due).number(stamp.0).last_chat(chat).done()
    }

    pub fn from_time(due: Timestamp) -> Key {
        Table::Expiry.key().number(due.0.max(0) as u64)
    }

    pub fn parts_of(key: &[u8]) -> Result<(Timestamp, Stamp, ChatName), Damage> {
        let mut parts = Parts::of(key);
        let (due, stamp) = (Timestamp(parts.number()? as i64), Stamp(parts.number()?));
        Ok((due, stamp, ChatName::from_key_bytes(parts.rest())?))
    }
}
