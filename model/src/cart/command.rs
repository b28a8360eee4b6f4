//! What a caller can ask of the home.

use super::rows::Status;
use super::rules::{Claim, HoldMove, ItemPatch, Order, Transition};
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Name, Slot, Topic, Uid};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum CartCommand {
    PutItem(Name, ItemPatch),
    Restock { item: Name, quantity: i64, key: Option<Name> },
    Order(Order),
    Claim(Claim),
    Transition(Uid, Transition),
    Hold(Uid, HoldMove),
}

impl CartCommand {
    /// `None` for a claim, which any shard can answer.
    pub(crate) fn slot(&self) -> Option<Slot> {
        match self {
            Self::PutItem(item, _) | Self::Restock { item, .. } => Some(Slot::of(item)),
            Self::Order(Order { id, .. }) | Self::Transition(id, _) | Self::Hold(id, _) => {
                Some(id.slot())
            }
            Self::Claim(_) => None,
        }
    }

    pub(crate) fn topic(&self) -> Topic {
        match self {
            Self::PutItem(item, _) | Self::Restock { item, .. } => Topic::of(item),
            Self::Order(Order { id, .. }) | Self::Transition(id, _) | Self::Hold(id, _) => {
                id.topic()
            }
            Self::Claim(_) => Topic::WORK,
        }
    }

    pub(crate) fn is_repeatable(&self) -> bool {
        match self {
            Self::PutItem(..) => false,
            Self::Restock { key, .. } | Self::Claim(Claim { key, .. }) => key.is_some(),
            Self::Transition(_, transition) => {
                transition.to != Status::IsRequested || transition.key.is_some()
            }
            Self::Order(_) | Self::Hold(..) => true,
        }
    }
}
