//! The state of a datacenter, put together from what its shards' leaders report.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::protocol::{
    self, Admin, Answer, ClockStatus, LinkHealth, RefusedPeer, ReplicaState, ShardStatus,
};
use kidoku_model::{Origin, Refusal, ShardId, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};

use super::carts::{Carts, why_unserved};
use super::follow::BackupStatus;
use super::growth::shards_wanted;
use crate::cluster::{Cluster, NodeHandle, across_splits};

/// Status and readiness are asked for most when something is wrong, so they do not wait long.
pub const PROBE_TIMEOUT: Duration = Duration::from_secs(1);
/// No longer than a leader waits for its replicas, so that a dead node slows status no further.
const NODE_TIMEOUT: Duration = Duration::from_millis(400);

/// The state of one datacenter.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Status {
    /// The one that this describes.
    pub datacenter: String,
    /// The names of all in the cluster.
    pub datacenters: Vec<String>,
    /// Null while the shards disagree, as after a failover that was interrupted.
    pub cart_home: Option<String>,
    /// How safe cart writes are.
    #[serde(default)]
    pub carts: Carts,
    /// Why a cart write sent to this datacenter could not be decided. Otherwise null.
    pub carts_unserved: Option<String>,
    /// The link to the other datacenter.
    pub link: LinkStatus,
    /// How many cart requests wait in each lane.
    pub queued: Queued,
    /// Cart requests that wait for an admin to settle them, in the shards that have a leader.
    #[serde(default)]
    pub in_doubt: u64,
    /// Those that have not been dismissed, in the shards that have a leader.
    #[serde(default)]
    pub conflicts: u64,
    /// How many voters each shard should have. Null while no shard has a leader.
    pub replicas: Option<usize>,
    /// By number.
    pub shards: Vec<Shard>,
    /// More than there are, while `kidoku shards` has splits left to make.
    #[serde(default)]
    pub shards_wanted: usize,
    /// All of this datacenter's, with or without replicas.
    pub nodes: Vec<String>,
    /// Processes, in either datacenter, that this one's nodes or this proxy cannot work with.
    #[serde(default)]
    pub refused: Vec<RefusedPeer>,
    /// Why this datacenter, the cart home as far as it knows, decides no carts. Otherwise null.
    pub carts_waiting: Option<String>,
    /// Whether the processes agree on the time.
    #[serde(default)]
    pub clocks: ClockStatus,
    /// How far `kidoku backup --follow` has come.
    #[serde(default)]
    pub backup: BackupStatus,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LinkStatus {
    /// Whether writes can cross it.
    pub state: LinkHealth,
    /// The age of the oldest write that the other datacenter has not confirmed.
    pub lag_seconds: Span,
    /// How many such writes there are, in the shards that have a leader.
    pub pending: u64,
}

/// Cart requests waiting to start, by lane.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Queued {
    /// For items that are not popular.
    pub normal: u64,
    /// For popular items.
    pub hot: u64,
}

/// One shard, as this datacenter holds it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// Its number.
    pub shard: u16,
    /// The first and the last of the 4,096 that names hash to.
    #[serde(default)]
    pub slots: [u16; 2],
    /// Null if it has none that answers.
    pub leader: Option<String>,
    /// Not while it waits to meet the other datacenter, to be reseeded by it, or for a restore to finish.
    pub serving: bool,
    /// The datacenter that decides its carts; null if it does not answer.
    pub cart_home: Option<String>,
    /// Its copies in this datacenter.
    pub replicas: Vec<Replica>,
    /// How many fewer of them are in the state `voter` than should be.
    #[serde(default)]
    pub missing_voters: usize,
}

/// One node's copy of a shard.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Replica {
    /// The node's name.
    pub node: String,
    /// Whether it counts towards a majority.
    pub state: ReplicaState,
    /// Log entries behind the leader.
    pub lag: u64,
    /// The release of Kidoku that the node runs, if that is known.
    pub version: Option<String>,
}

