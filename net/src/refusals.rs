//! The peers whose hello did not match ours, for the log and for status.
//!
//! A refused connection stays open and carries nothing. The refusal lasts just as long as it does,
//! so nobody redials a peer that would say the same again, and a restart is noticed at once.

use std::collections::BTreeMap;

use kidoku_model::protocol::RefusedPeer;
use parking_lot::Mutex;
use quinn::{Connection, VarInt};
use tokio::time::{Instant, timeout};

use crate::warnings::LOG_EVERY;

/// By the peer's name.
#[derive(Default)]
pub(crate) struct Refusals(Mutex<BTreeMap<String, Entry>>);

struct Entry {
    refused: RefusedPeer,
    /// Either end may have dialled, or both.
    connections: Vec<Connection>,
    next_log: Instant,
}

impl Entry {
    fn stands(&self) -> bool {
        self.connections.iter().any(is_open)
    }
}

pub(crate) fn is_open(connection: &Connection) -> bool {
    connection.close_reason().is_none()
}

impl Refusals {
    pub fn add(&self, refused: RefusedPeer, connection: Connection) {
        let (mut entries, now) = (self.0.lock(), Instant::now());
        entries.retain(|_, entry| entry.stands() || now < entry.next_log);
        let earlier = entries.remove(&refused.peer);
        let (mut connections, next_log) =
            earlier.map_or((Vec::new(), now), |entry| (entry.connections, entry.next_log));
        connections.retain(is_open);
        connections.push(connection);
        entries.insert(refused.peer.clone(), Entry { refused, connections, next_log });
    }

    /// Logs the peer's refusal now and then, until the connection closes.
    pub async fn keep_logging(&self, peer: &str, connection: &Connection) {
        loop {
            if let Some(entry) = self.0.lock().get_mut(peer)
                && entry.next_log <= Instant::now()
            {
                entry.next_log = Instant::now() + LOG_EVERY;
                tracing::warn!("refusing a peer: {}", entry.refused.detail);
            }
            if timeout(LOG_EVERY, connection.closed()).await.is_ok() {
                return;
            }
        }
    }

    /// The peer has sent a hello that matches, so the process that was refused is gone.
    pub fn lift(&self, peer: &str) {
        for connection in self.0.lock().get(peer).iter().flat_map(|entry| &entry.connections) {
            connection.close(VarInt::from_u32(0), b"superseded");
        }
    }

    pub fn standing(&self) -> Vec<RefusedPeer> {
        let entries = self.0.lock();
        entries.values().filter(|entry| entry.stands()).map(|entry| entry.refused.clone()).collect()
    }
}
