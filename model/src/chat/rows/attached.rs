//! What hangs from a message without being part of its row: its reactions, and its thread.

use super::mark::MessageRef;
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::key::Key;
use crate::tables::{Blob, Table};
use crate::value::{Name, Origin, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attachment {
    Reactions,
    Thread,
}

impl Attachment {
    pub const ALL: [Self; 2] = [Self::Reactions, Self::Thread];

    /// The start of the keys that say which message each stamp of `origin` last changed in this way.
    pub fn journal(self, chat: &ChatName, origin: Origin) -> Key {
        Table::AttachedJournal.about(chat).bytes(&[self as u8]).origin(origin)
    }
}

/// Derived, so that a page costs the same however many have reacted. It goes with its message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Attached {
    /// Each reaction that someone has on the message, with how many do; in byte order.
    pub reactions: Vec<(Name, u64)>,
    /// Whether it has rows of reactions, if only of removed ones.
    pub has_reactions: bool,
    pub has_thread: bool,
    /// Its rows in the journal of each [`Attachment`].
    pub changed: [Position; 2],
}

impl Attached {
    pub fn key(chat: &ChatName, at: MessageRef) -> Blob {
        Table::Attached.about(chat).message(at).done()
    }

    pub fn count(&self, reaction: &Name) -> u64 {
        self.place(reaction).map_or(0, |place| self.reactions[place].1)
    }

    pub fn add_to_count(&mut self, reaction: &Name, change: i64) {
        let count = self.count(reaction).saturating_add_signed(change);
        match self.place(reaction) {
            Ok(place) if count == 0 => drop(self.reactions.remove(place)),
            Ok(place) => self.reactions[place].1 = count,
            Err(place) if count > 0 => self.reactions.insert(place, (reaction.clone(), count)),
            Err(_) => {}
        }
    }

    fn place(&self, reaction: &Name) -> Result<usize, usize> {
        self.reactions.binary_search_by(|(held, _)| held.cmp(reaction))
    }
}
