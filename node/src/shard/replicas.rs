//! A node's replicas, by shard. It has one of every shard; those of groups that it is not in stay
//! blank and idle, ready to be added as learners.

use std::convert::Infallible;
use std::sync::Arc;

use arc_swap::ArcSwap;
use kidoku_model::ShardId;
use kidoku_net::Stream;

use super::group::inbound;
use super::replica::Replica;
use crate::files::OpenError;
use crate::raft::log::WalIndex;
use crate::raft::network::Message;
use crate::raft::snapshot::{Failed, Header};
use crate::raft::wire::decode;
use crate::store::ShardFolder;

pub struct Replicas(Vec<ArcSwap<Replica>>);

impl Replicas {
    pub fn new(in_shard_order: Vec<Arc<Replica>>) -> Self {
        Self(in_shard_order.into_iter().map(ArcSwap::new).collect())
    }

    pub fn get(&self, shard: ShardId) -> Option<Arc<Replica>> {
        self.0.get(shard.index()).map(ArcSwap::load_full)
    }

    pub fn all(&self) -> impl Iterator<Item = Arc<Replica>> {
        self.0.iter().map(ArcSwap::load_full)
    }

    /// Runs a shard's replica, and puts a blank one in its place whenever it is moved away.
    pub async fn run(&self, shard: ShardId) -> Result<Infallible, OpenError> {
        let place = &self.0[shard.index()];
        loop {
            let replica = place.load_full();
            replica.run_until_removed().await;
            tracing::info!(%shard, "this replica has been moved to another node; deleting it");
            replica.stop().await;
            let (host, path) = (replica.data.host.clone(), replica.data.applier.folder.path());
            let blank = ShardFolder::create(path.to_owned(), host.block_cache.clone())?;
            replica.data.store().tree().set_delete_on_drop(true);
            place.store(Replica::start(host, shard, blank, WalIndex::default()).await?);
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
        let replica = replica.ok_or("no such replica")?;
        let folder = replica.data.applier.folder.clone();
        inbound::install_snapshot(&replica.group, folder, header, stream).await
    }
}