impl Status {
    /// Asks every shard of the datacenter `of`. One that does not answer is shown as down.
    pub async fn gather(
        cluster: &Cluster,
        of: Origin,
        deadline: Instant,
    ) -> Result<Status, Refusal> {
        let is_ours = of == cluster.datacenters.local;
        let call = protocol::Call::Admin(if is_ours { Admin::Status } else { Admin::PeerStatus });
        let deadline =
            if is_ours { deadline.min(Instant::now() + PROBE_TIMEOUT) } else { deadline };
        let ask_all = async || {
            let mut ids = Vec::from_iter(cluster.ids());
            ids.sort_by_key(|id| id.number());
            let asks = ids.iter().map(|id| cluster.call(*id, &call, true, deadline));
            let answers = join_all(asks).await;
            let split = answers.iter().find_map(|it| it.as_ref().err().filter(|it| it.is_split));
            split.cloned().map_or(Ok((ids, answers)), Err)
        };
        let (asked, mut refused) = tokio::join!(across_splits(ask_all), async {
            if is_ours { refused_by_nodes(cluster).await } else { Vec::new() }
        },);
        let (ids, answers) = asked?;
        if let Some(Err(refusal)) =
            answers.first().filter(|_| !is_ours && answers.iter().all(Result::is_err))
        {
            return Err(refusal.clone());
        }
        let found = answers.into_iter().map(|answer| match answer {
            Ok(Answer::Status(status)) => Some(status),
            _ => None,
        });
        let found: Vec<Option<ShardStatus>> = found.collect();
        let silent =
            if cluster.datacenters.names.len() == 1 { LinkHealth::None } else { LinkHealth::Down };
        let link = LinkStatus {
            state: found
                .iter()
                .map(|shard| shard.as_ref().map_or(silent, |shard| shard.link))
                .max()
                .unwrap_or(silent),
            lag_seconds: found.iter().flatten().map(|shard| shard.lag).max().unwrap_or_default(),
            pending: found.iter().flatten().map(|shard| shard.pending).sum(),
        };
        let backlogs = || found.iter().flatten().map(|shard| shard.backlog);
        let [normal, hot] = [0, 1].map(|lane| backlogs().map(|it| it.queued[lane]).sum());
        let in_doubt = backlogs().map(|backlog| backlog.in_doubt).sum();
        let conflicts = backlogs().map(|backlog| backlog.conflicts).sum();
        let health: Vec<_> = found.iter().map(|shard| Some(shard.as_ref()?.carts)).collect();
        let carts_unserved = ids.iter().zip(&found).find_map(|(&id, shard)| match shard {
            Some(shard) if !shard.serving => Some(format!("shard {id} is not serving")),
            _ => why_unserved(id, shard.as_ref().map(|shard| shard.carts)),
        });
        let carts_waiting = found.iter().flatten().find_map(|shard| shard.carts_waiting.clone());
        let clocks = ClockStatus::merge(found.iter().flatten().map(|shard| &shard.clocks));
        let backup = BackupStatus::of(found.iter().flatten().filter_map(|shard| shard.follower));
        refused.extend(found.iter().flatten().flat_map(|shard| shard.refused.clone()));
        if is_ours {
            refused.extend(cluster.nodes.refused());
        }
        refused.sort_by(|a, b| a.peer.cmp(&b.peer));
        refused.dedup_by(|a, b| a.peer == b.peer);
        let latest = found.iter().flatten().max_by_key(|shard| shard.replica_count);
        let replicas = latest.map(|shard| shard.wanted_voters as usize);
        let shards: Vec<_> = ids
            .into_iter()
            .zip(found)
            .map(|(id, found)| Shard::describe(cluster, id, found, is_ours, replicas))
            .collect();
        let mut homes = shards.iter().filter_map(|shard| shard.cart_home.clone());
        Ok(Status {
            datacenter: cluster.datacenters.name(of).to_owned(),
            datacenters: cluster.datacenters.names.clone(),
            cart_home: homes.next().filter(|first| homes.all(|home| home == *first)),
            nodes: cluster.nodes.names(of),
            carts: Carts::of(&health, cluster.nodes.lists_witness()),
            carts_unserved,
            link,
            queued: Queued { normal, hot },
            in_doubt,
            conflicts,
            replicas,
            shards_wanted: shards.len().max(if is_ours {
                shards_wanted(cluster).into()
            } else {
                0
            }),
            shards,
            refused,
            carts_waiting,
            clocks,
            backup,
        })
    }
}

/// Asks each node itself, since refusals may have left it with no shard to lead.
async fn refused_by_nodes(cluster: &Cluster) -> Vec<RefusedPeer> {
    let ask = async |node: Arc<NodeHandle>| {
        let call = node.call(ShardId::WHOLE, protocol::Call::Admin(Admin::Node), NODE_TIMEOUT);
        match timeout(NODE_TIMEOUT, call).await {
            Ok(Ok(Answer::Node(status))) => status.refused,
            _ => Vec::new(),
        }
    };
    join_all(cluster.nodes.all().into_iter().map(ask)).await.concat()
}

impl Shard {
    fn describe(
        cluster: &Cluster,
        id: ShardId,
        found: Option<ShardStatus>,
        is_ours: bool,
        wanted_voters: Option<usize>,
    ) -> Shard {
        let slots = id.slots();
        let Some(found) = found else {
            let last_known = cluster.shard(id).placement.borrow().replica_names();
            let down = |node| Replica { node, state: ReplicaState::Down, lag: 0, version: None };
            let missing_voters = wanted_voters.unwrap_or(last_known.len());
            let replicas = last_known.into_iter().filter(|_| is_ours).map(down).collect();
            return Shard {
                shard: id.number(),
                slots,
                leader: None,
                serving: false,
                cart_home: None,
                replicas,
                missing_voters,
            };
        };
        let voters = found.replicas.iter().filter(|replica| replica.state == ReplicaState::Voter);
        let missing_voters = wanted_voters.unwrap_or_default().saturating_sub(voters.count());
        let replicas = found.replicas.into_iter().map(|replica| {
            let protocol::ReplicaStatus { node, state, lag, version } = replica;
            Replica { node, state, lag, version }
        });
        let cart_home = Some(cluster.datacenters.name(found.home.datacenter).to_owned());
        Shard {
            shard: id.number(),
            slots,
            leader: Some(found.leader),
            serving: found.serving,
            cart_home,
            replicas: replicas.collect(),
            missing_voters,
        }
    }
}
