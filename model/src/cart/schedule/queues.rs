//! The leader's queues and deadlines: first in, first out within an item, turn by turn between items.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::counts::Counts;
use super::orders::OrderTimers;
use super::parked::Parked;
use crate::cart::rows::{
    Executor, HeldRow, Lane, OrderTask, Place, Rate, Request, Status, load_request,
};
use crate::damage::Damage;
use crate::shard::Timers;
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Latest, Name, Span, Timestamp, Uid};

/// How far ahead of its even pace an item may start, so that a late tick loses no throughput.
const BURST: Span = Span::millis(50);
/// How long past its interval a start is remembered, in case the item's rate is then lowered.
const PACE_MEMORY: Span = Span::seconds(3_600);
const WINDOW: Span = Span::seconds(1);
/// How long an item stays popular after its rush.
const COOL_DOWN: Span = Span::seconds(30);

/// Who takes requests off a line: the tick, or claims on one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Track {
    Stock,
    External(Lane),
}

impl Track {
    const ALL: [Self; 3] = [Self::Stock, Self::External(Lane::Normal), Self::External(Lane::Hot)];

    fn of(request: &Request) -> Self {
        if request.executor == Executor::Stock { Self::Stock } else { Self::External(request.lane) }
    }

    fn index(self) -> usize {
        match self {
            Self::Stock => 0,
            Self::External(lane) => 1 + lane as usize,
        }
    }
}

#[derive(Debug, Default)]
struct Lines {
    /// Each item's requests, by their turns.
    waiting: BTreeMap<Name, BTreeSet<(u64, Uid)>>,
    /// When each item is next served. One that is paused has no turn.
    turns: Timers<Name>,
    /// The requests in all of `waiting`.
    count: u64,
}

/// An item's starts so far. It says nothing of the rate, so it holds across a change of that.
#[derive(Debug)]
struct Pace {
    /// When an even pace would have made the last start.
    last: Timestamp,
    kept_until: Timestamp,
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    tracks: [Lines; 3],
    pub counts: Counts,
    /// The end of every wait, lease and hold.
    deadlines: BTreeSet<(Timestamp, Uid)>,
    pub(crate) parked: Parked,
    pub(crate) orders: OrderTimers,
    /// For each item with a rate.
    paces: HashMap<Name, Pace>,
    /// New requests for each item in the second since `window`.
    arrivals: HashMap<Name, u32>,
    window: Timestamp,
    /// When each popular item stops being so.
    pub(crate) rushes: Timers<Name>,
    /// The time of the last batch. Before a leader's first, any time may have been.
    now: Timestamp,
}

impl Schedule {
    pub fn rebuild(tables: &dyn Tables) -> Result<Self, Damage> {
        let mut schedule = Self {
            now: Timestamp::NEVER,
            orders: OrderTimers::rebuild(tables)?,
            ..Self::default()
        };
        for row in tables.rows(Table::Unfinished.key().all(), Order::Ascending) {
            let Place { id, .. } = Place::ending(&row?.0)?;
            if let Some(request) = load_request(tables, id)? {
                schedule.insert(id, &request);
            }
        }
        for row in tables.decoded::<HeldRow>(Table::Held.key().all(), Order::Ascending) {
            let (key, line) = row?;
            let is_erased = Parts::of(&key).name()?.is_empty();
            let deadline = if is_erased { Timestamp::default() } else { line.expires_at };
            match &line.order {
                Some(order) => schedule
                    .orders
                    .tasks
                    .set(&OrderTask::of(order, Some(line.request)), Timestamp::default()),
                None => drop(schedule.deadlines.insert((deadline, line.request))),
            }
        }
        for row in tables.decoded(Table::Rush.key().all(), Order::Ascending) {
            let (key, rush) = row?;
            schedule.track_rush(&Parts::of(&key).subject()?, &rush);
        }
        Ok(schedule)
    }

    /// Time goes back when a clock is set, or when the last leader's was ahead. Turns and paces
    /// then go back with it, since they would otherwise hold up every line until it had returned.
    pub(crate) fn set_time(&mut self, now: Timestamp) {
        let step_back = std::mem::replace(&mut self.now, now) - now;
        if step_back > Span::ZERO {
            self.paces.values_mut().for_each(|pace| pace.last = pace.last - step_back);
            self.tracks.iter_mut().for_each(|lines| lines.turns.bring_forward(now));
        }
    }

    pub fn due(&self) -> Timestamp {
        let deadline = self.deadlines.first().map_or(Timestamp::NEVER, |(due, _)| *due);
        let timers = [self.rushes.due(), self.parked.timers.due(), self.orders.deadlines.due()];
        timers.into_iter().fold(deadline.min(self.turn_due(Track::Stock)), Timestamp::min)
    }

    /// The time of the batch that is being decided.
    pub(crate) fn now(&self) -> Timestamp {
        self.now
    }

    pub(crate) fn insert(&mut self, id: Uid, request: &Request) {
        self.counts.add(request, 1);
        if let Some(pin) = request.pin() {
            self.orders
                .tasks
                .set(&OrderTask::of(&pin.order, Some(id)), self.now + OrderTimers::PATIENCE);
        } else if request.status.is_pending() || request.is_held() {
            self.deadlines.insert((request.deadline(), id));
        }
        if request.status == Status::IsQueuing {
            let lines = &mut self.tracks[Track::of(request).index()];
            let line = lines.waiting.entry(request.item.clone()).or_default();
            if line.is_empty() {
                let arrived = request.created_at.min(request.born.time());
                lines.turns.set(&request.item, arrived.min(self.now));
            }
            line.insert((request.turn(), id));
            lines.count += 1;
        }
    }

