//! The sending end of a reseed, which outlives the session that began it.
//!
//! The sender keeps its view of the tables, and the receiver commits with each chunk how far it has
//! come. A later session goes on from there, with whichever replica then leads the other side. Since
//! the view is the same, the result is that of one unbroken reseed.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::codec::ToBytes;
use kidoku_model::export::Export;
use kidoku_model::sites::ReseedProgress;
use kidoku_model::{Damage, Restore, ShardState, Tables};
use kidoku_net::Sender;
use tokio::time::Instant;

use crate::shard::Shard;
use crate::wire::{Ended, FromSender};

/// Small, since all shards share the line, and a break loses the chunk that each has under way.
const CHUNK_BYTES: usize = 64 << 10;
/// How long a reseed waits for its peer. It keeps old table files and the log from being deleted.
const RESUME_WITHIN: Duration = Duration::from_secs(120);

pub(crate) struct Reseed<T> {
    pub id: u64,
    /// The shard's, in `tables`.
    pub state: ShardState,
    tables: Arc<T>,
    /// `None` while a session is sending it.
    expires: Option<Instant>,
}

impl<T: Tables + Send + Sync + 'static> Reseed<T> {
    /// `None` during a restore: the peer would take part of a backup for all of it, and serve that.
    pub fn new(tables: T) -> Result<Option<Self>, Damage> {
        if Restore::is_under_way(&tables)? {
            return Ok(None);
        }
        let state = ShardState::load(&tables)?;
        Ok(Some(Self { id: fastrand::u64(..), state, tables: Arc::new(tables), expires: None }))
    }

    /// No session is sending it. Returns when it is to be given up.
    pub fn pause(&mut self, now: Instant) -> Instant {
        *self.expires.get_or_insert(now + RESUME_WITHIN)
    }

    /// Sends the rest of `export`, and then the end of the reseed.
    pub async fn send(
        &mut self,
        shard: &impl Shard,
        sender: &mut Sender,
        mut export: Export,
    ) -> Result<(), Ended> {
        self.expires = None;
        loop {
            let tables = self.tables.clone();
            let read = shard.read(move || Ok((export.chunk(&*tables, CHUNK_BYTES)?, export)));
            let chunk;
            (chunk, export) = read.await?;
            let Some(facts) = chunk else { break };
            let progress = export
                .last_key()
                .map(|key| ReseedProgress { export: self.id, last_key: key.into() });
            sender.send(FromSender::Import(facts, progress).to_bytes()).await?;
        }
        Ok(sender.send(FromSender::Reseeded(self.state.held).to_bytes()).await?)
    }
}
