//! Keeps the datacenter's replicas where they should be, with no operator.
//!
//! Every second each node asks all the others what they hold (`survey.rs`), and notes for how long
//! any has been silent (`silence.rs`). The first node by name that answers then acts for all: it
//! carries the latest replica count to the shards that lack it, and hands the steps of
//! [`Layout::plan`] to their leaders.
//!
//! Nothing here is stored, so any node can go on where another stopped. Two that cannot reach each
//! other may both act; that costs evenness at most, since a leader checks each step.

mod silence;
mod survey;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use kidoku_model::ShardId;
use kidoku_model::placement::Layout;
use kidoku_model::protocol::{Admin, Call, Failure, Request};
use tokio::time::{sleep, timeout};

use crate::host::Host;
use crate::shard::{Caller, Replicas, Via};
use silence::Silence;
use survey::Survey;
pub use survey::holdings;

const ROUND: Duration = Duration::from_secs(1);
const STEP_TIMEOUT: Duration = Duration::from_secs(3);

/// Runs until dropped.
pub async fn run(host: Arc<Host>, replicas: Arc<Replicas>) {
    let (mut silence, mut has_checked_file) = (Silence::new(Instant::now()), false);
    loop {
        let survey = Survey::take(&host, &replicas).await;
        silence.note(survey.silent(), survey.is_alone(), Instant::now());
        let is_first = survey.first_node() == Some(&host.settings.name);
        let layout = survey.into_layout(|node| silence.of(node) >= host.settings.replace_after);
        host.census.note(&layout);
        // Until a leader speaks, all that is known may be what this node held before it stopped.
        if !has_checked_file && layout.shards.values().any(|holders| holders.leader.is_some()) {
            check_file(&host, &layout);
            has_checked_file = true;
        }
        if is_first {
            act(&host, &replicas, &layout, |_| false).await;
        }
        sleep(ROUND).await;
    }
}

fn check_file(host: &Host, layout: &Layout) {
    let listed = host.settings.replicas;
    if let Some(kept) = layout.replicas().filter(|kept| *kept != listed) {
        tracing::warn!(
            "`cluster.replicas` is {listed}, but this datacenter keeps {kept} of each shard. The \
             setting only says how a new cluster starts: run `kidoku replicas {listed}`, or set it to {kept}"
        );
    }
}

/// Halves begin on their parent's nodes. They are spread only when asked, lest that undo a drain.
pub async fn spread(host: &Host, replicas: &Replicas) {
    // A second call then sees the moves that the first began.
    let _turn = host.census.spreading.lock().await;
    let layout = Survey::take(host, replicas).await.into_layout(|_| false);
    act(host, replicas, &layout, |shard| shard.parent().is_some()).await;
}

async fn act(host: &Host, replicas: &Replicas, layout: &Layout, may_spread: fn(ShardId) -> bool) {
    let (count, steps) = (layout.count(), layout.plan(may_spread));
    let shards = layout.shards.iter().map(async |(&shard, holders)| {
        let Some(leader) = &holders.leader else { return };
        let news = count.filter(|_| holders.count < count).map(Admin::Replicas);
        let steps = steps.iter().filter(|(of, _)| *of == shard);
        let calls: Vec<_> =
            news.into_iter().chain(steps.map(|(_, step)| Admin::Place(step.clone()))).collect();
        for admin in calls {
            let told = timeout(STEP_TIMEOUT, tell(host, replicas, leader, shard, admin)).await;
            if let Ok(Err(failure)) = told {
                tracing::debug!(%shard, "a change of replicas has to wait: {failure:?}");
            }
        }
    });
    join_all(shards).await;
}

async fn tell(
    host: &Host,
    replicas: &Replicas,
    leader: &str,
    shard: ShardId,
    admin: Admin,
) -> Result<(), Failure> {
    let (call, patience) = (Call::Admin(admin), STEP_TIMEOUT.into());
    if leader == host.settings.name {
        let replica = replicas.get(shard).ok_or(Failure::Elsewhere(None))?;
        return replica.call(shard, call, Caller::new(Via::Direct, patience)).await.map(drop);
    }
    host.node_callers.to(leader).call_node(&Request { shard, patience, call }).await.map(drop)
}
