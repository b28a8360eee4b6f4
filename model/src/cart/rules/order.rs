//! Registering a request, and taking stock for it.

use crate::cart::apply::CartChange;
use crate::cart::rows::{
    Executor, Hold, Item, Popularity, Request, Status, Terms, Totals, is_rushed, load_request,
    taken_row,
};
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Change, Decider, Reply};
use crate::error::{Code, Damage, Error, Refusal};
use crate::value::{Json, Latest, Name, Slot, Span, Uid, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Order {
    pub id: Uid,
    pub user: User,
    pub item: Name,
    pub quantity: u64,
    /// How long it may wait in the queue.
    pub timeout: Span,
    pub meta: Option<Json>,
    /// Its source is blocked, so only a repeat is answered.
    pub is_blocked: bool,
}

impl Order {
    /// A retry in the other datacenter is the same row. A caller without a key makes one up.
    pub fn id(user: &User, item: &Name, key: &[u8]) -> Uid {
        Uid::derive(Slot::of(item), &[user.as_bytes(), item.as_bytes(), key])
    }

    pub fn blocked() -> Refusal {
        Refusal::new(Code::Throttled, "this source is blocked")
    }

    fn repeats(&self, request: &Request) -> bool {
        (&self.user, &self.item, self.quantity) == (&request.user, &request.item, request.quantity)
            && Json::digest(self.meta.as_ref()) == Json::digest(request.meta.as_ref())
    }
}

impl Decider<'_> {
    pub(crate) fn order(&mut self, order: &Order) -> Result<Reply, Error> {
        let (id, item, now) = (order.id, &order.item, self.now);
        if let Some(request) = load_request(self.tables(), id)? {
            if !order.repeats(&request) {
                let detail =
                    "this Idempotency-Key was used for a request with another quantity or meta";
                return Err(Refusal::new(Code::IdempotencyKeyReused, detail).into());
            }
            return Ok(Reply::Request(self.view(id, request)));
        }
        if order.is_blocked {
            return Err(Order::blocked().into());
        }
        let terms = match self.policy.carts.takes_unknown_items {
            true => Item::terms(self.tables(), item)?,
            false => Item::find(self.tables(), item)?.terms,
        };
        // Nobody passes those who are already waiting.
        let carts = &mut self.agenda().carts;
        let starts = terms.executor == Executor::Stock
            && !carts.has_line(item)
            && carts.pace(item, terms.rate, now).is_ok();
        if !starts
            && Totals::load(self.tables(), item)?.queued(&self.state().homes) >= terms.max_queue
        {
            self.agenda().carts.count_arrival(item, now);
            let detail =
                format!("the queue of {item:?} is full, at its `max_queue` of {}", terms.max_queue);
            return Err(Refusal::new(Code::Throttled, detail).into());
        }
        self.notice_rush(item, &terms)?;
        let mut request = Request {
            born: self.stamp(),
            user: order.user.clone(),
            item: item.clone(),
            quantity: order.quantity,
            executor: terms.executor,
            lane: terms.lane(self.tables(), item)?,
            meta: order.meta.clone(),
            created_at: now,
            status: Status::IsQueuing,
            hold: None,
            due: now + order.timeout,
            requested_at: None,
            finished_at: None,
            ticket: None,
            reason: None,
            result: None,
            home: self.state().homes.current,
            stamp: self.stamp(),
        };
        if starts {
            request = self.allocate(request, &terms)?;
        }
        let request = self.save(id, request)?;
        Ok(Reply::Ordered(self.view(id, request)))
    }

    /// Takes stock for a request, or fails it.
    pub(crate) fn allocate(&self, request: Request, terms: &Terms) -> Result<Request, Damage> {
        let Request { item, user, quantity, .. } = &request;
        let is_over_limit = match terms.limit_per_user {
            Some(limit) => {
                self.tables().load_or_default::<u64>(&taken_row(item, user))? + quantity > limit
            }
            None => false,
        };
        let is_out_of_stock = Totals::load(self.tables(), item)?.taken() + quantity > terms.stock;
        let request =
            Request { requested_at: Some(self.now), finished_at: Some(self.now), ..request };
        let reason = match (is_over_limit, is_out_of_stock) {
            (true, _) => "limit_reached",
            (_, true) => "out_of_stock",
            _ => {
                return Ok(Request {
                    status: Status::Succeeded,
                    hold: Some(Hold::Held),
                    due: self.now + terms.hold,
                    ..request
                });
            }
        };
        Ok(Request { status: Status::Failed, reason: Some(Name::unchecked(reason)), ..request })
    }

    fn notice_rush(&mut self, item: &Name, terms: &Terms) -> Result<(), Damage> {
        let now = self.now;
        let is_rush =
            self.agenda().carts.count_arrival(item, now) >= self.policy.carts.hot_per_second;
        if is_rush
            && matches!(terms.popular, Popularity::Found(_))
            && self.agenda().carts.prolong_rush(item, now)
            && !is_rushed(self.tables(), item)?
        {
            self.set_rush(item, true)?;
        }
        Ok(())
    }

    pub(crate) fn set_rush(&mut self, item: &Name, is_rushed: bool) -> Result<(), Damage> {
        self.emit(Change::Cart(CartChange::Rush(
            item.clone(),
            Latest::new(self.stamp(), is_rushed),
        )))
    }
}
