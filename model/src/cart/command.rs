//! What a caller can ask of the home.

use super::apply::CartChange;
use super::rows::{Request, Status};
use super::rules::{Claim, HoldMove, ItemPatch, Order, Transition};
use super::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Change, Decider, Reply};
use crate::error::{Code, Damage, Error, Refusal};
use crate::shard::Role;
use crate::value::{Name, Slot, Span, Topic, Uid};

#[derive(Clone, Debug)]
pub struct CartPolicy {
    /// Whether a request for an item that was never put goes to external workers, or is refused.
    pub takes_unknown_items: bool,
    /// How long a finished request and its key last.
    pub keep: Span,
    /// The requests in a second that make an item popular.
    pub hot_per_second: u32,
}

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

impl Decider<'_> {
    pub fn role(&self) -> Role {
        self.state().role(self.policy)
    }

    pub(crate) fn decide_cart(&mut self, command: &CartCommand) -> Result<Reply, Error> {
        if self.role() != Role::Decides {
            return Err(Refusal::new(
                Code::HomeUnreachable,
                "this datacenter is not deciding carts",
            )
            .into());
        }
        match command {
            CartCommand::PutItem(item, patch) => self.put_item(item, patch),
            CartCommand::Restock { item, quantity, key } => {
                self.restock(item, *quantity, key.as_ref())
            }
            CartCommand::Order(order) => self.order(order),
            CartCommand::Claim(claim) => Ok(Reply::Claimed(self.claim(claim)?)),
            CartCommand::Transition(id, transition) => {
                self.transition(*id, transition).map(Reply::Request)
            }
            CartCommand::Hold(id, change) => self.move_hold(*id, *change).map(Reply::Request),
        }
    }

    /// Writes the next version of a request, and returns it.
    pub(crate) fn save(&mut self, id: Uid, request: Request) -> Result<Request, Damage> {
        let request = Request { home: self.state().homes.current, stamp: self.stamp(), ..request };
        self.emit(Change::Cart(CartChange::Request(id, Box::new(request.clone()))))?;
        Ok(request)
    }

    pub(crate) fn view(&self, id: Uid, request: Request) -> RequestView {
        RequestView::of(id, request, &self.state().homes)
    }

    pub(crate) fn refuse_move(&self, id: Uid, request: Request, why: &str) -> Error {
        let request = Some(Box::new(self.view(id, request)));
        Refusal { request, ..Refusal::new(Code::InvalidTransition, why) }.into()
    }
}
