//! A node's life: opening its data, taking calls, and stopping.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_model::protocol::{self, Admin, Answer, Call, Failure, Request, Response};
use kidoku_model::{Refusal, ShardId};
use kidoku_net::{CallReply, Callers, Clock, Endpoint, Purpose, Role, Stream, serve_calls};
use kidoku_replication::{Incoming, Peer};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::folder::Folder;
use super::halves::Halves;
use super::rebuild::Neighbours;
use super::status::status;
use super::storage::Storage;
use crate::census::Census;
use crate::files::{At, OpenError};
use crate::fitness::{Fitness, Unfit};
use crate::halt::Halt;
use crate::host::Host;
use crate::queries::Queries;
use crate::raft::bulk::Bulk;
use crate::raft_types::new_replica_id;
use crate::settings::Settings;
use crate::shard::{Caller, Replica, Replicas, Via, read_each};
use crate::store::TableReads;
use crate::upkeep::flush::Flusher;
use crate::upkeep::trim::Trimmer;
use crate::upkeep::{compact, health, heartbeat, placement, rewrite};

const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(5);
/// After handing over, how long calls on their way here are still answered with a redirect.
const LINGER: Duration = Duration::from_millis(500);
const SMALL_ANSWER_BYTES: usize = 256 << 10;

pub struct Node {
    host: Arc<Host>,
    replicas: Arc<Replicas>,
    neighbours: Neighbours,
    tasks: Mutex<JoinSet<()>>,
    folder: Arc<Mutex<Folder>>,
}

impl Node {
    pub async fn start(
        settings: Settings,
        mut folder: Folder,
        endpoint: Endpoint,
    ) -> Result<Arc<Self>, OpenError> {
        let callers = |purpose| Callers::new(endpoint.clone(), purpose);
        let mut names = endpoint.directory().names(Role::Node, settings.policy.origin as usize);
        names.retain(|name| *name != settings.name);
        let neighbours = Neighbours { names, callers: Arc::new(callers(Purpose::RaftCalls)) };
        let block_cache =
            Arc::new(lsm_tree::Cache::with_capacity_bytes(settings.block_cache_bytes));
        let halt = Halt::default();
        let storage = Storage { settings: &settings, cache: &block_cache, halt: &halt };
        let (wal, shards) = storage.open(&mut folder, &neighbours).await?;

        let clock = Clock::new(&settings.name, settings.max_skew);
        let peer = settings.policy.paired.then(|| Peer {
            endpoint: endpoint.clone(),
            callers: Arc::new(callers(Purpose::PeerCalls)),
            clock: clock.clone(),
            origin: settings.policy.origin,
        });
        let (forks, forks_to_do) = mpsc::channel(1);
        let host = Arc::new(Host {
            forks,
            raft_callers: neighbours.callers.clone(),
            raft_bulk: Arc::new(Bulk::new(endpoint.clone())),
            node_callers: callers(Purpose::NodeCalls),
            witness_callers: callers(Purpose::WitnessCalls),
            wal: Arc::new(wal),
            memtable_budget: Arc::default(),
            table_reads: TableReads::start().at(&settings.folder)?,
            fitness: Fitness::default(),
            census: Census::default(),
            reads: 0.into(),
            queries: Queries::default(),
            unsent_bytes: Arc::new(Semaphore::new(Host::UNSENT_BYTES)),
            readers: Arc::new(Semaphore::new(Host::READERS)),
            settings,
            endpoint,
            clock,
            peer,
            block_cache,
            halt,
        });
        let (replicas, mut started) = (Arc::new(Replicas::new(folder.shards())), Vec::new());
        for (shard, stored) in folder.shards().into_iter().zip(shards) {
            let parent = replicas.parent_of(shard);
            let replica = match stored {
                Ok(stored) => {
                    Ok(Replica::start(host.clone(), shard, stored, parent.as_deref()).await?)
                }
                Err(damage) => Err(damage),
            };
            replica.iter().cloned().for_each(|replica| replicas.insert(replica));
            started.push((shard, replica));
        }
        let (tasks, folder) = (Mutex::default(), Arc::new(Mutex::new(folder)));
        let node = Arc::new(Self { host, replicas, neighbours, tasks, folder });
        node.spawn_tasks(started);
        let halves = Halves {
            host: node.host.clone(),
            replicas: node.replicas.clone(),
            folder: node.folder.clone(),
            tasks: JoinSet::new(),
        };
        let halt = node.host.halt.clone();
        node.tasks.lock().spawn(async move {
            let Err(error) = halves.run(forks_to_do).await;
            halt.because(error);
        });
        Ok(node)
    }

    fn spawn_tasks(self: &Arc<Self>, shards: Vec<(ShardId, Result<Arc<Replica>, OpenError>)>) {
        let mut tasks = self.tasks.lock();
        tasks.spawn(self.host.clock.clone().run(self.host.endpoint.clone()));
        tasks.spawn(run_upkeep(self.host.clone(), self.replicas.clone()));
        tasks.spawn(health::run(self.host.clone(), self.replicas.clone()));
        tasks.spawn(heartbeat::run(self.replicas.clone()));
        tasks.spawn(placement::run(self.host.clone(), self.replicas.clone()));
        for (shard, started) in shards {
            let node = self.clone();
            tasks.spawn(async move {
                let Err(error) = node.run_shard(shard, started).await;
                node.host.halt.because(error);
            });
        }
        let node = self.clone();
        tasks.spawn(
            self.host
                .endpoint
                .clone()
                .serve(move |purpose, stream| node.clone().accept(purpose, stream)),
        );
    }

