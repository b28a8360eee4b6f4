//! Answers the other replicas: Raft's calls, probes and snapshots.

use std::sync::Arc;

use kidoku_net::Stream;
use openraft::raft::{AppendEntriesRequest, AppendError, StreamAppendError};
use openraft::type_config::alias::SnapshotOf;
use serde::Serialize;

use super::handle::Group;
use super::lease::Lease;
use crate::raft::network::{Message, Probe};
use crate::raft::snapshot::{Failed, Header};
use crate::raft::wire::encode;
use crate::raft_types::Types;
use crate::store::ShardFolder;

pub fn reply<T: Serialize>(result: Result<T, impl ToString>) -> Vec<u8> {
    encode(&result.map_err(|error| error.to_string()))
}

pub fn refuse(why: &str) -> Vec<u8> {
    reply(Err::<(), _>(why))
}

/// `lease` is this replica's, if it is serving as leader.
pub async fn answer(group: &Group, lease: Option<&Lease>, message: Message) -> Vec<u8> {
    match message {
        Message::Probe => reply(Ok::<_, String>(answer_probe(group, lease).await)),
        Message::Health => reply(Ok::<_, String>(group.host.fitness.health())),
        Message::Append(to, request, is_warm) if to == group.id => {
            if replaces_applied_entry(group, &request) {
                group.host.halt.because(format_args!(
                    "this node holds acknowledged writes of shard {} that the other replicas have \
                     lost, as when one of them is put back to an old copy. Nothing was deleted. Move \
                     its data folder away and start it again, and it is rebuilt without those writes",
                    group.born
                ));
                return refuse("this replica holds writes that its group has lost");
            }
            let response = group.raft.append_entries(request).await;
            if matches!(response, Ok(Ok(_) | Err(AppendError::Conflict { .. }))) {
                group.heard_from_leader(is_warm);
            }
            // This form has no hint of where the logs part, so the leader searches for that.
            reply(response.map(|result| result.map_err(StreamAppendError::from)))
        }
        Message::Vote(to, request) if to == group.id && group.may_vote() => {
            reply(group.raft.vote(request).await)
        }
        Message::PreVote(to, request) if to == group.id && group.may_vote() => {
            reply(group.raft.pre_vote(request).await)
        }
        Message::Transfer(to, request) if to == group.id => {
            reply(group.raft.handle_transfer_leader(request).await)
        }
        _ => refuse("that replica is not here, or has only just started"),
    }
}

/// Raft takes for granted that a leader has every committed entry. One that was elected by an old
/// copy of a replica may not, and following it would leave this replica's tables unlike the others'.
fn replaces_applied_entry(group: &Group, request: &AppendEntriesRequest<Types>) -> bool {
    let Some(applied) = group.metrics(|metrics| metrics.last_applied) else { return false };
    let mut ids = request.entries.iter().map(|entry| entry.log_id).chain(request.prev_log_id);
    // Log ids compare by their leader first, so only within one log is that the order of indexes.
    let is_of_another_log = ids.any(|id| id.cmp(&applied) != id.index.cmp(&applied.index));
    // A deposed leader's entries prove nothing.
    is_of_another_log && group.log.vote() <= Some(request.vote)
}

async fn answer_probe(group: &Group, lease: Option<&Lease>) -> Probe {
    let is_leader = match lease {
        Some(lease) => lease.check_lease().await.is_ok(),
        None => false,
    };
    let members = group.metrics(|metrics| {
        let configs = [&metrics.membership_config, &metrics.committed_membership_config];
        configs.iter().flat_map(|config| config.nodes().map(|(id, _)| *id)).collect()
    });
    Probe { members: is_leader.then_some(members), ..group.describe() }
}

/// Replaces this replica's tables with the rows that follow `header` on the stream.
pub async fn install_snapshot(
    group: &Group,
    folder: Arc<ShardFolder>,
    header: Header,
    stream: Stream,
) -> Result<(), Failed> {
    if header.is_resumed {
        group.snapshots.resume(header.transfer, stream).await;
        return Ok(());
    }
    tracing::info!(shard = %header.shard, "receiving a snapshot");
    let on_chunk = || group.heard_from_leader(false);
    let (rows, mut stream) =
        group.snapshots.receive(&header, stream, folder, &group.host.halt, on_chunk).await?;
    let snapshot = SnapshotOf::<Types, _> { meta: header.meta, snapshot: rows };
    let response = group.raft.install_full_snapshot(header.vote, snapshot).await?;
    Ok(stream.sender.send(encode(&response)).await?)
}
