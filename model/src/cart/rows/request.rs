//! The row of a request, and how versions of it merge.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::details::{Details, NO_DETAILS, Pin};
use super::terms::{Executor, ItemSettings, Lane};
use super::totals::Totals;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::shard::{Home, Homes};
use crate::tables::{Blob, Table, Tables};
use crate::value::{Json, Name, Stamp, Timestamp, Uid, User};

/// How far a request has come. It waits as `is_queuing`, and runs as `is_requested`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RequestStatus")]
pub enum Status {
    IsQueuing,
    TimedOut,
    IsRequested,
    /// It was handed to a worker that has not reported. It is never handed out again.
    InDoubt,
    Failed,
    Succeeded,
}

impl Status {
    /// In a merge, whatever shows that more has happened wins.
    fn rank(self) -> u8 {
        match self {
            Self::IsQueuing => 0,
            Self::TimedOut => 1,
            Self::IsRequested => 2,
            Self::InDoubt => 3,
            Self::Failed => 4,
            Self::Succeeded => 5,
        }
    }

    /// Whether it will move on by itself.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::IsQueuing | Self::IsRequested)
    }

    pub(crate) fn is_finished(self) -> bool {
        !self.is_pending() && self != Self::InDoubt
    }
}

/// What became of the stock that a request took.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Held,
    Expired,
    Released,
    Sold,
    Returned,
}

impl Hold {
    fn rank(self) -> u8 {
        match self {
            Self::Held => 0,
            Self::Expired => 1,
            Self::Released => 2,
            Self::Sold => 3,
            Self::Returned => 4,
        }
    }
}

/// The right to report on a request.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Ticket {
    pub secret: u64,
    /// The `Idempotency-Key` of the call that claimed it.
    pub key: Option<Name>,
}

