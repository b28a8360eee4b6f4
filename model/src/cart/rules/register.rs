//! Registering a request, and taking stock for it.

use super::decider::{CartDecider, request_view, save};
use super::reorder::draw_lot;
use crate::cart::rows::{
    CartChange, Early, Executor, Hold, Item, ItemSettings, Lane, Popularity, Request, Status,
    Totals, WhenSoldOut, is_rushed, load_request, queue, taken_row,
};
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::value::{Json, Latest, Name, Slot, Span, Timestamp, Uid, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct NewRequest {
    pub id: Uid,
    pub user: User,
    pub item: Name,
    pub quantity: u64,
    /// How long it may wait in the queue.
    pub timeout: Span,
    pub meta: Option<Json>,
    /// How much longer its source is blocked, if it is. Then only a repeat is answered.
    pub blocked_for: Option<Span>,
    /// Who is behind it, if not its user.
    pub source: Option<Name>,
    /// Random, for its place in a shuffle. The model has no randomness of its own.
    pub seed: u64,
}

impl NewRequest {
    /// A retry in the other datacenter is the same row. A caller without a key makes one up.
    pub fn id(user: &User, item: &Name, key: &[u8]) -> Uid {
        Uid::derive(Slot::of(item), &[user.as_bytes(), item.as_bytes(), key])
    }

    pub fn blocked(wait: Span) -> Refusal {
        Refusal::throttled("this source is blocked", Some(wait))
    }

    fn repeats(&self, request: &Request) -> bool {
        let quantity = request.details().first_quantity.unwrap_or(request.quantity);
        (&self.user, &self.item, self.quantity) == (&request.user, &request.item, quantity)
            && Json::digest(self.meta.as_ref()) == Json::digest(request.meta.as_ref())
    }
}

pub(crate) enum Registration {
    New(RequestView),
    /// The request that was already there under this key, as it is now.
    Repeated(RequestView),
}

pub(crate) fn register(
    decider: &mut dyn CartDecider,
    new: &NewRequest,
) -> Result<Registration, Error> {
    let (id, item, now) = (new.id, &new.item, decider.now());
    if let Some(request) = load_request(decider.tables(), id)? {
        if !new.repeats(&request) {
            // The name may have a new holder, who must not be shown what the last one bought.
            let detail = if request.user.is_empty() {
                "this Idempotency-Key was used for a request whose user has since been erased; a new request needs a new key"
            } else {
                "this Idempotency-Key was used for a request with another quantity or meta"
            };
            return Err(Refusal::new(Code::IdempotencyKeyReused, detail).into());
        }
        let view =
            RequestView::in_queue(decider.tables(), &decider.state().homes, id, request, now)?;
        return Ok(Registration::Repeated(view));
    }
    if let Some(wait) = new.blocked_for {
        return Err(NewRequest::blocked(wait).into());
    }
    let settings = match decider.policy().carts.takes_unknown_items {
        true => Item::settings(decider.tables(), item)?,
        false => Item::find(decider.tables(), item)?.settings,
    };
    if settings.is_deleted {
        return Err(Item::not_found(item).into());
    }
    let is_early = now < settings.starts_at;
    if is_early && settings.early == Early::Refuse {
        return Err(not_open(item, &settings, now).into());
    }
    let mut request = Request {
        born: decider.stamp(),
        user: new.user.clone(),
        item: item.clone(),
        quantity: new.quantity,
        executor: settings.executor,
        lane: Lane::Normal,
        meta: new.meta.clone(),
        created_at: now,
        status: Status::IsQueuing,
        hold: None,
        due: now + new.timeout,
        requested_at: None,
        finished_at: None,
        ticket: None,
        reason: None,
        result: None,
        details: None,
        home: decider.state().homes.current,
        stamp: decider.stamp(),
    };
    let is_first = !decider.schedule().has_line(item);
    let starts = settings.executor == Executor::Stock
        && try_start(decider, &request, &settings, is_first)?.is_ok();
    let ahead = if starts { 0 } else { admit_to_queue(decider, new, &settings)? };
    notice_rush(decider, item, &settings)?;
    (request.born, request.lane) = (decider.stamp(), settings.lane(decider.tables(), item)?);
    if new.source.is_some() {
        request = request.with_details(|it| it.source.clone_from(&new.source));
    }
    let is_shuffled = settings.shuffles(now);
    let request = if starts {
        allocate(decider, request, &settings)?
    } else {
        let lot = Some(draw_lot(id, new.seed));
        request.with_details(|it| (it.lot, it.is_shuffled) = (lot, is_shuffled))
    };
    let request = save(decider, id, request)?;
    let ahead = (!starts && !is_shuffled).then_some(ahead);
    Ok(Registration::New(RequestView { ahead, ..request_view(decider, id, request) }))
}

pub(super) fn not_open(item: &Name, settings: &ItemSettings, now: Timestamp) -> Refusal {
    let wait = settings.starts_at - now;
    let detail = format!(
        "{item:?} is not open yet; it opens in {} seconds",
        wait.0.div_ceil(Span::seconds(1).0)
    );
    Refusal { retry_after: Some(wait), ..Refusal::new(Code::NotOpen, detail) }
}

/// Whether a request starts now, which counts against its item's rate; if not, when to look again.
/// Nobody passes those who are already waiting, but to be told that the stock is gone.
pub(super) fn try_start(
    decider: &mut dyn CartDecider,
    request: &Request,
    settings: &ItemSettings,
    is_first: bool,
) -> Result<Result<(), Timestamp>, Damage> {
    let now = decider.now();
    if now < settings.starts_at {
        return Ok(Err(settings.starts_at));
    }
    if request.executor == Executor::Stock && settings.when_sold_out != WhenSoldOut::InTurn {
        let taken = Totals::load(decider.tables(), &request.item)?.taken();
        let is_short = taken + request.quantity > settings.stock;
        if settings.when_sold_out == WhenSoldOut::Fail
            && is_short
            && (is_first || taken >= settings.stock)
        {
            return Ok(Ok(()));
        }
        if check_supply(decider, request, request.quantity, settings)? == Err(Lack::Stock) {
            return Ok(Err(Timestamp::NEVER));
        }
    }
    Ok(if is_first { decider.schedule().pace(&request.item, settings.rate, now) } else { Err(now) })
}

/// Returns how many are queued already, unless there is no room for one more.
fn admit_to_queue(
    decider: &mut dyn CartDecider,
    new: &NewRequest,
    settings: &ItemSettings,
) -> Result<u64, Error> {
    let (item, user) = (&new.item, &new.user);
    let queued = Totals::load(decider.tables(), item)?.queued(&decider.state().homes);
    let detail = match settings.max_queue_per_user {
        _ if queued >= settings.max_queue => {
            format!("the queue of {item:?} is full, at its `max_queue` of {}", settings.max_queue)
        }
        Some(most)
            if queue::waiting(decider.tables(), &decider.state().homes, item, user)? >= most =>
        {
            format!(
                "{user:?} is already in the queue of {item:?} as often as its `max_queue_per_user` of {most} allows"
            )
        }
        _ => return Ok(queued),
    };
    let now = decider.now();
    decider.schedule().count_arrival(item, now);
    Err(Refusal::throttled(detail, wait_for_room(decider, item, settings)?).into())
}

/// How long until a full queue moves, unless someone changes the item. In a pause, that is when the
/// first in line times out.
fn wait_for_room(
    decider: &mut dyn CartDecider,
    item: &Name,
    settings: &ItemSettings,
) -> Result<Option<Span>, Damage> {
    let now = decider.now();
    if now < settings.starts_at {
        return Ok(Some(settings.starts_at - now));
    }
    if settings.rate.is_none_or(|rate| rate.interval().is_some()) {
        return Ok(decider.schedule().wait_for_start(item, settings.rate, now));
    }
    let Some(first) = decider.schedule().first_in_line(item) else { return Ok(None) };
    Ok(load_request(decider.tables(), first)?.map(|request| request.due_under(settings) - now))
}

/// Why a request cannot have more units.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lack {
    Limit,
    Stock,
}

