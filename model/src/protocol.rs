//! What a proxy says to a node. The same calls go by a direct call in one process, or over QUIC.

use std::future::Future;
use std::pin::Pin;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::codec::{Archive, Decode, Encode};
use crate::engine::AnyEvent;
use crate::engine::{Backlog, Command, Query, Records, Reply};
use crate::error::Refusal;
use crate::export::Digests;
use crate::follow::{Gap, Run};
use crate::placement::{Holders, ReplicaCount, Step};
use crate::shard::{Home, Recount};
use crate::sites::RestoreStep;
use crate::value::{Origin, Position, ShardId, Span, Timestamp, Topic, Weight};

/// A node, as a proxy sees it.
pub trait Node: Send + Sync {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>>;
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Request {
    pub shard: ShardId,
    /// How long the caller will wait.
    pub patience: Span,
    pub call: Call,
}

pub type Response = Result<Answer, Failure>;

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Failure {
    /// Nothing was done, so the call may go elsewhere: to the named leader, if this node knows it.
    Elsewhere(Option<String>),
    /// Nothing was done, since the shard has been split.
    Split,
    /// The call may or may not have taken effect.
    Lost(String),
    Refused(Refusal),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Call {
    /// Runs the commands in order, once the shard has reached `after`.
    Write {
        commands: Vec<Command>,
        after: Position,
        durability: Durability,
    },
    Read {
        query: Query,
        after: Position,
        freshness: Freshness,
    },
    /// Reads of many shards, for whichever node holds them. The request's own shard is ignored.
    ReadEach(Vec<ShardRead>),
    /// What changed past a log index. Waits for news, or for the time of a heartbeat.
    Feed {
        after: Option<u64>,
    },
    /// Whether a `Fresh` read would find a topic as it was at a log index. When in doubt, no.
    IsUnchanged {
        topic: Topic,
        since: u64,
    },
    /// The events of chats or of carts past a position, or from now. Waits like `Feed`.
    Events {
        carts: bool,
        after: Option<Position>,
    },
    /// The leader's position, for the other datacenter's barrier.
    Position,
    /// A fresh read in the other datacenter, for drills.
    ReadPeer(Query),
    Admin(Admin),
}

/// Whether a write's answer waits for the other datacenter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Durability {
    /// One about carts does, while that is in sync.
    #[default]
    Usual,
    /// It does not, unless it is about carts and there is a witness.
    Local,
    /// It does, and fails if the link is down.
    Remote,
}

/// A [`Call::Read`], and the shard that it is for.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct ShardRead {
    pub shard: ShardId,
    pub query: Query,
    pub after: Position,
    pub freshness: Freshness,
}

/// What one [`ShardRead`] found.
pub type ShardAnswer = (Result<Reply, Refusal>, Moment);

