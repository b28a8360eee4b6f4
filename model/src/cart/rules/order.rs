//! Registering a request, and taking stock for it.

use super::decider::{CartDecider, request_view, save};
use crate::cart::rows::{
    CartChange, Executor, Hold, Item, ItemSettings, Popularity, Request, Status, Totals, is_rushed,
    load_request, taken_row,
};
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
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
    /// How much longer its source is blocked, if it is. Then only a repeat is answered.
    pub blocked_for: Option<Span>,
}

impl Order {
    /// A retry in the other datacenter is the same row. A caller without a key makes one up.
    pub fn id(user: &User, item: &Name, key: &[u8]) -> Uid {
        Uid::derive(Slot::of(item), &[user.as_bytes(), item.as_bytes(), key])
    }

    pub fn blocked(wait: Span) -> Refusal {
        Refusal::throttled("this source is blocked", Some(wait))
    }

    fn repeats(&self, request: &Request) -> bool {
        (&self.user, &self.item, self.quantity) == (&request.user, &request.item, request.quantity)
            && Json::digest(self.meta.as_ref()) == Json::digest(request.meta.as_ref())
    }
}

pub(crate) enum Registration {
    New(RequestView),
    /// The request that was already there under this key, as it is now.
    Repeated(RequestView),
}

pub(crate) fn order(decider: &mut dyn CartDecider, order: &Order) -> Result<Registration, Error> {
    let (id, item, now) = (order.id, &order.item, decider.now());
    if let Some(request) = load_request(decider.tables(), id)? {
        if !order.repeats(&request) {
            let detail =
                "this Idempotency-Key was used for a request with another quantity or meta";
            return Err(Refusal::new(Code::IdempotencyKeyReused, detail).into());
        }
        return Ok(Registration::Repeated(request_view(decider, id, request)));
    }
    if let Some(wait) = order.blocked_for {
        return Err(Order::blocked(wait).into());
    }
    let settings = match decider.policy().carts.takes_unknown_items {
        true => Item::settings(decider.tables(), item)?,
        false => Item::find(decider.tables(), item)?.settings,
    };
    // Nobody passes those who are already waiting.
    let carts = decider.schedule();
    let starts = settings.executor == Executor::Stock
        && !carts.has_line(item)
        && carts.pace(item, settings.rate, now).is_ok();
    if !starts
        && Totals::load(decider.tables(), item)?.queued(&decider.state().homes)
            >= settings.max_queue
    {
        decider.schedule().count_arrival(item, now);
        let detail =
            format!("the queue of {item:?} is full, at its `max_queue` of {}", settings.max_queue);
        return Err(Refusal::throttled(detail, wait_for_room(decider, item, &settings)?).into());
    }
    notice_rush(decider, item, &settings)?;
    let mut request = Request {
        born: decider.stamp(),
        user: order.user.clone(),
        item: item.clone(),
        quantity: order.quantity,
        executor: settings.executor,
        lane: settings.lane(decider.tables(), item)?,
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
        home: decider.state().homes.current,
        stamp: decider.stamp(),
    };
    if starts {
        request = allocate(decider, request, &settings)?;
    }
    let request = save(decider, id, request)?;
    Ok(Registration::New(request_view(decider, id, request)))
}

/// How long until a full queue moves, unless someone changes the item. In a pause, that is when the
/// first in line times out.
fn wait_for_room(
    decider: &mut dyn CartDecider,
    item: &Name,
    settings: &ItemSettings,
) -> Result<Option<Span>, Damage> {
    let now = decider.now();
    if settings.rate.is_none_or(|rate| rate.interval().is_some()) {
        return Ok(decider.schedule().wait_for_start(item, settings.rate, now));
    }
    let Some(first) = decider.schedule().first_in_line(item) else { return Ok(None) };
    Ok(load_request(decider.tables(), first)?.map(|request| request.due - now))
}

/// Takes stock for a request, or fails it.
pub(crate) fn allocate(
    decider: &dyn CartDecider,
    request: Request,
    settings: &ItemSettings,
) -> Result<Request, Damage> {
    let Request { item, user, quantity, .. } = &request;
    let is_over_limit = match settings.limit_per_user {
        Some(limit) => {
            decider.tables().load_or_default::<u64>(&taken_row(item, user))? + quantity > limit
        }
        None => false,
    };
    let is_out_of_stock = Totals::load(decider.tables(), item)?.taken() + quantity > settings.stock;
    let request =
        Request { requested_at: Some(decider.now()), finished_at: Some(decider.now()), ..request };
    let reason = match (is_over_limit, is_out_of_stock) {
        (true, _) => "limit_reached",
        (_, true) => "out_of_stock",
        _ => {
            return Ok(Request {
                status: Status::Succeeded,
                hold: Some(Hold::Held),
                due: decider.now() + settings.hold,
                ..request
            });
        }
    };
    Ok(Request { status: Status::Failed, reason: Some(Name::unchecked(reason)), ..request })
}

fn notice_rush(
    decider: &mut dyn CartDecider,
    item: &Name,
    settings: &ItemSettings,
) -> Result<(), Damage> {
    let now = decider.now();
    let is_rush =
        decider.schedule().count_arrival(item, now) >= decider.policy().carts.hot_per_second;
    if is_rush
        && matches!(settings.popular, Popularity::Found(_))
        && decider.schedule().prolong_rush(item, now)
        && !is_rushed(decider.tables(), item)?
    {
        set_rush(decider, item, true)?;
    }
    Ok(())
}

pub(crate) fn set_rush(
    decider: &mut dyn CartDecider,
    item: &Name,
    is_rushed: bool,
) -> Result<(), Damage> {
    decider.emit(CartChange::Rush(item.clone(), Latest::new(decider.stamp(), is_rushed)))
}
