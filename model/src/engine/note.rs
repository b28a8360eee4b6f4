//! What a datacenter replicates among its own nodes, and never ships to the other.

use crate::chat::{ChatName, Erasure, Mark};
use crate::codec::{Archive, Decode, Encode};
use crate::shard::LinkState;
use crate::value::{Origin, Slot, Stamp, Tally, Uid, User};

/// Notes have one writer, so unlike facts they apply in order, and the last one stands.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum Note {
    /// The shard now holds this much of an origin.
    Holds(Origin, Tally),
    Link(LinkState),
    /// What is left of a chore; `None` once it is finished.
    Chore(Uid, Option<Chore>),
    /// Later stamps must pass this one.
    Clock(Stamp),
    /// Fill the derived table with this number from this many more rows.
    Backfill {
        table: u8,
        rows: u32,
    },
}

/// Work too large for one batch, with how far it has come.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum Chore {
    /// Removes the messages that `mark` covers.
    Clear {
        chat: ChatName,
        mark: Mark,
    },
    /// Takes the members past `after` out of a group, then clears it.
    Disband {
        chat: ChatName,
        after: Option<User>,
    },
    Erase(Erasure),
}

impl Chore {
    /// The same for the same work, so that a caller's repeat joins the chore under way.
    pub fn id(&self) -> Uid {
        let id = |parts: &[&[u8]]| Uid::derive(Slot::FIRST, parts);
        match self {
            Self::Clear { chat, mark } => {
                let reaches =
                    mark.0.map(|reach| [reach.up_to.0, reach.seen.0].map(u64::to_le_bytes));
                id(&[b"clear", chat.as_bytes(), reaches.as_flattened().as_flattened()])
            }
            Self::Disband { chat, .. } => id(&[b"disband", chat.as_bytes()]),
            Self::Erase(erasure) => id(&[b"erase", erasure.user.as_bytes()]),
        }
    }
}
