//! The keys of a chat's derived indexes, and the log of corrections.

use super::mark::MessageRef;
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Name, Stamp, User};

pub(crate) fn key_row(chat: &ChatName, sender: &User, key: &Name) -> Blob {
    Table::MessageKey.about(chat).name(sender).last_name(key).done()
}

pub(crate) fn journal_row(chat: &ChatName, stamp: Stamp) -> Blob {
    Table::Journal.about(chat).origin(stamp.origin()).number(stamp.0).done()
}

pub(crate) fn late_row(chat: &ChatName, at: MessageRef) -> Blob {
    Table::Late.about(chat).origin(at.origin()).number(at.stamp.0).done()
}

pub(crate) fn mention_row(chat: &ChatName, user: &User, at: MessageRef) -> Blob {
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