    pub(crate) fn remove(&mut self, id: Uid, request: &Request) {
        self.counts.add(request, -1);
        self.deadlines.remove(&(request.deadline(), id));
        if let Some(pin) = request.pin() {
            self.orders.tasks.cancel(&OrderTask::of(&pin.order, Some(id)));
        }
        if request.status == Status::IsQueuing {
            self.parked.remove(id, request);
            self.leave_line(Track::of(request), &request.item, (request.turn(), id));
            self.wake(&request.item);
        }
    }

    /// For a wait that was looked at before `due`, its end.
    pub(crate) fn extend_wait(&mut self, id: Uid, request: &Request, due: Timestamp) {
        if due > request.due {
            self.parked.insert(id, request, due);
        } else {
            // The opening no longer lengthens it, so the item's timer would fall due too early.
            self.deadlines.insert((due, id));
        }
    }

    pub(crate) fn leave_line(&mut self, track: Track, item: &Name, place: (u64, Uid)) {
        let lines = &mut self.tracks[track.index()];
        let Some(line) = lines.waiting.get_mut(item) else { return };
        if line.remove(&place) {
            lines.count -= 1;
        }
        if line.is_empty() {
            lines.waiting.remove(item);
            lines.turns.cancel(item);
        }
    }

    pub(crate) fn has_line(&self, item: &Name) -> bool {
        self.tracks[Track::Stock.index()].waiting.contains_key(item)
    }

    /// The item's request that has waited longest, on any track.
    pub(crate) fn first_in_line(&self, item: &Name) -> Option<Uid> {
        let firsts = self.tracks.iter().filter_map(|lines| lines.waiting.get(item)?.first());
        firsts.min().map(|(_, id)| *id)
    }

    pub(crate) fn queued_on(&self, track: Track) -> u64 {
        self.tracks[track.index()].count
    }

    pub(crate) fn turn_due(&self, track: Track) -> Timestamp {
        self.tracks[track.index()].turns.due()
    }

    /// The item whose turn it is, and its first request. The item goes to the back.
    pub(crate) fn next_turn(&mut self, track: Track, now: Timestamp) -> Option<(Name, (u64, Uid))> {
        let lines = &mut self.tracks[track.index()];
        let item = lines.turns.pop(now)?;
        lines.turns.set(&item, now);
        let first = *lines.waiting.get(&item)?.first()?;
        Some((item, first))
    }

    pub(crate) fn postpone(&mut self, track: Track, item: &Name, until: Timestamp) {
        self.tracks[track.index()].turns.set(item, until);
    }

    /// Counts one start against an item's rate, or says when the next may be.
    pub(crate) fn pace(
        &mut self,
        item: &Name,
        rate: Option<Rate>,
        now: Timestamp,
    ) -> Result<(), Timestamp> {
        let Some(rate) = rate else { return Ok(()) };
        let interval = rate.interval().ok_or(Timestamp::NEVER)?;
        let even = self.next_at_even_pace(item, interval, now);
        if even - BURST > now {
            return Err(even - BURST);
        }
        self.paces
            .insert(item.clone(), Pace { last: even, kept_until: even + interval + PACE_MEMORY });
        Ok(())
    }

    /// How long until an item's rate allows a start; `None` without a rate, or in a pause.
    pub(crate) fn wait_for_start(
        &self,
        item: &Name,
        rate: Option<Rate>,
        now: Timestamp,
    ) -> Option<Span> {
        Some(self.next_at_even_pace(item, rate?.interval()?, now) - BURST - now)
    }

    fn next_at_even_pace(&self, item: &Name, interval: Span, now: Timestamp) -> Timestamp {
        self.paces.get(item).map_or(now, |pace| now.max(pace.last + interval))
    }

    /// A line that waits for stock may move again: some has come back, or its first has left.
    pub(crate) fn wake(&mut self, item: &Name) {
        let lines = &mut self.tracks[Track::Stock.index()];
        if lines.turns.time_of(item) == Some(Timestamp::NEVER) {
            lines.turns.set(item, self.now);
        }
    }

    /// After a change to the item, which may have opened the doors.
    pub(crate) fn repace(&mut self, item: &Name) {
        self.parked.look_again(item);
        for track in Track::ALL {
            if self.tracks[track.index()].waiting.contains_key(item) {
                self.postpone(track, item, Timestamp::default());
            }
        }
    }

    pub(crate) fn pop_deadline(&mut self, now: Timestamp) -> Option<Uid> {
        self.deadlines.first().filter(|(due, _)| *due <= now)?;
        self.deadlines.pop_first().map(|(_, id)| id)
    }

    /// Returns how many requests the item has had in the current second.
    pub(crate) fn count_arrival(&mut self, item: &Name, now: Timestamp) -> u32 {
        if !(self.window..self.window + WINDOW).contains(&now) {
            self.window = now;
            self.arrivals.clear();
            self.paces.retain(|_, pace| pace.kept_until > now);
        }
        let arrivals = self.arrivals.entry(item.clone()).or_default();
        *arrivals += 1;
        *arrivals
    }

    /// Keeps an item popular for a while. Returns false if that had been done within a second.
    pub(crate) fn prolong_rush(&mut self, item: &Name, now: Timestamp) -> bool {
        let is_due = self.rushes.time_of(item).is_none_or(|end| end < now + COOL_DOWN - WINDOW);
        if is_due {
            self.rushes.set(item, now + COOL_DOWN);
        }
        is_due
    }

    pub(crate) fn track_rush(&mut self, item: &Name, rush: &Latest<bool>) {
        if rush.value {
            self.rushes.set(item, rush.stamp.time() + COOL_DOWN)
        } else {
            self.rushes.cancel(item)
        }
    }
}
