//! What was decided: the only thing that crosses to the other datacenter.

use crate::block::{Block, Swept};
use crate::cart::{CartChange, CartEvent, ForgottenRange};
use crate::chat::{ChatChange, ChatName, Erased, Event};
use crate::codec::{Archive, Decode, Encode};
use crate::conflict::Dismissal;
use crate::damage::Damage;
use crate::shard::{Grant, Home, Lost};
use crate::tables::Tables;
use crate::value::{Position, Slot, Stamp, User};

/// **The law of facts:** applying a set of facts gives the same replicated rows, and the same
/// answer to every query, in any order and with any repeats.
///
/// It holds because each [`Change`] is a piece of a row, and `apply` merges it into that row by
/// a rule that is commutative, associative and idempotent. A whole row is therefore a fact too,
/// which is all that a reseed or a backup needs.
///
/// An erased user's reactions leave no row to merge into. One that comes after the erasure is
/// ignored, and one that came before goes by a follow-up, whose facts belong to the set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub stamp: Stamp,
    pub change: Change,
}

impl Fact {
    /// How event streams tell of this fact, if they do. `tables` have applied it, and maybe more.
    pub fn event(self, tables: &dyn Tables) -> Result<Option<Event>, Damage> {
        let Change::Chat(chat, change) = self.change else { return Ok(None) };
        Event::of(tables, chat, self.stamp, change)
    }

    /// Likewise, for streams of cart events.
    pub fn cart_event(self) -> Option<CartEvent> {
        let Change::Cart(change) = self.change else { return None };
        CartEvent::of(self.stamp, change)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Change {
    /// Only moves its origin's position, and the clock of whoever applies it.
    Nothing,
    Chat(ChatName, ChatChange),
    Home(Home),
    Block(Block),
    Dismissal(Dismissal),
    Cart(CartChange),
    /// Voids the cart requests born at or before it, unless they were sold.
    Watermark(Stamp),
    /// Every shard keeps its own record of an erasure.
    Erased(User, Erased),
    /// Opens an export, and changes no row: all that its shard held, and what more it may have
    /// kept from a reseed that was cut short.
    ExportStart {
        held: Position,
        seen_in_exports: Position,
    },
    /// Voids the cart requests born in this range, unless they were sold.
    Forgotten(ForgottenRange),
    Swept(Swept),
    Lost(Lost),
    /// Comes with the home of a takeover, and changes no row. The old home undoes what is void before
    /// it merges anything that follows, also in a session that it opened earlier.
    Granted(Grant),
}

impl Change {
    /// `None` for what is about a whole shard.
    pub fn slot(&self) -> Option<Slot> {
        match self {
            Self::Nothing | Self::Home(_) | Self::Watermark(_) | Self::ExportStart { .. } => None,
            Self::Forgotten(_) | Self::Erased(..) | Self::Lost(_) | Self::Granted(_) => None,
            Self::Cart(change) => Some(change.slot()),
            Self::Chat(chat, _) => Some(chat.slot()),
            Self::Block(_) | Self::Swept(_) => Some(Slot::FIRST),
            Self::Dismissal(dismissal) => Some(dismissal.id.slot()),
        }
    }
}
