//! The state of this datacenter and of the other.

use kidoku_model::{Origin, Refusal};

use crate::admin::Status;
use crate::api::action::Action;
use crate::api::input::Call;
use crate::cluster::Cluster;
use crate::http::HttpReply;

pub fn local(call: Call<'_>) -> Result<Action, Refusal> {
    let cluster = call.services.cluster.clone();
    Action::run(async move { local_status(&cluster).await })
}

pub fn peer(call: Call<'_>) -> Result<Action, Refusal> {
    let cluster = call.services.cluster.clone();
    let peer = cluster.datacenters.peer()?;
    Action::run(async move { status_of_datacenter(&cluster, peer).await })
}

pub(super) async fn local_status(cluster: &Cluster) -> Result<HttpReply, Refusal> {
    status_of_datacenter(cluster, cluster.datacenters.local).await
}

async fn status_of_datacenter(cluster: &Cluster, of: Origin) -> Result<HttpReply, Refusal> {
    Ok(HttpReply::ok(&Status::gather(cluster, of, cluster.deadline()).await?))
}
