//! What a datacenter replicates among its own nodes, and never ships to the other.

use crate::cart::CartNote;
use crate::chat::{ChatName, ChatNote, Erasure, FollowUp, Mark};
use crate::codec::{Archive, Decode, Encode, ToBytes};
use crate::shard::{Home, LinkState, ReplicaCount, ReseedProgress, Restore, SyncState};
use crate::value::{Name, Origin, ShardId, Slot, Stamp, Tally, Uid, User};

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
    /// An erasure that is on its way to every shard; `None` once it has reached them all.
    Erasing(User, Option<Stamp>),
    /// Forget the cleared messages that were sent after the first stamp, up to the second.
    ForgetSends(Stamp, Stamp),
    /// Fill the derived table with this number from this many more rows.
    Backfill {
        table: u8,
        rows: u32,
    },
    Restore(Restore),
    /// `None` once the reseed is complete.
    Reseed(Option<ReseedProgress>),
    Chat(ChatNote),
    Cart(CartNote),
    Sync(SyncState),
    /// Undoes our cart facts past `cut`, up to our last stamp. `to` is the peer's takeover, if that is why.
    Yield {
        to: Option<Home>,
        cut: Stamp,
        through: Stamp,
    },
    Replicas(ReplicaCount),
    /// The shard is now this half of what it was.
    Split(ShardId),
    WantShards(u16),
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
    FollowUp(FollowUp),
    /// The second half of an erasure. These three hold the last key that they have passed, if any.
    EraseCarts(User, Vec<u8>),
    /// Finds the orders to check after a forced failover, from the old home's last known stamp.
    AuditOrders(Stamp, Vec<u8>),
    /// Brings an item's queue into the order that its `early` asks for.
    Reorder(Name, Vec<u8>),
}

impl Chore {
    /// Of a chore that has not begun. It is the same for the same work, so that a caller's repeat
    /// joins the chore under way.
    pub fn id(&self) -> Uid {
        Uid::derive(Slot::FIRST, &[&self.to_bytes()])
    }

    /// `None` for one that goes through all of a shard's rows.
    pub fn slot(&self) -> Option<Slot> {
        match self {
            Self::Clear { chat, .. } | Self::Disband { chat, .. } => Some(chat.slot()),
            Self::FollowUp(follow_up) => follow_up.chat().map(ChatName::slot),
            Self::Reorder(item, _) => Some(Slot::of(item)),
            Self::Erase(_) | Self::EraseCarts(..) | Self::AuditOrders(..) => None,
        }
    }
}
