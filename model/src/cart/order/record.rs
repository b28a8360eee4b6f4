//! What an order's own shard decides. Each step changes the row only from the phase that it is meant
//! for, and replies with the row as it then stands.

use xxhash_rust::xxh3::xxh3_64;

use super::view::OrderView;
use crate::cart::rows::{CartChange, CartNote, OrderRow, OrderTask, Phase};
use crate::cart::rules::CartDecider;
use crate::codec::{Archive, Decode, Encode, ToBytes};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::shard::Homes;
use crate::tables::Tables;
use crate::value::{Json, Name, Position, Slot, Span, Stamp, Uid, User, Weight};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct NewOrder {
    pub user: User,
    /// Each once.
    pub lines: Vec<Uid>,
    pub meta: Option<Json>,
    /// How long it stays reserved.
    pub hold: Span,
    pub confirm: bool,
    /// How long pinning the lines may take.
    pub patience: Span,
}

impl NewOrder {
    pub(crate) fn digest(&self) -> u64 {
        let mut lines = self.lines.clone();
        lines.sort();
        let content =
            (self.user.clone(), lines, Json::digest(self.meta.as_ref()), self.hold, self.confirm);
        xxh3_64(&content.to_bytes())
    }
}

/// A `Stamp` names an attempt, and a list of positions is [`OrderRow::lines_at`].
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum OrderStep {
    /// Begins an attempt, unless there is an order, or an attempt that has not let go of its lines.
    Prepare(NewOrder),
    Look,
    /// Every line is pinned.
    Reserve(Stamp, Vec<([Slot; 2], Position)>),
    /// Gives up an attempt that is still being prepared.
    Abandon(Stamp),
    /// Cancels a reserved order that a forced failover has cost a line.
    Revoke(Stamp),
    /// A caller confirms it, or with `false` cancels it. If its time is up, it expires instead.
    Finish(bool),
    /// Every line has been told of this phase, and all but these are as it says.
    Settle {
        attempt: Stamp,
        phase: Phase,
        lines_at: Vec<([Slot; 2], Position)>,
        unsold: Vec<Uid>,
    },
    /// This request was found sold under the order's name, as a line of this attempt.
    NoteSale(Stamp, Uid),
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct OrderFound {
    pub(crate) row: OrderRow,
    /// Nothing may be decided until its lines have been looked at again.
    pub(crate) is_in_doubt: bool,
    /// By this step.
    pub(crate) was_changed: bool,
}

impl OrderFound {
    fn of(row: OrderRow, homes: &Homes, was_changed: bool) -> Self {
        Self { is_in_doubt: row.is_in_doubt(homes), row, was_changed }
    }

    /// `None` for an attempt that has not made an order. The lines may not have been told yet.
    pub fn view(&self, order: &Name) -> Option<OrderView> {
        OrderView::of(order, &self.row)
    }
}

impl Weight for OrderFound {
    fn weight(&self) -> usize {
        self.row.meta.weight() + size_of_val(&*self.row.lines)
    }
}

/// As the home says it, which has nothing to catch up with.
pub(crate) fn no_order(order: &Name) -> Refusal {
    Refusal::new(Code::OrderNotFound, format!("there is no order {order:?}"))
}

/// A bare attempt counts as missing too: in the other datacenter it may be an order by now.
pub(crate) fn find_order(
    tables: &dyn Tables,
    homes: &Homes,
    order: &Name,
) -> Result<OrderFound, Error> {
    let found = OrderRow::load(tables, order)?.map(|row| OrderFound::of(row, homes, false));
    Ok(found.filter(|found| found.view(order).is_some()).ok_or_else(|| {
        let Refusal { code, detail, .. } = no_order(order);
        Refusal::missing(code, detail)
    })?)
}

pub(crate) fn step_order(
    decider: &mut dyn CartDecider,
    order: &Name,
    step: &OrderStep,
) -> Result<Option<OrderFound>, Error> {
    let (held, homes) = (OrderRow::load(decider.tables(), order)?, decider.state().homes);
    let next = match (step, held.clone()) {
        (OrderStep::Prepare(new), held) => prepare(decider, order, new, held)?,
        (OrderStep::NoteSale(attempt, line), held) => {
            Some(note_sale(held.unwrap_or_else(|| no_attempt(decider)), *attempt, *line))
        }
        (_, None) => None,
        (OrderStep::Finish(confirms), Some(row)) => finish(decider, row, *confirms),
        (step, Some(row)) => advance(step, row, &homes),
    };
    Ok(match next.filter(|next| Some(next) != held.as_ref()) {
        Some(row) => Some(OrderFound::of(save(decider, order, row)?, &homes, true)),
        None => held.map(|row| OrderFound::of(row, &homes, false)),
    })
}

fn save(decider: &mut dyn CartDecider, order: &Name, row: OrderRow) -> Result<OrderRow, Damage> {
    let row = OrderRow { home: decider.state().homes.current, stamp: decider.stamp(), ..row };
    decider.emit(CartChange::Order(order.clone(), Box::new(row.clone())))?;
    Ok(row)
}

/// The row of a name of which only a sold line is known. Any attempt outranks it.
fn no_attempt(decider: &dyn CartDecider) -> OrderRow {
    let (lines, meta, digest, confirms_at_once, lines_at, unsold, strays) = Default::default();
    let (now, home) = (decider.now(), decider.state().homes.current);
    OrderRow {
        attempt: Stamp::ZERO,
        phase: Phase::Void,
        user: User::nobody(),
        lines,
        meta,
        digest,
        confirms_at_once,
        created_at: now,
        void_at: now,
        expires_at: now,
        is_settled: true,
        lines_at,
        unsold,
        strays,
        home,
        stamp: Stamp::ZERO,
    }
}

fn prepare(
    decider: &dyn CartDecider,
    order: &Name,
    new: &NewOrder,
    held: Option<OrderRow>,
) -> Result<Option<OrderRow>, Refusal> {
    match &held {
        Some(row) if row.phase == Phase::Void && row.is_settled => {}
        Some(row) if OrderView::of(order, row).is_some() && row.digest != new.digest() => {
            let detail =
                format!("order {order:?} exists, with another user, lines, meta or options");
            return Err(Refusal::new(Code::IdTaken, detail));
        }
        Some(_) => return Ok(None),
        None => {}
    }
    let now = decider.now();
    Ok(Some(OrderRow {
        attempt: decider.stamp(),
        phase: Phase::Preparing,
        user: new.user.clone(),
        lines: new.lines.clone(),
        meta: new.meta.clone(),
        digest: new.digest(),
        confirms_at_once: new.confirm,
        void_at: now + new.patience,
        expires_at: now + new.hold,
        is_settled: false,
        strays: held.map(|row| row.strays).unwrap_or_default(),
        ..no_attempt(decider)
    }))
}

fn advance(step: &OrderStep, row: OrderRow, homes: &Homes) -> Option<OrderRow> {
    use {OrderStep::*, Phase::*};
    Some(match (step, row.phase) {
        (Reserve(attempt, _) | Abandon(attempt) | Revoke(attempt) | Settle { attempt, .. }, _)
            if *attempt != row.attempt =>
        {
            return None;
        }
        (Reserve(_, lines_at), Preparing) => {
            let phase = if row.confirms_at_once { Confirmed } else { Reserved };
            OrderRow { phase, lines_at: lines_at.clone(), ..row }
        }
        // Writing it under this home ends the doubt.
        (Reserve(_, lines_at), Reserved) if row.is_in_doubt(homes) => {
            OrderRow { lines_at: lines_at.clone(), home: homes.current, ..row }
        }
        (Abandon(_), Preparing) => OrderRow { phase: Void, ..row },
        (Revoke(_), Reserved) => OrderRow { phase: Cancelled, ..row },
        // An attempt that came to nothing keeps only what tells it from the next one.
        (Settle { phase: Void, .. }, Void) => {
            OrderRow { is_settled: true, lines: Vec::new(), meta: None, ..row }
        }
        (Settle { phase, lines_at, unsold, .. }, _) if *phase == row.phase => {
            OrderRow { is_settled: true, lines_at: lines_at.clone(), unsold: unsold.clone(), ..row }
        }
        _ => return None,
    })
}

/// Only a confirmed order sells, so the home that sold this line had confirmed it. That says nothing
/// for another attempt that is still being prepared: its lines may not even be its user's.
fn note_sale(mut row: OrderRow, attempt: Stamp, line: Uid) -> OrderRow {
    let is_vouched_for =
        row.phase == Phase::Reserved || (row.phase == Phase::Preparing && row.attempt == attempt);
    if is_vouched_for && row.lines.contains(&line) {
        row.phase = Phase::Confirmed;
    } else if row.sells(line) {
        row.unsold.retain(|unsold| *unsold != line);
    } else {
        row.add_stray(line);
    }
    row
}

/// An expiry is written before a caller hears of it, since the next leader's clock may be behind.
fn finish(decider: &dyn CartDecider, row: OrderRow, confirms: bool) -> Option<OrderRow> {
    let phase = match confirms {
        _ if row.expires_at <= decider.now() => Phase::Expired,
        true => Phase::Confirmed,
        false => Phase::Cancelled,
    };
    let is_open = row.phase == Phase::Reserved && !row.is_in_doubt(&decider.state().homes);
    is_open.then_some(OrderRow { phase, ..row })
}

/// Ends the orders, and the attempts, whose time is up.
pub(crate) fn run_order_timers(decider: &mut dyn CartDecider) -> Result<(), Damage> {
    /// A row has up to a thousand lines.
    const ORDERS_PER_TICK: usize = 32;
    let now = decider.now();
    for _ in 0..ORDERS_PER_TICK {
        let Some(order) = decider.schedule().orders.deadlines.pop(now) else { break };
        let Some(row) = OrderRow::load(decider.tables(), &order)? else { continue };
        if row.is_in_doubt(&decider.state().homes) {
            decider.note(CartNote::Check(OrderTask::of(&order, None)))?;
        } else {
            let phase = if row.phase == Phase::Preparing { Phase::Void } else { Phase::Expired };
            save(decider, &order, OrderRow { phase, ..row })?;
        }
    }
    Ok(())
}
