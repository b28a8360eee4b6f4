//! The two reads of `kidoku backup --follow`.

use kidoku_model::codec::Stored;
use kidoku_model::follow::{Reading, Source};
use kidoku_model::protocol::Admin;
use kidoku_model::{ByOrigin, Refusal, Slot, Stamp, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::admin;
use crate::api::action::Action;
use crate::api::input::Call;
use crate::http::{Body, HttpReply};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogOptions {
    /// Any slot of the shard to read.
    #[schemars(range(max = 4_095))]
    slot: u16,
    /// The last stamp read of each datacenter, with a comma between. Without it, from now.
    after: Option<String>,
    /// For status: the follower can restore all that was written until then.
    saved: Option<Timestamp>,
}

pub fn log(call: Call<'_, LogOptions>) -> Result<Action, Refusal> {
    let position = |text: &str| {
        let (first, second) = text.split_once(',')?;
        Some(ByOrigin([Stamp(first.parse().ok()?), Stamp(second.parse().ok()?)]))
    };
    let invalid = || Refusal::invalid("`after` must be two whole numbers with a comma between");
    let after = call.query.after.as_deref().map(|text| position(text).ok_or_else(invalid));
    read(
        &call,
        call.query.slot,
        Admin::Follow { after: after.transpose()?, saved: call.query.saved },
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BaseOptions {
    /// Any slot of the shard to read.
    #[schemars(range(max = 4_095))]
    slot: u16,
    /// From the last reply. Without it, the shard's rows are read from their start.
    session: Option<u64>,
}

pub fn base(call: Call<'_, BaseOptions>) -> Result<Action, Refusal> {
    read(&call, call.query.slot, Admin::Export { session: call.query.session })
}

fn read<Q>(call: &Call<'_, Q>, slot: u16, admin: Admin) -> Result<Action, Refusal> {
    let slot = Slot::numbered(slot)
        .ok_or_else(|| Refusal::invalid(format!("`slot` must be below {}", Slot::COUNT)))?;
    let services = call.services.clone();
    Action::run(async move {
        let (slots, content) = admin::follow::read(&services.cluster, slot, admin).await?;
        let datacenters = services.cluster.datacenters.names.clone();
        let source = Source { cluster: services.cluster_id.clone(), datacenters };
        let reading = Reading { source, slots, content }.encode();
        Ok(HttpReply::new("application/octet-stream", Body::Whole(reading.into())))
    })
}
