//! Facts about carts, as format 1 logged them.

use crate::cart::{self, Item, Overwrite, Request, Restock};
use crate::codec::{Archive, Decode};
use crate::value::{Latest, Name, Uid};

#[derive(Archive, Decode)]
pub enum CartChange {
    Item(Name, Box<Item>),
    Rush(Name, Latest<bool>),
    Request(Uid, Box<Request>),
    Restock(Uid, Restock),
    Overwrite(Box<Overwrite>),
}

impl From<CartChange> for cart::CartChange {
    fn from(old: CartChange) -> Self {
        match old {
            CartChange::Item(name, item) => Self::Item(name, item),
            CartChange::Rush(item, rush) => Self::Rush(item, rush),
            CartChange::Request(id, request) => Self::Request(id, request),
            CartChange::Restock(id, restock) => Self::Restock(id, restock),
            CartChange::Overwrite(overwrite) => Self::Overwrite(overwrite),
        }
    }
}
