//! Facts as event streams tell of them.

use super::fact::{Change, Fact};
use crate::cart::CartEvent;
use crate::chat::Event;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Tables;
use crate::value::{Slot, Stamp};

/// An event of either topic.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum AnyEvent {
    Chat(Event),
    Cart(CartEvent),
}

impl AnyEvent {
    /// `tables` have applied `fact`, and maybe more.
    pub fn of(fact: Fact, tables: &dyn Tables) -> Result<Option<Self>, Damage> {
        Ok(match fact.change {
            Change::Cart(_) => fact.cart_event().map(Self::Cart),
            _ => fact.event(tables)?.map(Self::Chat),
        })
    }

    pub fn stamp(&self) -> Stamp {
        match self {
            Self::Chat(event) => event.stamp,
            Self::Cart(event) => event.stamp,
        }
    }

    pub fn slot(&self) -> Slot {
        match self {
            Self::Chat(event) => event.chat.slot(),
            Self::Cart(event) => Slot::of(&event.item),
        }
    }

    pub fn of_chat(&self) -> Option<&Event> {
        match self {
            Self::Chat(event) => Some(event),
            Self::Cart(_) => None,
        }
    }
}
