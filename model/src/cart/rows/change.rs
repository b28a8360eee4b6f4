//! The facts about carts. Each carries a whole row.

use super::disagreement::Disagreement;
use super::item::Item;
use super::order::OrderRow;
use super::overwrite::Overwrite;
use super::request::Request;
use super::restock::Restock;
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Latest, Name, Slot, Uid};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum CartChange {
    /// With whether those who follow the item are to hear of its stock.
    Item(Name, Box<Item>, bool),
    /// Whether an item's traffic makes it popular.
    Rush(Name, Latest<bool>),
    /// With what happened to it, if those who follow it are to hear of that.
    Request(Uid, Box<Request>, Option<Move>),
    Restock(Uid, Restock),
    Overwrite(Box<Overwrite>),
    Disagreement(Box<Disagreement>),
    Order(Name, Box<OrderRow>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Move {
    /// It came to the status and hold that its row shows.
    Arrived,
    /// Its quantity.
    Changed,
    /// These two with how many units.
    Shipped(u64),
    Returned(u64),
}

impl CartChange {
    pub(crate) fn slot(&self) -> Slot {
        match self {
            Self::Item(name, ..) | Self::Rush(name, _) | Self::Order(name, _) => Slot::of(name),
            Self::Request(id, ..) | Self::Restock(id, _) => id.slot(),
            Self::Overwrite(overwrite) => overwrite.id().slot(),
            Self::Disagreement(disagreement) => disagreement.request.slot(),
        }
    }
}