    /// Runs the shard's replica; or, if that was damaged and others can rebuild it, a blank one.
    async fn run_shard(
        &self,
        shard: ShardId,
        started: Result<Arc<Replica>, OpenError>,
    ) -> Result<Infallible, OpenError> {
        let replica = match started {
            Ok(replica) => replica,
            Err(damage) => {
                self.neighbours.can_rebuild(&[shard], damage).await?;
                let Host { settings, block_cache: cache, halt, .. } = &*self.host;
                let blank = Storage { settings, cache, halt }.create(shard, new_replica_id())?;
                let replica = Replica::start(self.host.clone(), shard, blank, None).await?;
                self.replicas.insert(replica.clone());
                replica
            }
        };
        self.replicas.run(replica).await
    }

    async fn accept(self: Arc<Self>, purpose: Purpose, stream: Stream) {
        let calls = |via, request: bytes::Bytes| {
            let node = self.clone();
            async move { node.within_budget(node.answer_remote(via, &request).await) }
        };
        match purpose {
            Purpose::NodeCalls => serve_calls(stream, |request| calls(Via::Network, request)).await,
            Purpose::PeerCalls => serve_calls(stream, |request| calls(Via::Link, request)).await,
            Purpose::RaftCalls => {
                let answer = |request: bytes::Bytes| {
                    let replicas = self.replicas.clone();
                    async move { replicas.answer_raft(&request).await }
                };
                serve_calls(stream, answer).await;
            }
            Purpose::Snapshot => {
                if let Err(cause) = self.replicas.receive_snapshot(stream).await {
                    tracing::warn!("a snapshot did not arrive whole: {cause}");
                }
            }
            Purpose::Link => {
                if let Some(incoming) = Incoming::accept(stream).await
                    && let Some(replica) = self.replicas.get(incoming.shard)
                {
                    replica.receive_link(incoming).await;
                }
            }
            Purpose::Clock => self.host.clock.serve(stream).await,
            Purpose::ProxyCalls | Purpose::WitnessCalls | Purpose::Census => {}
        }
    }

    /// A large answer to a read is refused while too many others wait to be sent.
    fn within_budget(&self, response: Response) -> CallReply {
        let bytes = response.to_bytes();
        if bytes.len() <= SMALL_ANSWER_BYTES
            || !matches!(response, Ok(Answer::Read(..) | Answer::Each(_)))
        {
            return bytes.into();
        }
        let size = bytes.len().try_into().unwrap_or(u32::MAX);
        match self.host.unsent_bytes.clone().try_acquire_many_owned(size) {
            Ok(permit) => CallReply { bytes, permit: Some(permit) },
            Err(_) => {
                let refusal = Refusal::unavailable("the node has too many large replies under way");
                Response::Err(refusal.into()).to_bytes().into()
            }
        }
    }

    async fn answer_remote(&self, via: Via, request: &[u8]) -> Response {
        let request = Request::from_bytes(request)
            .map_err(|damage| Refusal::unavailable(damage.to_string()))?;
        let answered = timeout(request.patience.into(), self.answer(via, request)).await;
        answered
            .unwrap_or_else(|_| Err(Failure::Lost("the node did not finish in time".to_owned())))
    }

    async fn answer(&self, via: Via, Request { shard, patience, call }: Request) -> Response {
        let caller = Caller::new(via, patience);
        match call {
            Call::Admin(Admin::Node) => Ok(Answer::Node(status(&self.host, &self.replicas))),
            Call::Admin(Admin::Holdings) => {
                Ok(Answer::Holdings(placement::holdings(&self.host, &self.replicas)))
            }
            Call::Admin(Admin::Spread) => {
                Box::pin(placement::spread(&self.host, &self.replicas)).await;
                Ok(Answer::Done)
            }
            Call::ReadEach(reads) => Ok(read_each(&self.replicas, reads, caller).await),
            call => {
                let replica = self.replicas.get(shard).ok_or(Failure::Elsewhere(None))?;
                replica.call(shard, call, caller).await
            }
        }
    }

    /// Returns, with the cause, if the node can no longer trust its storage.
    pub async fn halted(&self) -> String {
        self.host.halt.cause().await
    }

    /// Hands over the shards that another replica can take.
    pub async fn drain(&self) {
        self.host.fitness.set(Unfit::Stopping, true);
        let began = Instant::now();
        let is_handing_over = |replica: Arc<Replica>| replica.can_hand_over();
        while self.replicas.all().any(is_handing_over) && began.elapsed() < HAND_OVER_TIMEOUT {
            sleep(Duration::from_millis(20)).await;
        }
        if self.host.has_neighbours() {
            sleep(LINGER).await;
        }
    }

    /// Nothing needs saving: all that was acknowledged is in the WAL.
    pub async fn stop(&self) {
        self.host.endpoint.close().await;
        let mut tasks = std::mem::take(&mut *self.tasks.lock());
        tasks.shutdown().await;
        for replica in self.replicas.all() {
            replica.stop().await;
        }
    }
}

async fn run_upkeep(host: Arc<Host>, replicas: Arc<Replicas>) {
    let (replicas, settings) = (&*replicas, &host.settings);
    let flusher =
        Flusher { replicas, budget: &host.memtable_budget, budget_bytes: settings.memtable_bytes };
    let trimmer = Trimmer {
        replicas,
        wal: &host.wal,
        keep_bytes: settings.wal_keep,
        events_keep: settings.events_keep,
    };
    let Err(damage) = tokio::try_join!(
        flusher.run(),
        compact::run(replicas),
        rewrite::run(replicas),
        trimmer.run()
    );
    host.halt.because(damage);
}

impl protocol::Node for Node {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
        Box::pin(self.answer(Via::Direct, request))
    }
}
