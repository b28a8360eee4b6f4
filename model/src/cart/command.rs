//! What a caller can ask of the home.

use super::order::{LineStep, OrderStep};
use super::rows::{OrderTask, Status, StillPinned};
use super::rules::{Claim, HoldMove, ItemPatch, NewRequest, SaleMove, Transition};
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Name, Slot, Topic, Uid};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum CartCommand {
    PutItem(Name, ItemPatch),
    DeleteItem(Name),
    Restock {
        item: Name,
        quantity: i64,
        key: Option<Name>,
    },
    Register(NewRequest),
    Claim(Claim),
    Transition(Uid, Transition),
    Hold(Uid, HoldMove),
    /// With its `Idempotency-Key`.
    Sale(Uid, SaleMove, Option<Name>),
    /// Takes a request out of its queue.
    Cancel(Uid),
    /// Fails a source's queued requests and releases its holds, from after this key of the index.
    TakeBack(Name, Option<Vec<u8>>),
    /// These two are the steps of an order, which its [driver](super::Driver) takes.
    Order(Name, OrderStep),
    Line(Uid, LineStep),
    /// At most this many.
    TakeOrderTasks(u16),
    EndOrderTask(OrderTask, Option<StillPinned>),
}

impl CartCommand {
    /// The item or order that it names, or else the request.
    fn subject(&self) -> Option<(Slot, Topic)> {
        match self {
            Self::PutItem(name, _)
            | Self::DeleteItem(name)
            | Self::Restock { item: name, .. }
            | Self::Order(name, _) => Some((Slot::of(name), Topic::of(name))),
            Self::Register(NewRequest { id, .. })
            | Self::Transition(id, _)
            | Self::Hold(id, _)
            | Self::Sale(id, ..)
            | Self::Cancel(id)
            | Self::Line(id, _) => Some((id.slot(), id.topic())),
            Self::Claim(_)
            | Self::TakeBack(..)
            | Self::TakeOrderTasks(_)
            | Self::EndOrderTask(..) => None,
        }
    }

    /// `None` for what is addressed to a shard.
    pub fn slot(&self) -> Option<Slot> {
        self.subject().map(|(slot, _)| slot)
    }

    pub(crate) fn topic(&self) -> Option<Topic> {
        match self {
            Self::Claim(_) | Self::TakeOrderTasks(_) | Self::EndOrderTask(..) => Some(Topic::WORK),
            _ => self.subject().map(|(_, topic)| topic),
        }
    }

    pub(crate) fn is_repeatable(&self) -> bool {
        match self {
            Self::PutItem(..) => false,
            Self::Restock { key, .. } | Self::Claim(Claim { key, .. }) => key.is_some(),
            Self::Sale(_, change, key) => key.is_some() || change.quantity.is_none(),
            Self::Transition(_, transition) => {
                transition.to != Status::IsRequested || transition.key.is_some()
            }
            _ => true,
        }
    }
}
