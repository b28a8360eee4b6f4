//! A process's clock: reading it, and comparing it with every other process's once a second.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use futures_util::future::join_all;
use kidoku_model::codec::{Archive, Decode, Encode, FromBytes, ToBytes};
use kidoku_model::protocol::ClockStatus;
use kidoku_model::{Span, Timestamp};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::keeper::{Keeper, Verdict};
use super::report::{ClockLog, describe};
use super::system;
use super::vote::{Finding, MaxSkew, Quorum, Standing, Vote};
use crate::calls::{Caller, Callers, serve_calls};
use crate::directory::{Directory, Process};
use crate::endpoint::Endpoint;
use crate::purpose::Purpose;
use crate::stream::Stream;

const ROUND: Duration = Duration::from_secs(1);
/// Also the longest that a process which has just started waits for an absent one.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);
/// The rounds in a row that a process may miss before its vote lapses.
const MOST_MISSED: u8 = 2;

/// A process's answer when it is asked the time.
#[derive(Archive, Encode, Decode)]
struct Reading {
    wall: Timestamp,
    standing: Standing,
}

struct Heard {
    vote: Vote,
    missed: u8,
}

pub struct Clock {
    name: String,
    max_skew: MaxSkew,
    wall: fn() -> i64,
    uptime_at_start: Duration,
    verdict: ArcSwap<Verdict>,
    compared: CancellationToken,
    keeper: Mutex<Keeper>,
    /// By the other process's name.
    heard: Mutex<BTreeMap<String, Heard>>,
}

impl Clock {
    pub fn new(name: &str, max_skew: Duration) -> Arc<Self> {
        Self::with_wall(name, max_skew, system::micros)
    }

    /// `wall` stands in for the machine's clock, in microseconds.
    pub fn with_wall(name: &str, max_skew: Duration, wall: fn() -> i64) -> Arc<Self> {
        let max_skew = MaxSkew(max_skew.into());
        let verdict = Verdict { epoch: Timestamp(wall()), finding: Finding::Unopposed };
        Arc::new(Self {
            name: name.to_owned(),
            max_skew,
            wall,
            uptime_at_start: system::uptime(),
            verdict: ArcSwap::from_pointee(verdict),
            compared: CancellationToken::new(),
            keeper: Mutex::new(Keeper::new(max_skew)),
            heard: Mutex::default(),
        })
    }

    /// The machine's time while that is close to the time to go by, and otherwise the latter. So a
    /// jump never shows here before it has been judged.
    pub fn now(&self) -> Timestamp {
        self.time_by(self.verdict.load().epoch)
    }

    /// The same, but only if it is sure enough to delete by.
    pub fn settled_now(&self) -> Option<Timestamp> {
        let verdict = self.verdict.load();
        (verdict.finding == Finding::Settled).then(|| self.time_by(verdict.epoch))
    }

    /// Whether this process goes by another time than its machine's.
    pub fn is_doubted(&self) -> bool {
        !self.max_skew.allows(self.own_epoch(), self.verdict.load().epoch)
    }

    /// Returns once the time is settled, or every other process has had its chance to answer.
    pub async fn compared(&self) {
        self.compared.cancelled().await;
    }

    pub fn status(&self, directory: &Directory) -> ClockStatus {
        let heard = self.heard.lock();
        let others = heard.iter().map(|(name, heard)| (name.as_str(), heard.vote.epoch));
        let clocks = others.chain([(self.name.as_str(), self.own_epoch())]);
        describe(&self.name, **self.verdict.load(), clocks, self.max_skew, directory)
    }

    /// Tells another process the time, for as long as it asks.
    pub async fn serve(&self, stream: Stream) {
        let answer = |_| {
            let wall = Timestamp((self.wall)());
            let standing = self.keeper.lock().standing(wall - self.stopwatch());
            std::future::ready(Reading { wall, standing }.to_bytes())
        };
        serve_calls(stream, answer).await;
    }

    /// Compares clocks, until dropped.
    pub async fn run(self: Arc<Self>, endpoint: Endpoint) {
        let (callers, mut log) = (Callers::new(endpoint.clone(), Purpose::Clock), ClockLog::new());
        loop {
            let pause = sleep(ROUND);
            self.compare(&callers, &endpoint.directory().nodes_and_proxies()).await;
            self.compared.cancel();
            log.note(&self.name, &self.status(endpoint.directory()));
            pause.await;
        }
    }

    /// Judges after each answer, so that an absent process holds up nothing that others can settle.
    async fn compare(&self, callers: &Callers, processes: &[Process]) {
        let home = processes.iter().find(|process| process.name == self.name);
        let is_local =
            |other: &Process| home.is_none_or(|home| home.datacenter == other.datacenter);
        let quorum = match processes.iter().all(is_local) {
            true => Quorum::MostOf(processes.len()),
            false => Quorum::BothDatacenters,
        };
        self.heard.lock().retain(|_, heard| {
            heard.missed += 1;
            heard.missed <= MOST_MISSED + 1
        });
        self.judge(quorum);
        let others = processes.iter().filter(|process| process.name != self.name);
        join_all(others.map(|other| async {
            if let Some((epoch, standing)) = self.ask(&callers.to(&other.name)).await {
                let vote = Vote { epoch, standing, is_local: is_local(other) };
                self.heard.lock().insert(other.name.clone(), Heard { vote, missed: 0 });
                self.judge(quorum);
            }
        }))
        .await;
    }

    /// The other clock was read at some moment during the call. The one that fits our time best is
    /// assumed, so that a slow answer never passes for a wrong clock.
    async fn ask(&self, other: &Caller) -> Option<(Timestamp, Standing)> {
        let asked = self.stopwatch();
        let answer = timeout(ANSWER_TIMEOUT, other.call(b"time")).await.ok()?.ok()?;
        let Reading { wall, standing } = Reading::from_bytes(&answer).ok()?;
        Some((self.verdict.load().epoch.max(wall - self.stopwatch()).min(wall - asked), standing))
    }

    fn judge(&self, quorum: Quorum) {
        let votes: Vec<_> = self.heard.lock().values().map(|heard| heard.vote).collect();
        let verdict = self.keeper.lock().judge(self.stopwatch(), self.own_epoch(), votes, quorum);
        self.verdict.store(Arc::new(verdict));
        if verdict.finding == Finding::Settled {
            self.compared.cancel();
        }
    }

    fn time_by(&self, epoch: Timestamp) -> Timestamp {
        let (wall, expected) = (Timestamp((self.wall)()), epoch + self.stopwatch());
        if self.max_skew.allows(wall, expected) { wall } else { expected }
    }

    fn own_epoch(&self) -> Timestamp {
        Timestamp((self.wall)()) - self.stopwatch()
    }

    fn stopwatch(&self) -> Span {
        system::uptime().saturating_sub(self.uptime_at_start).into()
    }
}