impl Lack {
    fn reason(self) -> Name {
        Name::unchecked(if self == Self::Limit { "limit_reached" } else { "out_of_stock" })
    }

    pub fn refusal(self, item: &Name) -> Refusal {
        match self {
            Self::Limit => Refusal::new(
                Code::LimitReached,
                format!("that is past the `limit_per_user` of {item:?}"),
            ),
            Self::Stock => Refusal::new(
                Code::OutOfStock,
                format!("{item:?} does not have so many units available"),
            ),
        }
    }
}

/// Whether the request's user can take `more` units.
pub(super) fn check_supply(
    decider: &dyn CartDecider,
    Request { item, user, .. }: &Request,
    more: u64,
    settings: &ItemSettings,
) -> Result<Result<(), Lack>, Damage> {
    if let Some(limit) = settings.limit_per_user
        && decider.tables().load_or_default::<u64>(&taken_row(item, user))? + more > limit
    {
        return Ok(Err(Lack::Limit));
    }
    let is_short = Totals::load(decider.tables(), item)?.taken() + more > settings.stock;
    Ok(if is_short { Err(Lack::Stock) } else { Ok(()) })
}

/// Takes stock for a request, or fails it.
pub(crate) fn allocate(
    decider: &dyn CartDecider,
    request: Request,
    settings: &ItemSettings,
) -> Result<Request, Damage> {
    let now = decider.now();
    let request = Request { requested_at: Some(now), finished_at: Some(now), ..request };
    Ok(match check_supply(decider, &request, request.quantity, settings)? {
        Ok(()) => Request {
            status: Status::Succeeded,
            hold: Some(Hold::Held),
            due: now + settings.hold,
            ..request
        },
        Err(lack) => Request { status: Status::Failed, reason: Some(lack.reason()), ..request },
    })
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
