//! A message's row, and how two versions of it merge.

use super::mark::MessageRef;
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Json, Latest, Name, Stamp, Timestamp, User, Weight};

/// A row, or the piece of one that a fact adds. Either half may arrive first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Message {
    pub(crate) sent: Option<Sent>,
    pub(crate) amended: Option<Box<Amendments>>,
}

impl Weight for Message {
    fn weight(&self) -> usize {
        let sent = self.sent.as_ref().map_or(0, |sent| sent.body.weight() + sent.mentions.weight());
        let edit = self.amended.as_ref().and_then(|amended| amended.edit.as_ref());
        sent + edit.map_or(0, |edit| {
            edit.body.weight() + edit.mentions.as_deref().map_or(0, Weight::weight)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Sent {
    pub sender: User,
    /// Dropped by an edit or an unsend.
    pub body: Option<Json>,
    /// Of the original body, so that a repeat is known for one after the text is gone.
    pub digest: u64,
    pub sent_at: Timestamp,
    pub key: Option<Name>,
    pub mentions: Vec<User>,
    pub mention_all: bool,
    pub silent: bool,
    /// When the store unsends it.
    pub expires_at: Option<Timestamp>,
    pub imported: bool,
    /// Its origin had already sent a higher id in this chat.
    pub late: bool,
}

impl Sent {
    pub fn is_same_as(&self, sender: &User, digest: u64) -> bool {
        self.sender == *sender && self.digest == digest
    }
}

/// Of each part, the one with the higher rank or stamp wins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Amendments {
    pub edit: Option<Edit>,
    pub unsent: Option<Stamp>,
    pub retired: Option<Retired>,
    pub pinned: Latest<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Edit {
    /// When the caller made the edit. It stays the same when the edit is carried to a twin.
    pub version: Stamp,
    /// The fact that put it on this row.
    pub logged: Stamp,
    pub body: Option<Json>,
    /// `None` leaves those that it was sent with.
    pub mentions: Option<Vec<User>>,
}

impl Edit {
    fn rank(&self) -> impl Ord {
        (self.version, self.logged, &self.body, &self.mentions)
    }
}

/// This row gave way to a later one under the same id or key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Retired {
    pub into: MessageRef,
    /// The two differ, so this row is a conflict rather than a retry.
    pub conflict: bool,
    pub logged: Stamp,
}

impl Retired {
    fn rank(&self) -> impl Ord + use<> {
        (self.into.id, self.into.stamp, self.conflict, self.logged)
    }
}

impl Message {
    pub(crate) fn key(chat: &ChatName, at: MessageRef) -> Blob {
        Table::Message.about(chat).origin(at.origin()).message(at).done()
    }

    pub(crate) fn amendment(amendments: Amendments) -> Self {
        Self { sent: None, amended: Some(Box::new(amendments)) }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.sent = self.sent.take().or(other.sent);
        if let Some(other) = other.amended {
            let ours = self.amended.get_or_insert_default();
            ours.unsent = ours.unsent.max(other.unsent);
            ours.retired = ours.retired.into_iter().chain(other.retired).max_by_key(Retired::rank);
            let edits = ours.edit.take().into_iter().chain(other.edit);
            ours.edit =
                edits.max_by(|a, b| a.rank().cmp(&b.rank())).filter(|_| ours.unsent.is_none());
            ours.pinned.merge(other.pinned);
            if ours.unsent.is_some() {
                ours.pinned = Latest::default();
            }
        }
        let replaced = self.is_unsent() || self.edit().is_some();
        if let Some(sent) = self.sent.as_mut().filter(|_| replaced) {
            sent.body = None;
        }
    }

    pub(crate) fn edit(&self) -> Option<&Edit> {
        self.amended.as_ref()?.edit.as_ref()
    }

    pub(crate) fn pinned(&self) -> Latest<bool> {
        self.amended.as_ref().map(|amended| amended.pinned.clone()).unwrap_or_default()
    }

    /// Its text, as last edited.
    pub(crate) fn body(&self) -> Option<&Json> {
        self.edit().map_or(self.sent.as_ref()?.body.as_ref(), |edit| edit.body.as_ref())
    }

    /// Whom it names, as last edited.
    pub(crate) fn mentions(&self) -> &[User] {
        let edited = self.edit().and_then(|edit| edit.mentions.as_ref());
        edited.or(self.sent.as_ref().map(|sent| &sent.mentions)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn retired(&self) -> Option<Retired> {
        self.amended.as_ref()?.retired
    }

    pub(crate) fn is_unsent(&self) -> bool {
        self.amended.as_ref().is_some_and(|amended| amended.unsent.is_some())
    }

    /// Whether this row is what its id names, if only as a tombstone.
    pub(crate) fn stands(&self) -> bool {
        self.sent.is_some() && self.retired().is_none()
    }

    /// The message, if pages show it.
    pub(crate) fn live(&self) -> Option<&Sent> {
        self.sent.as_ref().filter(|_| self.stands() && !self.is_unsent())
    }

    /// The message, if it counts as unread for those who have not read it.
    pub(crate) fn counted(&self) -> Option<&Sent> {
        self.live().filter(|sent| !sent.silent)
    }

    pub(crate) fn counts_for(&self, user: &User) -> bool {
        self.counted().is_some_and(|sent| sent.sender != *user)
    }

    /// The stamps under which the chat's journal lists this row.
    pub(crate) fn journal(&self, at: MessageRef) -> [Option<Stamp>; 4] {
        let unsent = self.amended.as_ref().and_then(|amended| amended.unsent);
        let edited = self.edit().map(|edit| edit.logged);
        [Some(at.stamp), edited, unsent, self.retired().map(|retired| retired.logged)]
    }
}
