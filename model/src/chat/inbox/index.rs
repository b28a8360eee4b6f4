//! The rows of a heavy user's index.

use super::listed::{Badge, InboxKey, List, Listed};
use crate::chat::rows::{ChatName, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::key::{Key, Parts};
use crate::tables::{Blob, Table, Tables};
use crate::value::{Origin, Position, Stamp, Timestamp, User};

/// The sum of a heavy user's entries. Having this row is what makes them heavy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Summary {
    /// Until it is, queries go through all of the user's chats.
    pub is_built: bool,
    /// The last chat that the building has reached.
    pub built_through: Option<ChatName>,
    pub badge: Badge,
    /// How many chats each [`List`] holds, and last those that are scanned.
    pub counts: [u32; List::COUNT + 1],
    /// The last change to any chat that has had an entry.
    pub changed: Position,
}

impl Summary {
    pub fn key(user: &User) -> Blob {
        Table::Heavy.key().last_name(user).done()
    }

    pub fn remove(&mut self, old: &Indexed) {
        if let Some(list) = old.list_number() {
            self.counts[usize::from(list)] -= 1;
        }
        self.badge = self.badge - old.badge();
    }

    /// Takes in that a chat's row was `old`, and is now `new`.
    pub fn replace(&mut self, old: Option<&Indexed>, new: &Indexed) {
        if let Some(old) = old {
            self.remove(old);
        }
        if let Some(list) = new.list_number() {
            self.counts[usize::from(list)] += 1;
        }
        self.badge = self.badge + new.badge();
        if let Indexed::Entry { changed, .. } = new {
            self.changed = changed.iter().copied().fold(self.changed, Position::join);
        }
    }
}

/// How one chat stands in a heavy user's index.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) enum Indexed {
    /// Worked out whenever it is asked for, as all of a light user's chats are.
    Scanned,
    /// What [`Listed`] gave after the chat's last fact.
    Entry { place: Option<(List, Timestamp, MessageId)>, badge: Badge, changed: [Position; 3] },
}

/// The number of the list of chats that are [`Indexed::Scanned`].
pub(super) const SCANNED: u8 = List::COUNT as u8;

impl Indexed {
    pub fn key(user: &User, chat: &ChatName) -> Blob {
        Table::InboxEntry.key().name(user).last_chat(chat).done()
    }

    pub fn entry(tables: &dyn Tables, listed: &Listed<'_>) -> Result<Self, Damage> {
        let (mut place, mut badge) = (None, Badge::default());
        if let Some((time, id)) = listed.place() {
            let list;
            (list, badge) = listed.count(tables)?;
            place = Some((list, time, id));
        }
        Ok(Self::Entry { place, badge, changed: listed.changed() })
    }

    fn list_number(&self) -> Option<u8> {
        match self {
            Self::Scanned => Some(SCANNED),
            Self::Entry { place, .. } => place.map(|(list, ..)| list.number()),
        }
    }

    pub(super) fn badge(&self) -> Badge {
        if let Self::Entry { badge, .. } = self { *badge } else { Badge::default() }
    }

    /// Its rows in the two ordered indexes. A user's changes do not list threads.
    pub fn index_rows(&self, user: &User, chat: &ChatName) -> Vec<Blob> {
        let order =
            |list, (time, id)| order_row(user, list, &InboxKey { time, id, chat: chat.clone() });
        let Self::Entry { place, changed, .. } = self else {
            return vec![order(SCANNED, Default::default())];
        };
        let mut rows =
            Vec::from_iter(place.map(|(list, time, id)| order(list.number(), (time, id))));
        for (kind, position) in changed.iter().enumerate().filter(|_| !chat.is_thread()) {
            let stamps = position.0.into_iter().filter(|stamp| *stamp != Stamp::ZERO);
            rows.extend(
                stamps
                    .map(|it| changes(user, kind, it.origin()).number(it.0).last_chat(chat).done()),
            );
        }
        rows
    }
}

/// Flipping it makes times before 1970 sort first.
const SIGN_BIT: u64 = 1 << 63;

/// The start of the keys of one list.
pub(super) fn order(user: &User, list: u8) -> Key {
    Table::InboxOrder.key().name(user).bytes(&[list])
}

pub(super) fn order_row(user: &User, list: u8, key: &InboxKey) -> Blob {
    order(user, list)
        .number(key.time.0 as u64 ^ SIGN_BIT)
        .number(key.id.0)
        .last_chat(&key.chat)
        .done()
}

pub(super) fn read_order_row(key: &[u8]) -> Result<InboxKey, Damage> {
    let mut parts = Parts::of(key);
    parts.name()?;
    parts.byte()?;
    let (time, id) = (Timestamp((parts.number()? ^ SIGN_BIT) as i64), MessageId(parts.number()?));
    Ok(InboxKey { time, id, chat: ChatName::from_key_bytes(parts.rest())? })
}

/// The start of the keys of one origin's changes. `kind` is a place in [`Listed::changed`].
pub(super) fn changes(user: &User, kind: usize, origin: Origin) -> Key {
    Table::InboxChange.key().name(user).bytes(&[kind as u8]).origin(origin)
}

pub(super) fn read_change_row(key: &[u8]) -> Result<(Stamp, ChatName), Damage> {
    let mut parts = Parts::of(key);
    parts.name()?;
    parts.byte()?;
    parts.byte()?;
    Ok((Stamp(parts.number()?), ChatName::from_key_bytes(parts.rest())?))
}
