//! What an order's own shard decides. Each step changes the row only from the phase that it is meant
//! for, and replies with the row as it then stands.

use xxhash_rust::xxh3::xxh3_64;

use super::view::OrderView;
use crate::cart::rows::{CartChange, CartNote, OrderRow, OrderTask, Phase};
use crate::cart::rules::CartDecider;
use crate::codec::{Archive, Decode, Encode, ToBytes};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal, Shown};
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
    Reserve(Stamp, Vec<(Slot, Position)>),
    /// Gives up an attempt that is still being prepared.
    Abandon(Stamp),
    /// A line cannot be pinned, even if it once was.
    Revoke(Stamp),
    /// A caller confirms it, or with `false` cancels it.
    Finish(bool),
    /// Every line has been told of this phase, and all but these are as it says.
    Settle {
        attempt: Stamp,
        phase: Phase,
        lines_at: Vec<(Slot, Position)>,
        unsold: Vec<Uid>,
    },
    /// This request was found sold under the order's name.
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
}

impl Weight for OrderFound {
    fn weight(&self) -> usize {
        self.row.meta.weight() + size_of_val(&*self.row.lines)
    }
}

pub(crate) fn find_order(
    tables: &dyn Tables,
    homes: &Homes,
    order: &Name,
) -> Result<Option<OrderFound>, Damage> {
    Ok(OrderRow::load(tables, order)?.map(|row| OrderFound::of(row, homes, false)))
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
            note_sale(held.unwrap_or_else(|| unknown_attempt(decider, *attempt)), *line)
        }
        (_, None) => None,
        (OrderStep::Finish(confirms), Some(row)) => finish(decider, order, row, *confirms)?,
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

/// What stands for an attempt of which only a sold line is known.
fn unknown_attempt(decider: &dyn CartDecider, attempt: Stamp) -> OrderRow {
    let (lines, meta, digest, confirms_at_once, lines_at, unsold, strays) = Default::default();
    let (now, home) = (decider.now(), decider.state().homes.current);
    OrderRow {
        attempt,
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
        stamp: attempt,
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
        ..unknown_attempt(decider, decider.stamp())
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
        (Abandon(_) | Revoke(_), Preparing) => OrderRow { phase: Void, ..row },
        (Revoke(_), Reserved) => OrderRow { phase: Cancelled, ..row },
        // An attempt that came to nothing keeps only what tells it from the next one.
        (Settle { phase: Void, .. }, Void) => {
            OrderRow { is_settled: true, lines: Vec::new(), meta: None, ..row }
        }
        (Settle { phase, lines_at, unsold, .. }, _) if *phase == row.phase => {
            let mut strays = row.strays.clone();
            strays.retain(|stray| *phase != Confirmed || !row.lines.contains(stray));
            OrderRow {
                is_settled: true,
                lines_at: lines_at.clone(),
                unsold: unsold.clone(),
                strays,
                ..row
            }
        }
        _ => return None,
    })
}

/// Only a confirmed order sells, so the home that sold this line had confirmed it.
fn note_sale(mut row: OrderRow, line: Uid) -> Option<OrderRow> {
    let is_own = row.lines.contains(&line);
    if is_own && row.phase.is_live() {
        row.phase = Phase::Confirmed;
    } else if (!is_own || row.phase != Phase::Confirmed) && !row.strays.contains(&line) {
        row.strays.push(line);
    }
    Some(row)
}

fn finish(
    decider: &dyn CartDecider,
    order: &Name,
    row: OrderRow,
    confirms: bool,
) -> Result<Option<OrderRow>, Refusal> {
    let wanted = if confirms { Phase::Confirmed } else { Phase::Cancelled };
    let is_over = row.phase == Phase::Reserved && row.expires_at <= decider.now();
    let phase = match row.phase {
        Phase::Preparing | Phase::Void => return Ok(None),
        phase if phase == wanted || row.is_in_doubt(&decider.state().homes) => return Ok(None),
        Phase::Reserved if !is_over => return Ok(Some(OrderRow { phase: wanted, ..row })),
        Phase::Reserved => Phase::Expired,
        ended => ended,
    };
    let shown = OrderView::of(order, &OrderRow { phase, ..row }).and_then(|view| Json::of(&view));
    let detail = "the order has already ended in another way; its `status` says which";
    Err(Refusal::new(Code::InvalidTransition, detail).showing(shown.map(Shown::Order)))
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
