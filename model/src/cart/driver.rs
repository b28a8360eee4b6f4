//! Leads an order through its steps on several shards. `order/mod.rs` has the protocol.
//!
//! It keeps nothing of its own, so it may stop between any two steps, and any number may work on one
//! order at once. It does no I/O either: a proxy gives it real [`Shards`], and the simulation others.

use std::collections::BTreeMap;

use super::command::CartCommand;
use super::order::{
    LineFound, LineState, LineStep, NewOrder, OrderFound, OrderStep, OrderView, no_order,
};
use super::rows::{OrderRow, OrderTask, Phase, Pin, StillPinned};
use crate::error::{Code, Refusal, Shown};
use crate::value::{Json, Name, Position, ShardId, Slot, Timestamp, Uid, User};

/// The home's shards, as a driver reaches them. An error ends the driver, and leaves the rest to a later one.
pub trait Shards: Send {
    /// Runs a [`CartCommand::Order`].
    fn order(
        &mut self,
        command: CartCommand,
    ) -> impl Future<Output = Result<Option<OrderFound>, Refusal>> + Send;

    /// Runs [`CartCommand::Line`]s side by side. Each answer comes with its shard, and a position there that shows it.
    fn lines(
        &mut self,
        commands: Vec<CartCommand>,
    ) -> impl Future<Output = Result<Vec<(LineFound, ShardId, Position)>, Refusal>> + Send;

    /// Waits a moment for another driver. Fails once the caller's time is up.
    fn pause(&mut self) -> impl Future<Output = Result<(), Refusal>> + Send;
}

/// An order, and what a read must have seen to find every line as the order says.
#[derive(Debug)]
pub struct OrderReply {
    pub order: OrderView,
    pub lines_at: Vec<([Slot; 2], Position)>,
    /// This call made it.
    pub is_new: bool,
}

pub struct Driver<S> {
    pub shards: S,
    /// For the lines last stepped: in each shard, by its range, the position that shows them.
    lines_at: BTreeMap<[Slot; 2], Position>,
    has_changed_a_line: bool,
}

/// What an order's row says of a line that is pinned under its name.
enum Verdict {
    /// It stays pinned, perhaps until then.
    Keep(Timestamp),
    End(LineStep),
}

impl Verdict {
    fn of(found: Option<&OrderFound>, line: Uid, pin: &Pin) -> Self {
        match found.map(|found| &found.row) {
            Some(row) if row.sells(line) => Self::End(LineStep::sell(&pin.order, row)),
            Some(row) if row.attempt == pin.attempt && row.phase.is_live() => Self::Keep(row.due()),
            row => Self::End(LineStep::Free(
                pin.clone(),
                row.is_some_and(|row| row.phase != Phase::Void),
            )),
        }
    }
}

/// How pinning an attempt's lines came out.
enum Pinning {
    Done,
    /// This line is sold under the order's name already: by this attempt, or else no line is at fault.
    Sold(Uid),
    NotHeld(Vec<Uid>),
}

impl<S: Shards> Driver<S> {
    pub fn new(shards: S) -> Self {
        Self { shards, lines_at: BTreeMap::new(), has_changed_a_line: false }
    }

    /// Makes an order, or finds the one that this call repeats.
    pub async fn place(&mut self, order: &Name, new: &NewOrder) -> Result<OrderReply, Refusal> {
        loop {
            let found = self.step(order, OrderStep::Prepare(new.clone())).await?;
            let is_ours = found.row.digest == new.digest();
            match found.row.phase {
                Phase::Preparing if is_ours => {
                    let (found, not_held) = self.reserve(order, found.row).await?;
                    let is_new = found.was_changed;
                    if found.row.digest == new.digest() && found.view(order).is_some() {
                        return Ok(OrderReply { is_new, ..self.reply(order, Some(found)).await? });
                    }
                    if !not_held.is_empty() {
                        let detail = "the lines in `requests` are not held by this user, or are in another order";
                        return Err(Refusal::new(Code::LinesNotHeld, detail)
                            .showing(Some(Shown::Lines(not_held))));
                    }
                    // An earlier order wanted one of the lines, and gave this attempt up.
                    self.shards.pause().await?;
                }
                Phase::Preparing if !found.is_in_doubt => self.shards.pause().await?,
                Phase::Preparing | Phase::Void => drop(self.complete(order, found).await?),
                _ => return self.reply(order, Some(found)).await,
            }
        }
    }

