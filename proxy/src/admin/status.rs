//! The operator's routes.

use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::protocol::{self, Admin, Answer, LinkHealth, ReplicaState, ShardStatus};
use kidoku_model::{Command, Origin, Query, Refusal, ShardId, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::Proxy;
use crate::api::input::{Call, Nothing, Paging};
use crate::cluster::unexpected;
use crate::http::Served;
use crate::http::seal::Scope;
use crate::write::Action;

/// Status and readiness are asked for most when something is wrong, so they do not wait long.
const PROBE_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub datacenter: String,
    pub datacenters: Vec<String>,
    /// Null while the shards disagree, as after a failover that was interrupted.
    pub cart_home: Option<String>,
    pub link: LinkStatus,
    pub queued: Queued,
    pub shards: Vec<Shard>,
    /// All of this datacenter's, with or without replicas.
    pub nodes: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LinkStatus {
    pub state: LinkHealth,
    /// The age of the oldest write that the other datacenter has not confirmed.
    pub lag_seconds: Span,
    /// How many such writes there are, in the shards that have a leader.
    pub pending: u64,
}

/// Cart requests waiting to start, by lane.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Queued {
    pub normal: u64,
    pub hot: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub shard: u16,
    /// Null if it has none that answers.
    pub leader: Option<String>,
    /// Not while it waits to meet the other datacenter, or to be reseeded by it.
    pub serving: bool,
    pub cart_home: Option<String>,
    pub replicas: Vec<Replica>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Replica {
    pub node: String,
    pub state: ReplicaState,
    /// Log entries behind the leader.
    pub lag: u64,
    pub version: Option<String>,
}

impl Proxy {
    pub(crate) async fn status(&self, of: Origin, deadline: Instant) -> Result<Status, Refusal> {
        let is_ours = of == self.settings.origin;
        let call = protocol::Call::Admin(if is_ours { Admin::Status } else { Admin::PeerStatus });
        let deadline =
            if is_ours { deadline.min(Instant::now() + PROBE_PATIENCE) } else { deadline };
        let answers = join_all(
            self.cluster.ids().map(|shard| self.cluster.call(shard, &call, true, deadline)),
        )
        .await;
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
            if self.settings.datacenters.len() == 1 { LinkHealth::None } else { LinkHealth::Down };
        let link = LinkStatus {
            state: found
                .iter()
                .map(|shard| shard.as_ref().map_or(silent, |shard| shard.link))
                .max()
                .unwrap_or(silent),
            lag_seconds: found.iter().flatten().map(|shard| shard.lag).max().unwrap_or_default(),
            pending: found.iter().flatten().map(|shard| shard.pending).sum(),
        };
        let [normal, hot] =
            [0, 1].map(|lane| found.iter().flatten().map(|shard| shard.queued[lane]).sum());
        let shards: Vec<_> = self
            .cluster
            .ids()
            .zip(found)
            .map(|(id, found)| self.describe(id, found, is_ours))
            .collect();
        let mut homes = shards.iter().filter_map(|shard| shard.cart_home.clone());
        Ok(Status {
            datacenter: self.datacenter(of).to_owned(),
            datacenters: self.settings.datacenters.clone(),
            cart_home: homes.next().filter(|first| homes.all(|home| home == *first)),
            nodes: self.cluster.nodes.names(of),
            link,
            queued: Queued { normal, hot },
            shards,
        })
    }

    fn describe(&self, id: ShardId, found: Option<ShardStatus>, is_ours: bool) -> Shard {
        let Some(found) = found else {
            let last_known = self.cluster.shard(id).route.borrow().replica_names();
            let down = |node| Replica { node, state: ReplicaState::Down, lag: 0, version: None };
            let replicas = last_known.into_iter().filter(|_| is_ours).map(down).collect();
            return Shard { shard: id.0, leader: None, serving: false, cart_home: None, replicas };
        };
        let replicas = found.replicas.into_iter().map(|replica| {
            let protocol::ReplicaStatus { node, state, lag, version } = replica;
            Replica { node, state, lag, version }
        });
        let cart_home = Some(self.datacenter(found.home.datacenter).to_owned());
        Shard {
            shard: id.0,
            leader: Some(found.leader),
            serving: found.serving,
            cart_home,
            replicas: replicas.collect(),
        }
    }

    async fn serve_status(&self, of: Origin) -> Result<Served, Refusal> {
        Ok(Served::ok(&self.status(of, Instant::now() + self.settings.deadline).await?))
    }

    pub(crate) fn expect_peer(&self) -> Result<Origin, Refusal> {
        match self.settings.datacenters.len() {
            1 => Err(Refusal::invalid("this cluster has one datacenter, and so no link")),
            _ => Ok(self.settings.origin.other()),
        }
    }
}

pub fn status(call: Call<'_>) -> Result<Action, Refusal> {
    let proxy = call.proxy.clone();
    Action::run(async move { proxy.serve_status(proxy.settings.origin).await })
}

pub fn peer(call: Call<'_>) -> Result<Action, Refusal> {
    let (proxy, peer) = (call.proxy.clone(), call.proxy.expect_peer()?);
    Action::run(async move { proxy.serve_status(peer).await })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"state": "cut", "for_seconds": 1}))]
