//! The facts about carts. Each carries a whole row.

use super::disagreement::Disagreement;
use super::item::Item;
use super::overwrite::Overwrite;
use super::request::Request;
use super::restock::Restock;
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Latest, Name, Slot, Uid};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum CartChange {
    Item(Name, Box<Item>),
    /// Whether an item's traffic makes it popular.
    Rush(Name, Latest<bool>),
    Request(Uid, Box<Request>),
    Restock(Uid, Restock),
    Overwrite(Box<Overwrite>),
    Disagreement(Box<Disagreement>),
}

impl CartChange {
    pub(crate) fn slot(&self) -> Slot {
        match self {
            Self::Item(item, _) | Self::Rush(item, _) => Slot::of(item),
            Self::Request(id, _) | Self::Restock(id, _) => id.slot(),
            Self::Overwrite(overwrite) => overwrite.id().slot(),
            Self::Disagreement(disagreement) => disagreement.request.slot(),
        }
    }
}
