//! What a datacenter replicates among its own nodes, and never ships to the other.

use crate::chat::{ChatName, Erasure, Mark};
use crate::codec::{Archive, Decode, Encode};
use crate::shard::LinkState;
use crate::value::{Origin, Stamp, Tally, Uid, User};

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
