//! A node's replicas, by shard. It has one of every shard; those of groups that it is not in stay
//! blank and idle, ready to be added as learners.

use std::convert::Infallible;
use std::sync::Arc;

use arc_swap::ArcSwapOption;
use kidoku_model::ShardId;
use kidoku_net::Stream;

use super::group::inbound;
use super::replica::Replica;
use super::stored::Stored;
use crate::files::OpenError;
use crate::raft::network::Message;
use crate::raft::snapshot::{self, Failed, Header};
use crate::raft::wire::decode;

/// A shard's place is empty until its replica runs, which a damaged one never does.
pub struct Replicas(Vec<ArcSwapOption<Replica>>);

impl Replicas {
    pub fn new(shards: u16) -> Self {
        Self((0..shards).map(|_| ArcSwapOption::empty()).collect())
    }

    pub fn insert(&self, replica: Arc<Replica>) {
        self.0[replica.group.shard.index()].store(Some(replica));
    }

    pub fn get(&self, shard: ShardId) -> Option<Arc<Replica>> {
        self.0.get(shard.index())?.load_full()
    }

    pub fn all(&self) -> impl Iterator<Item = Arc<Replica>> {
        self.0.iter().filter_map(ArcSwapOption::load_full)
    }

    pub fn are_all_running(&self) -> bool {
        self.all().count() == self.0.len()
    }

    /// Runs a replica, and puts a blank one in its place whenever its group has no more use for it.
    pub async fn run(&self, mut replica: Arc<Replica>) -> Result<Infallible, OpenError> {
        loop {
            replica.run_until_removed().await;
            replica.stop().await;
            let (host, path) = (replica.data.host.clone(), replica.data.applier.folder.path());
            let blank = Stored::create(path.to_owned(), host.block_cache.clone())?;
            replica.data.store().tree().set_delete_on_drop(true);
            tracing::info!(shard = %replica.group.shard, "deleted a replica that has left its group");
            replica = Replica::start(host, replica.group.shard, blank).await?;
            self.insert(replica.clone());
        }
    }

    pub async fn answer_raft(&self, request: &[u8]) -> Vec<u8> {
        let Ok((shard, message)) = decode::<(u16, Message)>(request) else {
            return inbound::refuse("malformed");
        };
        match self.get(ShardId(shard)) {
            Some(replica) => replica.answer_raft(message).await,
            None => inbound::refuse("no such shard"),
        }
    }

    pub async fn receive_snapshot(&self, mut stream: Stream) -> Result<(), Failed> {
        let header: Header = decode(&stream.receiver.receive().await?)?;
        let replica =
            self.get(ShardId(header.shard)).filter(|replica| replica.group.id == header.to);
        let Some(replica) = replica else {
            snapshot::refuse(stream).await;
            return Ok(());
        };
        let folder = replica.data.applier.folder.clone();
        inbound::install_snapshot(&replica.group, folder, header, stream).await
    }
}
