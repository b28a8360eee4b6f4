//! The words that a story may use.

use std::error::Error;

use kidoku_model::cart::{
    CartCommand, CartQuery, Claim, HoldMove, ItemPatch, NewRequest, SaleMove, Status, Transition,
    Way,
};
use kidoku_model::{Query, Span, Timestamp, Uid, User};
use serde::de::DeserializeOwned;

use super::Names;
use crate::cart::calls::{claim, name, order, transition};
use crate::chat::calls::user;

pub enum Call {
    Command(CartCommand),
    Query(Query),
    /// Many buyers, whose replies are not shown.
    Crowd(Vec<CartCommand>),
    Erase(User),
    /// An order's name, its user and its lines.
    Reserve(String, String, Vec<Uid>),
    /// Confirms an order, or with `false` cancels it.
    Finish(String, bool),
    /// Those since the site was last asked.
    Events,
    /// The first conflict.
    Dismiss,
    HandOver,
    TakeOver,
    Forget,
    Restart,
    StartCold,
    Wait(Span),
    Sync,
}

pub struct Line(goldenscript::Command);

impl TryFrom<&goldenscript::Command> for Line {
    type Error = Box<dyn Error>;

    fn try_from(command: &goldenscript::Command) -> Result<Self, Self::Error> {
        Ok(Self(command.clone()))
    }
}

/// As in a request's body, but strings need no quotes.
fn value<T: DeserializeOwned>(text: &str) -> T {
    serde_json::from_str(text).or_else(|_| serde_json::from_value(text.into())).expect(text)
}

impl Line {
    pub fn call(
        &self,
        site: usize,
        now: Timestamp,
        names: &mut Names,
    ) -> Result<Call, Box<dyn Error>> {
        let mut args = self.0.consume_args();
        let words: Vec<_> = std::iter::from_fn(|| args.next_pos()).collect();
        let word = |index: usize| words.get(index).copied().ok_or("an argument is missing");
        let id = || names.ids.get(word(0)?).copied().ok_or("there is no such request");
        let hold = |change| id().map(|id| Call::Command(CartCommand::Hold(id, change)));
        let query = |query| Call::Query(Query::Cart(query));
        let (after, limit) = (None, 1_000);
        let mut key = |key| args.take_key(key);
        let call = match self.0.name.as_str() {
            "put" => Call::Command(CartCommand::PutItem(
                name(word(0)?),
                ItemPatch {
                    stock: key("stock").map(value),
                    executor: key("executor").map(value),
                    popular: key("popular").map(value),
                    rate: key("rate").map(value),
                    max_queue: key("max_queue").map(value),
                    limit_per_user: key("limit").map(value),
                    hold: key("hold").map(value),
                    on_hand: key("on_hand").map(value),
                    opens_at: key("opens_in").map(value::<Option<Span>>).map(|it| Some(now + it?)),
                    early: key("early").map(value),
                    max_queue_per_user: key("per_user").map(value),
                    when_sold_out: key("when_sold_out").map(value),
                    ..ItemPatch::default()
                },
            )),
            "restock" => Call::Command(CartCommand::Restock {
                item: name(word(0)?),
                quantity: value(key("by").ok_or("`by` is missing")?),
                key: key("key").map(name),
            }),
            "order" => {
                let (buyer, tag) = word(0)?.split_once('.').unwrap_or((word(0)?, ""));
                let order = order(buyer, word(1)?, tag.as_bytes());
                names.ids.insert(word(0)?.to_owned(), order.id);
                Call::Command(CartCommand::Register(NewRequest {
                    quantity: key("quantity").map_or(1, value),
                    timeout: key("timeout").map_or(order.timeout, value),
                    blocked_for: key("blocked").map(value),
                    source: key("source").map(name),
                    ..order
                }))
            }
            "crowd" => {
                let (item, buyers) = (word(1)?, 0..value::<u32>(word(0)?));
                let orders = buyers.map(|buyer| order(&format!("buyer{buyer}"), item, b""));
                Call::Crowd(orders.map(CartCommand::Register).collect())
            }
            "claim" => Call::Command(CartCommand::Claim(Claim {
                lane: key("lane").map(value),
                key: key("key").map(name),
                seed: site as u64,
                ..claim(key("limit").map_or(1, value))
            })),
            "move" => {
                let is_admin = key("admin").is_some();
                let own = names.claims.get(&(site, id()?)).filter(|_| !is_admin).cloned();
                let (claim, key) = (key("claim").map(str::to_owned).or(own), key("key").map(name));
                let moved = Transition { claim, key, is_admin, ..transition(value(word(1)?)) };
                Call::Command(CartCommand::Transition(id()?, moved))
            }
            "checkout" => hold(HoldMove::Checkout)?,
            "release" => hold(HoldMove::Release)?,
            "extend" => hold(HoldMove::Extend(key("hold").map(value)))?,
            "change" => hold(HoldMove::Change(value(word(1)?)))?,
            verb @ ("ship" | "return") => {
                let restocked = key("restock").is_none_or(value);
                let back =
                    Way::Return { restocked, had_shipped: key("shipped").is_some_and(value) };
                let way = if verb == "ship" { Way::Ship } else { back };
                let change = SaleMove { way, quantity: key("quantity").map(value) };
                Call::Command(CartCommand::Sale(id()?, change, key("key").map(name)))
            }
            "cancel" => Call::Command(CartCommand::Cancel(id()?)),
            "delete" => Call::Command(CartCommand::DeleteItem(name(word(0)?))),
            "take_back" => Call::Command(CartCommand::TakeBack(name(word(0)?), None)),
            "erase" => Call::Erase(user(word(0)?)),
            "reserve" => {
                let lines = words[2..].iter().map(|line| names.ids[*line]).collect();
                Call::Reserve(word(0)?.to_owned(), word(1)?.to_owned(), lines)
            }
            verb @ ("confirm" | "cancel_order") => {
                Call::Finish(word(0)?.to_owned(), verb == "confirm")
            }
            "events" => Call::Events,
            "items" => query(CartQuery::Items { lane: None, after: None, limit }),
            "requests_of" => query(CartQuery::UserRequests { user: user(word(0)?), after, limit }),
            "get" => query(CartQuery::Request(id()?)),
            "item" => query(CartQuery::Item(name(word(0)?))),
            "cart" => query(CartQuery::Cart { user: user(word(0)?), after, limit }),
            "requests" => query(CartQuery::Requests {
                item: Some(name(word(0)?)),
                status: None,
                after,
                limit,
            }),
            "doubts" => query(CartQuery::Requests {
                item: None,
                status: Some(Status::InDoubt),
                after,
                limit,
            }),
            "conflicts" => Call::Query(Query::Conflicts { after: None, limit }),
            "dismiss" => Call::Dismiss,
            "hand_over" => Call::HandOver,
            "take_over" => Call::TakeOver,
            "forget" => Call::Forget,
            "restart" => Call::Restart,
            "start_cold" => Call::StartCold,
            "wait" => Call::Wait(value(word(0)?)),
            "sync" => Call::Sync,
            other => return Err(format!("there is no command {other}").into()),
        };
        args.reject_next()?;
        Ok(call)
    }
}