    /// Confirms an order, or cancels it.
    pub async fn finish(&mut self, order: &Name, confirms: bool) -> Result<OrderReply, Refusal> {
        let mut found = self.step(order, OrderStep::Finish(confirms)).await?;
        while found.is_in_doubt {
            self.complete(order, found).await?;
            found = self.step(order, OrderStep::Finish(confirms)).await?;
        }
        let wanted = if confirms { Phase::Confirmed } else { Phase::Cancelled };
        let has_ended_so = found.row.phase == wanted;
        let reply = self.reply(order, Some(found)).await?;
        if has_ended_so {
            return Ok(reply);
        }
        let detail = "the order has already ended in another way; its `status` says which";
        Err(Refusal::new(Code::InvalidTransition, detail)
            .showing(Json::of(&reply.order).map(Shown::Order)))
    }

    /// The order that a step or a query found. If its lines have yet to be told how it ended, they are first.
    pub async fn reply(
        &mut self,
        order: &Name,
        found: Option<OrderFound>,
    ) -> Result<OrderReply, Refusal> {
        let found = found.filter(|found| found.view(order).is_some());
        let row = self.complete(order, found.ok_or_else(|| no_order(order))?).await?.row;
        let order = OrderView::of(order, &row).ok_or_else(|| no_order(order))?;
        Ok(OrderReply { order, lines_at: row.lines_at, is_new: false })
    }

    /// Does what a shard asked for. The shard is then to be told what this returns.
    pub async fn run_task(
        &mut self,
        OrderTask { order, line, check }: &OrderTask,
    ) -> Result<Option<StillPinned>, Refusal> {
        let Some(line) = *line else {
            match self.look(order).await? {
                Some(found) if check.is_some() && found.row.phase == Phase::Reserved => {
                    drop(self.reserve(order, found.row).await?)
                }
                Some(found) if check.is_some() && !found.row.phase.is_live() => {
                    drop(self.settle(order, found).await?)
                }
                Some(found) => drop(self.complete(order, found).await?),
                None => {}
            }
            return Ok(None);
        };
        let mut step = LineStep::Look;
        // Each step shows the line afresh: a slow driver may have sold it since the last.
        loop {
            match self.step_lines(&[line], &step).await?.pop() {
                Some(LineState::Pinned(pin, version)) => {
                    match Verdict::of(self.look(&pin.order).await?.as_ref(), line, &pin) {
                        Verdict::Keep(until) => return Ok(Some(StillPinned { version, until })),
                        Verdict::End(next) => step = next,
                    }
                }
                Some(LineState::Sold(pin)) if check.is_some() => {
                    let found =
                        self.step(&pin.order, OrderStep::NoteSale(pin.attempt, line)).await?;
                    return self.complete(&pin.order, found).await.map(|_| None);
                }
                _ => return Ok(None),
            }
        }
    }

    /// Takes whatever steps are owed to the lines.
    async fn complete(
        &mut self,
        order: &Name,
        mut found: OrderFound,
    ) -> Result<OrderFound, Refusal> {
        if found.is_in_doubt {
            found = self.reserve(order, found.row).await?.0;
        }
        if !found.row.phase.is_live() && !found.row.is_settled {
            found = self.settle(order, found).await?;
        }
        Ok(found)
    }

    /// Pins a live attempt's lines, and has the order take in how that went. Also returns the lines at fault.
    async fn reserve(
        &mut self,
        order: &Name,
        row: OrderRow,
    ) -> Result<(OrderFound, Vec<Uid>), Refusal> {
        let (pin, mut not_held) = (row.pin(order), Vec::new());
        // An order that was reserved has had its user checked, who may since have been erased.
        let user = (row.phase == Phase::Preparing).then(|| row.user.clone());
        let step = match self.pin_all(&row.lines, &pin, user).await? {
            Pinning::Done => OrderStep::Reserve(row.attempt, Vec::from_iter(self.lines_at.clone())),
            Pinning::Sold(line) => OrderStep::NoteSale(row.attempt, line),
            Pinning::NotHeld(lines) => {
                not_held = lines;
                // A repeat of the call may have had better luck since, and its caller been told so.
                if row.phase == Phase::Preparing {
                    OrderStep::Abandon(row.attempt)
                } else {
                    OrderStep::Revoke(row.attempt)
                }
            }
        };
        let found = self.step(order, step).await?;
        let was_changed = found.was_changed && found.view(order).is_some();
        let found = match found.row.phase {
            _ if found.row.attempt != row.attempt => {
                self.step_lines(&row.lines, &LineStep::Free(pin, false)).await?;
                found
            }
            Phase::Preparing | Phase::Reserved => found,
            // Even if it is settled: these pins may have come after that.
            _ => {
                self.settle(
                    order,
                    OrderFound { row: OrderRow { lines: row.lines, ..found.row }, ..found },
                )
                .await?
            }
        };
        Ok((OrderFound { was_changed, ..found }, not_held))
    }