impl Ticket {
    pub fn text(&self) -> String {
        format!("{:016x}", self.secret)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Request {
    /// The stamp of its first fact: its place in the queue, and the age by which it is forgotten.
    pub(crate) born: Stamp,
    /// [`User::nobody`] once they are erased.
    pub(crate) user: User,
    pub(crate) item: Name,
    pub(crate) quantity: u64,
    pub(crate) executor: Executor,
    pub(crate) lane: Lane,
    pub(crate) meta: Option<Json>,
    pub(crate) created_at: Timestamp,
    pub(crate) status: Status,
    pub(crate) hold: Option<Hold>,
    /// When its wait, its lease or its hold ends, whichever it is in.
    pub(crate) due: Timestamp,
    pub(crate) requested_at: Option<Timestamp>,
    pub(crate) finished_at: Option<Timestamp>,
    pub(crate) ticket: Option<Ticket>,
    pub(crate) reason: Option<Name>,
    pub(crate) result: Option<Json>,
    /// `None` while they are all as [`Details::default`] has them.
    pub(crate) details: Option<Box<Details>>,
    /// Who wrote this version, and when.
    pub(crate) home: Home,
    pub(crate) stamp: Stamp,
}

impl Request {
    fn rank(&self) -> (u8, Option<u8>, Stamp) {
        (self.status.rank(), self.hold.map(Hold::rank), self.stamp)
    }

    /// The higher rank wins. Whichever that is, an erasure stands, and so do shipments and returns.
    fn merge(&mut self, mut other: Self) {
        if self.rank() < other.rank() {
            std::mem::swap(self, &mut other);
        }
        if !other.can_be_forgotten() {
            *self = self.clone().with_details(|it| it.catch_up(other.details()));
        }
        if other.user.is_empty() {
            *self = self.clone().erased();
        }
    }

    /// An unfinished external request from before the last forced failover may have run in the
    /// old home. That is derived rather than stored, so that the truth can still replace it.
    pub(crate) fn shown(&self, homes: &Homes) -> Status {
        let is_orphan = self.executor == Executor::External && self.home < homes.last_forced;
        if is_orphan && self.status.is_pending() { Status::InDoubt } else { self.status }
    }

    pub(crate) fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub(crate) fn with_details(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(self.details.get_or_insert_default());
        self.details.take_if(|details| **details == NO_DETAILS);
        self
    }

    /// The order that has it for now. It neither expires nor moves until that lets go.
    pub(crate) fn pin(&self) -> Option<&Pin> {
        self.details().order.as_ref().filter(|_| self.is_held())
    }

    /// How long a held request lasts, at least.
    pub(crate) fn held_until(&self) -> Timestamp {
        self.pin().map_or(self.due, |pin| pin.until.max(self.due))
    }

    /// When its wait, its lease or its hold ends. A wait counts from when its item opens.
    pub(crate) fn due_under(&self, settings: &ItemSettings) -> Timestamp {
        let is_queued = self.status == Status::IsQueuing;
        if is_queued { self.due + (settings.starts_at - self.created_at) } else { self.due }
    }

    /// Its place in its item's queue: the lowest goes first.
    pub(crate) fn turn(&self) -> u64 {
        self.details().lot.filter(|_| self.details().is_shuffled).unwrap_or(self.born.0)
    }

    /// The home whose replacement by force would take it out of the queue, if any would.
    pub(crate) fn queued_under(&self) -> Option<Home> {
        (self.executor == Executor::External).then_some(self.home)
    }

    /// Its user is erased, and yet it is queued, or held outside any order. The home ends that at once.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.user.is_empty()
            && (self.status == Status::IsQueuing || (self.is_held() && self.pin().is_none()))
    }

    /// When the home next looks at it.
    pub(crate) fn deadline(&self) -> Timestamp {
        if self.is_abandoned() { Timestamp::default() } else { self.due }
    }

    /// Without anything that says who made it.
    pub(crate) fn erased(self) -> Self {
        Self { user: User::nobody(), meta: None, ..self }.with_details(|it| it.source = None)
    }

    pub(crate) fn is_held(&self) -> bool {
        self.hold == Some(Hold::Held)
    }

    /// Whether something is still to happen to it.
    pub(crate) fn is_open(&self) -> bool {
        self.is_held() || !self.status.is_finished()
    }

    /// A sale is kept for good.
    pub(crate) fn can_be_forgotten(&self) -> bool {
        !matches!(self.hold, Some(Hold::Sold | Hold::Returned))
    }

    /// The units that count against its item's stock and its user's limit.
    pub(crate) fn taken(&self) -> u64 {
        let has_stock = matches!(self.hold, Some(Hold::Held | Hold::Sold));
        if has_stock { self.quantity.saturating_sub(self.details().returned) } else { 0 }
    }

    /// Those of them that are out of the building.
    pub(crate) fn out(&self) -> u64 {
        let Details { shipped, returned_shipped, .. } = self.details();
        // One home may have shipped the units that the other took back.
        shipped.saturating_sub(*returned_shipped).min(self.taken())
    }

    /// Adds this request to its item's totals, or with -1 takes it out.
    pub(crate) fn count_in(&self, totals: &mut Totals, sign: i64) {
        let total = if self.is_held() { &mut totals.held } else { &mut totals.sold };
        *total = total.saturating_add_signed(sign * self.taken() as i64);
        totals.shipped = totals.shipped.saturating_add_signed(sign * self.out() as i64);
        if self.status == Status::IsQueuing {
            let home = self.queued_under();
            let index = totals
                .queued
                .binary_search_by_key(&home, |(home, _)| *home)
                .unwrap_or_else(|index| {
                    totals.queued.insert(index, (home, 0));
                    index
                });
            totals.queued[index].1 = totals.queued[index].1.saturating_add_signed(sign);
            totals.queued.retain(|(_, count)| *count > 0);
        }
    }
}

/// All that is stored under one id, by birth. There are two only when both homes of a forced
/// failover took the same key. Keeping both, and showing the one that got further, is what lets
/// each be forgotten by its own age, in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct RequestVersions(pub Vec<Request>);

impl RequestVersions {
    pub fn key(id: Uid) -> Blob {
        Table::Request.key().uid(id).done()
    }

    pub fn load(tables: &dyn Tables, id: Uid) -> Result<Self, Damage> {
        tables.load_or_default(&Self::key(id))
    }

    pub fn merge(&mut self, request: Request) {
        match self.0.binary_search_by_key(&request.born, |held| held.born) {
            Ok(index) => self.0[index].merge(request),
            Err(index) => self.0.insert(index, request),
        }
    }

    pub fn current(&self) -> Option<&Request> {
        self.0.iter().max_by_key(|request| request.rank())
    }
}

pub(crate) fn load_request(tables: &dyn Tables, id: Uid) -> Result<Option<Request>, Damage> {
    Ok(RequestVersions::load(tables, id)?.0.into_iter().max_by_key(Request::rank))
}

pub(crate) fn find_request(tables: &dyn Tables, id: Uid) -> Result<Request, Error> {
    Ok(load_request(tables, id)?.ok_or_else(|| {
        Refusal::missing(Code::RequestNotFound, format!("there is no request {id}"))
    })?)
}
