//! One copy of a shard, and the calls that it takes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use kidoku_model::protocol::{Answer, Call, Failure, Freshness, Response};
use kidoku_model::{Position, ShardId, Span};
use openraft::async_runtime::WatchReceiver;
use openraft::type_config::alias::WatchReceiverOf;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

use super::admin::sessions::Sessions;
use super::{ShardFolder, Term};
use crate::host::Host;
use crate::raft::log::{Index, Log};
use crate::raft::machine::{Applier, Machine};
use crate::raft::network::{Network, Probe};
use crate::raft::{self, Metrics, Raft, ReplicaId, Types};
use crate::server::folder::At;
use crate::store::{Store, Tree};
use crate::{OpenError, VERSION};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Via {
    /// A proxy in this process.
    Direct,
    Network,
    /// The other datacenter, whose calls go no further.
    Link,
}

#[derive(Clone, Copy)]
pub struct Caller {
    pub via: Via,
    /// A little before the caller gives up, so that they hear what was being waited for.
    pub deadline: Instant,
}

impl Caller {
    pub fn new(via: Via, patience: Span) -> Self {
        let patience = Duration::from(patience.min(Span::MAX));
        let margin = (patience / 10).min(Duration::from_millis(100));
        Self { via, deadline: Instant::now() + (patience - margin) }
    }

    /// This caller, waiting no longer than `time` from now.
    pub fn within(self, time: Duration) -> Self {
        Self { deadline: self.deadline.min(Instant::now() + time), ..self }
    }

    pub fn patience(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

pub struct Replica {
    pub shard: ShardId,
    pub id: ReplicaId,
    pub host: Arc<Host>,
    pub raft: Raft,
    pub log: Log,
    pub applier: Arc<Applier>,
    pub started: Instant,
    pub(crate) term: watch::Sender<Option<Arc<Term>>>,
    pub(crate) sessions: Sessions,
    pub(crate) metrics: WatchReceiverOf<Types, Metrics>,
    pub(crate) warm: Arc<AtomicBool>,
    heard: Mutex<Option<Instant>>,
}

impl Replica {
    pub async fn start(
        host: Arc<Host>,
        shard: ShardId,
        (folder, tree): (ShardFolder, Tree),
        index: Index,
    ) -> Result<Arc<Self>, OpenError> {
        let (id, path) = (folder.replica, folder.path().to_owned());
        if !index.is_whole() {
            return Err("the WAL lacks the start of this shard's log; a segment was removed")
                .at(&path);
        }
        let log = Log::new(id, host.wal.clone(), index, host.halt.clone());
        let machine = Machine::new(
            Store::open(tree).at(&path)?,
            folder,
            host.halt.clone(),
            host.room.clone(),
        );
        let (applier, warm) = (machine.0.clone(), Arc::<AtomicBool>::default());
        let network = Network { host: host.clone(), shard, log: log.clone(), warm: warm.clone() };
        let raft = Raft::new(id, raft::config(), network, log.clone(), machine).await.at(&path)?;
        Ok(Arc::new(Self {
            metrics: raft.metrics(),
            started: Instant::now(),
            term: watch::Sender::default(),
            sessions: Sessions::default(),
            heard: Mutex::default(),
            shard,
            id,
            host,
            raft,
            log,
            applier,
            warm,
        }))
    }

    pub(crate) fn metrics<T>(&self, read: impl FnOnce(&Metrics) -> T) -> T {
        read(&self.metrics.borrow_watched())
    }

    /// Whether this replica has been part of a running group since it started. If not, the whole
    /// datacenter may have been put back to an old copy, and only the peer can tell.
    pub fn is_warm(&self) -> bool {
        self.warm.load(Relaxed)
    }

    pub fn heard_from_leader(&self, leader_is_warm: bool) {
        *self.heard.lock() = Some(Instant::now());
        self.warm.fetch_or(leader_is_warm, Relaxed);
    }

    pub(crate) fn has_heard_within(&self, time: Duration) -> bool {
        self.heard.lock().is_some_and(|heard| heard.elapsed() < time)
    }

    pub fn leads(&self) -> bool {
        self.term.borrow().is_some()
    }

    pub fn link_needs_log(&self) -> bool {
        let term = self.term.borrow().clone();
        term.is_some_and(|term| term.link.as_ref().is_some_and(|link| link.needs_log()))
    }

    pub fn queued(&self) -> usize {
        self.term.borrow().as_ref().map_or(0, |term| term.proposals.queued())
    }

    fn leader(&self) -> Option<String> {
        self.metrics(|metrics| {
            let seat = metrics.membership_config.membership().get_node(&metrics.current_leader?)?;
            Some(seat.node.clone())
        })
    }

    pub(crate) fn elsewhere(&self) -> Failure {
        Failure::Elsewhere(self.leader())
    }

    pub(crate) fn term(&self) -> Result<Arc<Term>, Failure> {
        let term = self.term.borrow().clone();
        term.ok_or_else(|| self.elsewhere())
    }

    pub async fn probe(&self) -> Probe {
        let is_confirmed = match self.term() {
            Ok(term) => self.confirm(&term.mandate).await.is_ok(),
            Err(_) => false,
        };
        let members = self.metrics(|metrics| {
            let configs = [&metrics.membership_config, &metrics.committed_membership_config];
            configs.iter().flat_map(|config| config.nodes().map(|(id, _)| *id)).collect()
        });
        let members = is_confirmed.then_some(members);
        Probe { id: self.id, is_blank: self.log.is_blank(), version: VERSION.to_owned(), members }
    }

    pub async fn receive_link(&self, incoming: kidoku_replication::Incoming) {
        match self.term() {
            Ok(term) => term.receive_link(incoming).await,
            Err(_) => incoming.redirect(self.leader()).await,
        }
    }

    pub async fn call(&self, call: Call, caller: Caller) -> Response {
        if caller.via == Via::Link && self.term()?.link.as_ref().is_none_or(|link| link.is_cut()) {
            return Err(Failure::Elsewhere(None));
        }
        match call {
            Call::Write { commands, after, remote } => {
                self.write(commands, after, remote, caller).await
            }
            Call::Read { query, after, freshness } => {
                self.read(query, after, freshness, caller).await
            }
            // Boxed, so that the futures of reads and writes stay small.
            Call::Feed { after } => Box::pin(self.feed(after, caller)).await,
            Call::Events { after } => Box::pin(self.events(after, caller)).await,
            Call::Admin(admin) => Box::pin(self.administer(admin, caller)).await,
            Call::ReadPeer(query) => {
                let read =
                    Call::Read { query, after: Position::default(), freshness: Freshness::Fresh };
                Box::pin(self.term()?.ask_peer(read, caller)).await
            }
            Call::Position => {
                self.confirm(&self.term()?.mandate).await?;
                Ok(Answer::Position(self.applier.progress.borrow().position()))
            }
        }
    }
}