    /// Where two attempts want one line, the earlier gives the later up and the later waits, so they
    /// never wait for each other.
    async fn pin_all(
        &mut self,
        lines: &[Uid],
        pin: &Pin,
        user: Option<User>,
    ) -> Result<Pinning, Refusal> {
        self.lines_at.clear();
        let (mut sold, is_reserved) = (None, user.is_none());
        let (mut unpinned, step) = (lines.to_vec(), LineStep::Pin(pin.clone(), user));
        while !unpinned.is_empty() {
            let states = self.step_lines(&unpinned, &step).await?;
            let (mut not_held, mut has_to_wait) = (Vec::new(), false);
            let mut rivals = BTreeMap::<_, (Pin, Vec<Uid>)>::new();
            for (line, state) in std::mem::take(&mut unpinned).into_iter().zip(states) {
                match state {
                    LineState::Pinned(held, _) if held.is_of(pin) => {}
                    LineState::Pinned(held, _) => rivals
                        .entry((held.order.clone(), held.attempt))
                        .or_insert((held, Vec::new()))
                        .1
                        .push(line),
                    LineState::Sold(held) if held.order == pin.order => {
                        if is_reserved || held.is_of(pin) {
                            return Ok(Pinning::Sold(line));
                        }
                        sold = Some(line);
                    }
                    _ => not_held.push(line),
                }
            }
            for (rival, contested) in rivals.into_values() {
                let is_later = (rival.attempt, &rival.order) > (pin.attempt, &pin.order);
                let step = if is_later && not_held.is_empty() {
                    OrderStep::Abandon(rival.attempt)
                } else {
                    OrderStep::Look
                };
                let found =
                    self.shards.order(CartCommand::Order(rival.order.clone(), step)).await?;
                let is_preparing =
                    found.as_ref().is_some_and(|found| found.row.phase == Phase::Preparing);
                match Verdict::of(found.as_ref(), contested[0], &rival) {
                    Verdict::Keep(_) if is_preparing => has_to_wait = true,
                    Verdict::End(free @ LineStep::Free(..)) => {
                        drop(self.step_lines(&contested, &free).await?)
                    }
                    _ => {
                        not_held.extend(contested);
                        continue;
                    }
                }
                unpinned.extend(contested);
            }
            if !not_held.is_empty() {
                return Ok(Pinning::NotHeld(not_held));
            }
            if has_to_wait {
                self.shards.pause().await?;
            }
        }
        Ok(sold.map_or(Pinning::Done, Pinning::Sold))
    }

    /// Tells the lines of an attempt how it ended.
    async fn settle(&mut self, order: &Name, found: OrderFound) -> Result<OrderFound, Refusal> {
        let OrderRow { attempt, phase, .. } = found.row;
        let (pin, lines) = (found.row.pin(order), &found.row.lines);
        let step = if phase == Phase::Confirmed {
            LineStep::sell(order, &found.row)
        } else {
            LineStep::Free(pin, phase != Phase::Void)
        };
        (self.lines_at, self.has_changed_a_line) = Default::default();
        let states = self.step_lines(lines, &step).await?;
        let is_unsold = |state: &LineState| {
            phase == Phase::Confirmed
                && !matches!(state, LineState::Sold(pin) if pin.order == *order)
        };
        let unsold: Vec<_> = lines
            .iter()
            .zip(&states)
            .filter(|(_, state)| is_unsold(state))
            .map(|(line, _)| *line)
            .collect();
        if found.row.is_settled && !self.has_changed_a_line && unsold == found.row.unsold {
            return Ok(found);
        }
        let lines_at = Vec::from_iter(self.lines_at.clone());
        self.step(order, OrderStep::Settle { attempt, phase, lines_at, unsold }).await
    }

    async fn look(&mut self, order: &Name) -> Result<Option<OrderFound>, Refusal> {
        self.shards.order(CartCommand::Order(order.clone(), OrderStep::Look)).await
    }

    async fn step(&mut self, order: &Name, step: OrderStep) -> Result<OrderFound, Refusal> {
        self.shards
            .order(CartCommand::Order(order.clone(), step))
            .await?
            .ok_or_else(|| no_order(order))
    }

    async fn step_lines(
        &mut self,
        lines: &[Uid],
        step: &LineStep,
    ) -> Result<Vec<LineState>, Refusal> {
        let commands = lines.iter().map(|line| CartCommand::Line(*line, step.clone())).collect();
        let mut states = Vec::with_capacity(lines.len());
        for (found, shard, position) in self.shards.lines(commands).await? {
            let reached = self.lines_at.entry(shard.range()).or_default();
            *reached = reached.join(position);
            self.has_changed_a_line |= found.changed.is_some();
            states.push(found.state);
        }
        Ok(states)
    }
}