/// Which replicas may answer a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Freshness {
    /// Any that has applied this log index.
    Index(u64),
    /// The leader, under its lease.
    Fresh,
    /// The leader, once it holds all that the other datacenter has acknowledged.
    Global,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Admin {
    /// Of the shard, from its leader.
    Status,
    /// The same, from the other datacenter.
    PeerStatus,
    /// The part of the status that is about the cart home.
    Carts,
    /// Of the node, whatever the shard.
    Node,
    /// For a while, for good, or (with zero) no longer.
    Cut(Option<Span>),
    /// For a drill: `home` talks to neither the other datacenter nor the witness for a while.
    Silence {
        home: Origin,
        lasts: Span,
    },
    Failover {
        to: Origin,
        force: bool,
    },
    /// Of the node, whatever the shard: its replicas, and their groups.
    Holdings,
    /// Sets how many voters the shard should have, unless it knows of a later choice.
    Replicas(ReplicaCount),
    /// Begins a change to the shard's group, which goes on in the background.
    Place(Step),
    /// For the shard of the first slot: how many shards there should be.
    WantShards(u16),
    /// Splits the shard, and has the other datacenter do so at the same moment if it can.
    Split,
    /// For any node, whatever the shard: begins the moves that share out the halves of splits evenly.
    Spread,
    /// Has every replica write its memtable out, so that a split then has little to write.
    Flush,
    Digest,
    Verify,
    /// Keeps a view of any replica's tables, once it has reached `index` and `after`.
    Pin {
        index: u64,
        after: Position,
    },
    Inspect {
        session: u64,
    },
    /// The next chunk of an export; without a session, the start of one.
    Export {
        session: Option<u64>,
    },
    /// The log past a position, or from now, for a backup's follower that has `saved` so far.
    Follow {
        after: Option<Position>,
        saved: Option<Timestamp>,
    },
    /// `backup` is the last checksum of the file.
    Restore {
        backup: u64,
        step: RestoreStep,
    },
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Answer {
    Done,
    /// May hold fewer outcomes than there were commands; the rest were not run.
    Written(Vec<Outcome>, Moment),
    /// The moment's position is what the reply [draws on](Query::answer).
    Read(Result<Reply, Refusal>, Moment),
    /// In the order of the reads. `None` where this node cannot answer, or has no room left to.
    Each(Vec<Option<ShardAnswer>>),
    Feed(Feed),
    IsUnchanged(bool),
    /// With the position that they lead up to.
    Events(Vec<AnyEvent>, Position),
    Position(Position),
    Pinned {
        session: u64,
        moment: Moment,
    },
    Inspected(Digests, Recount),
    Status(ShardStatus),
    Carts(CartHealth),
    Node(NodeStatus),
    Holdings(Holdings),
    Digest(Digests),
    Verified(Verified),
    /// No facts means the end.
    Export {
        session: u64,
        facts: Option<Records>,
    },
    Followed(Result<Run, Gap>),
    /// A shard that `had_finished` this restore did nothing.
    Restored {
        had_finished: bool,
    },
}

/// The state of a shard that an answer reflects.
#[derive(Clone, Copy, Debug, Default, Archive, Encode, Decode)]
pub struct Moment {
    pub index: u64,
    pub position: Position,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Outcome {
    pub result: Result<Reply, Refusal>,
    /// The log index at which the reply is exactly what a read would say. `None` if a later
    /// command of the same batch changed the same thing, so the reply must not be cached.
    pub exact_at: Option<u64>,
    /// What the reply draws on, where that is less than the shard's position.
    pub shown: Option<Position>,
}

impl Weight for Outcome {
    fn weight(&self) -> usize {
        match &self.result {
            Ok(Reply::Message(message) | Reply::Sent(message)) => message.weight(),
            Ok(Reply::Chat(chat)) => chat.weight(),
            Ok(Reply::Member(member)) => member.weight(),
            Ok(Reply::Order(Some(found))) => found.weight(),
            Ok(Reply::Item(item)) => item.weight(),
            Ok(reply) => reply.requests().weight(),
            Err(refusal) => refusal.weight(),
        }
    }
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Feed {
    pub moment: Moment,
    /// Each topic with the log index that changed it; `None` if anything may have changed.
    pub changed: Option<Vec<(Topic, u64)>>,
    /// What every datacenter is known to hold.
    pub everywhere: Position,
    /// The nodes that hold a voting replica.
    pub replicas: Vec<String>,
    pub decides_carts: bool,
    /// See [`Admin::WantShards`]. Zero if nobody has said.
    pub shards_wanted: u16,
}

// From best to worst.
/// The link to the other datacenter: `none` if there is only one, and `cut` if that was asked for
/// here.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum LinkHealth {
    None,
    Up,
    Down,
    Cut,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct ShardStatus {
    pub leader: String,
    /// Not while the shard waits to meet its peer, to be reseeded, or for the rest of a restore.
    pub serving: bool,
    pub home: Home,
    pub link: LinkHealth,
    /// The facts of this origin that the peer has not confirmed, and the age of the oldest.
    pub pending: u64,
    pub lag: Span,
    pub backlog: Backlog,
    pub replicas: Vec<ReplicaStatus>,
    /// The operator's choice, if there has been one, and how many voters that makes it want.
    pub replica_count: Option<ReplicaCount>,
    pub wanted_voters: u32,
    /// Why it decides no carts, if it is the home by its own log and yet does not.
    pub carts_waiting: Option<String>,
    pub carts: CartHealth,
    /// By the leader's node.
    pub refused: Vec<RefusedPeer>,
    /// As the leader's node sees them.
    pub clocks: ClockStatus,
    pub follower: Option<FollowerSeen>,
}

/// What a shard's leader last heard from `kidoku backup --follow`.
#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct FollowerSeen {
    /// The time since then.
    pub silent: Span,
    /// The time since the moment that it had saved up to.
    pub behind: Option<Span>,
}

#[derive(Clone, Copy, Debug, Default, Archive, Encode, Decode)]
pub struct CartHealth {
    /// Whether this datacenter decides the shard's carts.
    pub deciding: bool,
    /// Whether it does, or can reach a home that does.
    pub is_served: bool,
    pub in_sync: bool,
    /// `None` without a witness.
    pub witness_up: Option<bool>,
    /// Whether it is the home by its own log, and yet may not decide.
    pub is_unsure: bool,
}

/// What is wrong with the clocks of the cluster, in either datacenter.
#[derive(Clone, Debug, Default, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema)]
pub struct ClockStatus {
    /// Those that are off by more than `clock.max_skew`.
    pub skewed: Vec<SkewedClock>,
    /// Why no time is trusted, which stops deleting by age. Otherwise null.
    pub unsettled: Option<String>,
}

/// A process whose clock disagrees with the others.
#[derive(Clone, Debug, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema)]
pub struct SkewedClock {
    /// Its name.
    pub process: String,
    /// Negative if it is behind.
    pub ahead_seconds: i64,
    /// A sentence that says the same.
    pub detail: String,
}

impl ClockStatus {
    /// What several nodes report, with each clock named once.
    pub fn merge<'a>(reports: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut skewed: Vec<_> = reports.clone().flat_map(|report| report.skewed.clone()).collect();
        skewed.sort_by(|a, b| a.process.cmp(&b.process));
        skewed.dedup_by(|a, b| a.process == b.process);
        Self { skewed, unsettled: reports.into_iter().find_map(|report| report.unsettled.clone()) }
    }

    /// A sentence for each thing that is wrong.
    pub fn details(&self) -> impl Iterator<Item = &String> {
        self.skewed.iter().map(|clock| &clock.detail).chain(&self.unsettled)
    }
}

/// A running process that this one cannot work with. Each refuses the other.
#[derive(Clone, Debug, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema)]
pub struct RefusedPeer {
    /// Its name, or its address if the cluster's file does not list it.
    pub peer: String,
    /// What kind of difference it is.
    pub reason: MismatchKind,
    /// A sentence that names the peer, and what each side has.
    pub detail: String,
}

/// What two processes disagree on. Later releases may add to these.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum MismatchKind {
    Protocol,
    /// The cluster's id, its datacenters or its number of shards.
    Shape,
    /// One of them is not in the other's file, or not as the process that it runs as.
    Identity,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct ReplicaStatus {
    pub node: String,
    pub state: ReplicaState,
    /// Log entries behind the leader.
    pub lag: u64,
    pub version: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ReplicaState {
    Voter,
    CatchingUp,
    Down,
}

#[derive(Clone, Debug, Default, Archive, Encode, Decode)]
pub struct NodeStatus {
    pub syncs: u64,
    pub sync_time: Span,
    pub wal_bytes: u64,
    pub table_bytes: u64,
    pub memtable_bytes: u64,
    /// Calls waiting for a proposer.
    pub queued: u64,
    pub reads: u64,
    pub refused: Vec<RefusedPeer>,
    pub clocks: ClockStatus,
    /// The setting `wal.keep`.
    pub wal_keep_bytes: u64,
    pub shards_led: u64,
    pub is_disk_hung: bool,
    /// Compared with the other nodes of its datacenter.
    pub is_disk_slow: bool,
    /// The proxies of its datacenter, and the nodes of the other, that it has no connection to.
    /// `None` if it is its datacenter's only node, as nothing depends on that and it does not look.
    pub unreached: Option<[u64; 2]>,
    /// Why it does not carry its share of the shards, if it does not.
    pub unready: Option<String>,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Holdings {
    /// Not while it is stopping, or its disk hangs.
    pub takes_replicas: bool,
    pub shards: Vec<Holding>,
}

/// What one replica knows of its group. It names a leader only if it leads.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Holding {
    pub shard: ShardId,
    /// The term and index of the log entry that last changed the group.
    pub as_of: [u64; 2],
    pub holders: Holders,
}

#[derive(Clone, Debug, Default, Archive, Encode, Decode)]
pub struct Verified {
    /// Copies of the shard that were recounted and compared, in both datacenters.
    pub copies: u64,
    pub counters: u64,
    /// Slots that were being written throughout, and so could not be compared.
    pub skipped_slots: u64,
    pub findings: Vec<String>,
}