pub struct PutLink {
    state: WantedLink,
    /// A cut heals by itself after this long. By default it lasts, also through restarts.
    for_seconds: Option<Span>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum WantedLink {
    Cut,
    Up,
}

pub fn link(call: Call<'_, Nothing, PutLink>) -> Result<Action, Refusal> {
    call.proxy.expect_peer()?;
    let lasts = match call.body {
        PutLink { state: WantedLink::Cut, for_seconds } => for_seconds,
        PutLink { for_seconds: None, .. } => Some(Span::ZERO),
        PutLink { .. } => return Err(Refusal::invalid("`for_seconds` goes only with `cut`")),
    };
    let (proxy, terms) = call.owned();
    Action::run(async move {
        proxy.cluster.administer(Admin::Cut(lasts), terms.deadline).await?;
        proxy.serve_status(proxy.settings.origin).await
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"to": "osaka"}))]
pub struct Failover {
    to: String,
    /// Take over without the other datacenter. It has to be sent to the one that takes over.
    force: Option<bool>,
}

pub fn failover(call: Call<'_, Nothing, Failover>) -> Result<Action, Refusal> {
    let ((proxy, terms), force) = (call.owned(), call.body.force.unwrap_or(false));
    let names = &proxy.settings.datacenters;
    let to = names.iter().position(|name| *name == call.body.to).map(|index| Origin::BOTH[index]);
    let to =
        to.ok_or_else(|| Refusal::invalid(format!("`to` must be one of {}", names.join(", "))))?;
    if force && to != proxy.settings.origin {
        return Err(Refusal::invalid(format!(
            "with `force`, send this to a proxy in {}",
            call.body.to
        )));
    }
    Action::run(async move {
        proxy.cluster.administer(Admin::Failover { to, force }, terms.deadline).await?;
        proxy.cluster.distrust_cache(terms.deadline).await;
        proxy.serve_status(proxy.settings.origin).await
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"shard": 0, "from": "tokyo-node0", "to": "tokyo-node3"}))]
pub struct Move {
    shard: u16,
    from: String,
    to: String,
}

pub fn move_replica(call: Call<'_, Nothing, Move>) -> Result<Action, Refusal> {
    let ((proxy, terms), Move { shard, from, to }) = (call.owned(), call.body);
    if shard >= proxy.settings.shards {
        return Err(Refusal::invalid(format!("`shard` must be below {}", proxy.settings.shards)));
    }
    if !proxy.cluster.nodes.names(proxy.settings.origin).contains(&to) {
        return Err(Refusal::invalid(
            "`to` is not a node of this datacenter in this proxy's cluster file",
        ));
    }
    let call = protocol::Call::Admin(Admin::Move { from, to });
    Action::run(async move {
        proxy
            .cluster
            .call(ShardId(shard), &call, true, terms.deadline)
            .await
            .map(|_| Served::empty())
    })
}

pub fn conflicts(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.cursor(Scope("conflicts", ""), &call.query.cursor)?;
    Ok(Action::Read(Query::Conflicts { after, limit: call.query.limit.0 }))
}

pub fn dismiss(call: Call<'_>) -> Result<Action, Refusal> {
    let unknown =
        |_| Refusal::new(kidoku_model::Code::NotFound, "there is no conflict with that id");
    Ok(Action::Write(Command::Dismiss(call.part("id").map_err(unknown)?)))
}

#[derive(Serialize, JsonSchema)]
pub struct Digest {
    /// Equal in both datacenters once each has confirmed all of the other's writes.
    digest: String,
}

pub fn digest(call: Call<'_>) -> Result<Action, Refusal> {
    let (proxy, terms) = call.owned();
    Action::run(async move {
        let mut sum = 0_u128;
        for answer in
            proxy.cluster.administer(Admin::Digest, proxy.job_deadline(&terms).await?).await?
        {
            let Answer::Digest(digests) = answer else { return Err(unexpected()) };
            sum = sum.wrapping_add(digests.total());
        }
        Ok(Served::ok(&Digest { digest: format!("{sum:032x}") }))
    })
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    pub passed: bool,
    /// Copies of shards that were recounted and compared.
    pub copies: u64,
    pub counters: u64,
    /// Slots, of 4,096, that were written while the copies were being pinned, and not compared.
    pub skipped_slots: u64,
    pub findings: Vec<String>,
}

pub fn verify(call: Call<'_>) -> Result<Action, Refusal> {
    let (proxy, terms) = call.owned();
    Action::run(async move {
        let (deadline, mut all) = (proxy.job_deadline(&terms).await?, Verification::default());
        // One shard at a time, to leave the nodes room for traffic.
        for shard in proxy.cluster.ids() {
            let answer = proxy
                .cluster
                .call(shard, &protocol::Call::Admin(Admin::Verify), true, deadline)
                .await?;
            let Answer::Verified(verified) = answer else { return Err(unexpected()) };
            all.copies += verified.copies;
            all.counters += verified.counters;
            all.skipped_slots += verified.skipped_slots;
            all.findings.extend(verified.findings);
        }
        Ok(Served::ok(&Verification { passed: all.findings.is_empty(), ..all }))
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Health {
    ok: bool,
}

pub fn alive(_: Call<'_>) -> Result<Action, Refusal> {
    Action::run(async { Ok(Served::ok(&Health { ok: true })) })
}

pub fn ready(call: Call<'_>) -> Result<Action, Refusal> {
    let (proxy, deadline) =
        (call.proxy.clone(), call.terms.deadline.min(Instant::now() + PROBE_PATIENCE));
    Action::run(async move {
        proxy.check_ready(deadline).await.map(|()| Served::ok(&Health { ok: true }))
    })
}
