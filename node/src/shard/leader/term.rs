//! The parts that serve one term, put together.

use std::time::Duration;

use kidoku_model::ShardId;
use tokio_util::sync::CancellationToken;

use super::admission::Admission;
use super::forget;
use super::peer::PeerLink;
use super::poll::Polls;
use super::proposer::Proposals;
use super::read::Reader;
use super::split::Splitting;
use super::sync::Standby;
use super::write::Writer;
use crate::fitness::Unfit;
use crate::raft_types::ReplicaId;
use crate::shard::data::ShardData;
use crate::shard::group::{Lease, Membership};

/// How long a handover waits for the writes under way.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

/// Why a leader ends its term of its own accord.
pub(super) enum Ending {
    HandOver(ReplicaId),
    Split,
}

/// A replica that leads. Only `Leadership` makes one, and it hands it out only during the term.
pub struct Leader {
    /// A split ends the term, so this holds throughout.
    pub shard: ShardId,
    pub lease: Lease,
    pub membership: Membership,
    pub proposals: Proposals,
    pub peer: PeerLink,
    pub admission: Admission,
    pub standby: Standby,
    pub reader: Reader,
    pub writer: Writer,
    pub polls: Polls,
    pub splitting: Splitting,
    ended: CancellationToken,
}

impl Leader {
    pub(super) fn new(data: &ShardData, lease: Lease, proposals: Proposals) -> Self {
        let (group, ended) = (lease.group(), CancellationToken::new());
        let peer = PeerLink::new(data, group, &proposals, ended.clone());
        let progress = data.applier.progress.subscribe();
        let admission = Admission::new(progress, peer.clone(), group.is_warm(), ended.clone());
        let standby = Standby::new(
            group.shard(),
            data.clone(),
            peer.clone(),
            proposals.clone(),
            ended.clone(),
        );
        Self {
            shard: group.shard(),
            splitting: Splitting::default(),
            reader: Reader {
                data: data.clone(),
                lease: lease.clone(),
                admission: admission.clone(),
                peer: peer.clone(),
                standby: standby.clone(),
            },
            writer: Writer::new(
                data.clone(),
                admission.clone(),
                proposals.clone(),
                peer.clone(),
                standby.clone(),
            ),
            polls: Polls {
                data: data.clone(),
                lease: lease.clone(),
                admission: admission.clone(),
                standby: standby.clone(),
            },
            membership: Membership::new(lease.clone()),
            lease,
            proposals,
            peer,
            admission,
            standby,
            ended,
        }
    }

    /// Runs the term's loops until it should end, and returns once the writes under way have.
    pub(super) async fn run(&self, data: &ShardData) -> Option<Ending> {
        let retire = async {
            let successor = self.membership.run_until_handover().await;
            // The writes that have piled up behind a slow disk would each wait for it in turn.
            if data.host.fitness.own().has(Unfit::SlowDisk) {
                self.proposals.turn_callers_away();
            }
            self.writer.drain(DRAIN_TIMEOUT).await;
            successor
        };
        let forget = forget::run(data, &self.peer, &self.proposals);
        tokio::select! {
            successor = retire => Some(Ending::HandOver(successor)),
            () = self.splitting.until_ready(data, &self.lease, (&self.writer, &self.peer)) => {
                Some(Ending::Split)
            }
            _ = async { tokio::join!(self.peer.run(), self.standby.run(), forget) } => None,
        }
    }

    /// Releases every call that is waiting.
    pub(super) fn end(&self) {
        self.proposals.turn_callers_away();
        self.ended.cancel();
    }
}
