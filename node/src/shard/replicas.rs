//! A node's replicas, by shard. It has one of every shard; those of groups that it is not in stay
//! blank and idle, ready to be added as learners.

use std::convert::Infallible;
use std::sync::Arc;

use arc_swap::ArcSwapOption;
use kidoku_model::ShardId;
use kidoku_net::Stream;
use parking_lot::RwLock;

use super::group::inbound;
use super::replica::Replica;
use super::stored::Stored;
use crate::files::OpenError;
use crate::raft::network::Message;
use crate::raft::snapshot::{self, Failed, Header};
use crate::raft::wire::decode;
use crate::raft_types::new_replica_id;

/// By number. A shard's place is empty until its replica runs, which a damaged one never does.
pub struct Replicas {
    places: Vec<ArcSwapOption<Replica>>,
    /// The shards that the node's folder has, each as it was born.
    expected: RwLock<Vec<ShardId>>,
}

impl Replicas {
    pub fn new(expected: Vec<ShardId>) -> Self {
        let places = (0..ShardId::MOST).map(|_| ArcSwapOption::empty()).collect();
        Self { places, expected: RwLock::new(expected) }
    }

    pub fn expected(&self) -> Vec<ShardId> {
        self.expected.read().clone()
    }

    pub fn expect(&self, born: ShardId) {
        self.expected.write().push(born);
    }

    pub fn insert(&self, replica: Arc<Replica>) {
        self.places[replica.group.born.index()].store(Some(replica));
    }

    /// The replica that has this shard's number. It may be of a wider or a narrower one.
    pub fn get(&self, shard: ShardId) -> Option<Arc<Replica>> {
        self.numbered(shard.number())
    }

    fn numbered(&self, number: u16) -> Option<Arc<Replica>> {
        self.places.get(usize::from(number))?.load_full()
    }

    /// The replica of the shard that this one split off from.
    pub fn parent_of(&self, born: ShardId) -> Option<Arc<Replica>> {
        self.get(born.parent()?)
    }

    pub fn all(&self) -> impl Iterator<Item = Arc<Replica>> {
        self.expected().into_iter().filter_map(|shard| self.get(shard))
    }

    pub fn are_all_running(&self) -> bool {
        self.expected().into_iter().all(|shard| self.get(shard).is_some())
    }

    /// What this node holds of the shard's slots. A half that has come off it counts even if it is
    /// blank: a node forks each half only once, so a shard that was founded whole again would lose it.
    fn overlapping(&self, shard: ShardId) -> Vec<ShardId> {
        let held = |born: ShardId| match born != shard && shard.contains(born) {
            true => Some(born),
            false => self.get(born).filter(|it| !it.data.log.is_blank()).map(|it| it.shard()),
        };
        self.expected().into_iter().filter_map(held).filter(|held| held.overlaps(shard)).collect()
    }

    /// Runs a replica, and puts a blank one in its place whenever its group has no more use for it.
    pub async fn run(&self, mut replica: Arc<Replica>) -> Result<Infallible, OpenError> {
        loop {
            let born = replica.group.born;
            replica.run_until_removed(&|| self.overlapping(born)).await;
            replica.stop().await;
            let (host, path) = (replica.data.host.clone(), replica.data.applier.folder.path());
            let blank =
                Stored::create(path.to_owned(), new_replica_id(), host.block_cache.clone())?;
            replica.data.store().tree().set_delete_on_drop(true);
            tracing::info!(shard = %born, "deleted a replica that has left its group");
            replica = Replica::start(host, born, blank, None).await?;
            self.insert(replica.clone());
        }
    }

    pub async fn answer_raft(&self, request: &[u8]) -> Vec<u8> {
        let Ok((shard, message)) = decode::<(u16, Message)>(request) else {
            return inbound::refuse("malformed");
        };
        if let Message::Overlapping(shard) = message {
            return inbound::reply(Ok::<_, String>(self.overlapping(shard)));
        }
        match self.numbered(shard) {
            Some(replica) => replica.answer_raft(message).await,
            None => inbound::refuse("no such shard"),
        }
    }

    pub async fn receive_snapshot(&self, mut stream: Stream) -> Result<(), Failed> {
        let header: Header = decode(&stream.receiver.receive().await?)?;
        let replica = self.numbered(header.shard).filter(|replica| replica.group.id == header.to);
        let Some(replica) = replica else {
            snapshot::refuse(stream).await;
            return Ok(());
        };
        let folder = replica.data.applier.folder.clone();
        inbound::install_snapshot(&replica.group, folder, header, stream).await
    }
}
