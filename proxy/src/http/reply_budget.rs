//! The memory that all large replies together may hold, from when they are made until they are sent.
//!
//! Small replies are not counted, so they are served whatever the large ones do. When the budget is
//! used up, replies that their clients have stopped reading are dropped to make room.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::{Buf, Bytes};
use kidoku_model::Refusal;
use parking_lot::Mutex;
use tokio::time::Instant;

/// Room for any one message or cart request, but for very long lists of mentions.
pub const SMALL_REPLY_BYTES: usize = 256 << 10;
const BUDGET_BYTES: usize = 256 << 20;
/// hyper copies what it is handed into a buffer that it keeps, so it is handed little at a time.
const PIECE_BYTES: usize = 64 << 10;
/// A client that has taken no piece for this long has stopped reading.
const STALLED_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct ReplyBudget {
    used: Arc<AtomicUsize>,
    unsent: Mutex<HashMap<u64, Unsent>>,
    next_id: AtomicU64,
}

/// Bytes that count against the budget until this is dropped.
pub struct Charge {
    used: Arc<AtomicUsize>,
    bytes: usize,
}

struct Unsent {
    rest: Bytes,
    moved_at: Instant,
    _charge: Charge,
}

/// A large reply, piece by piece. It ends in an error if it was dropped to make room.
pub struct Pieces {
    budget: Arc<ReplyBudget>,
    /// `None` after the last piece.
    id: Option<u64>,
}

impl ReplyBudget {
    /// Whether more may be taken on. What was already done is charged without asking.
    pub fn admit(&self) -> Result<(), Refusal> {
        let has_room = || self.used.load(Relaxed) < BUDGET_BYTES;
        if !has_room() {
            self.unsent.lock().retain(|_, reply| reply.moved_at.elapsed() < STALLED_AFTER);
        }
        has_room()
            .then_some(())
            .ok_or_else(|| Refusal::unavailable("this proxy has too many large replies under way"))
    }

    pub fn charge(&self, bytes: usize) -> Charge {
        self.used.fetch_add(bytes, Relaxed);
        Charge { used: self.used.clone(), bytes }
    }

    pub fn send(self: &Arc<Self>, body: Bytes) -> Pieces {
        let (id, _charge) = (self.next_id.fetch_add(1, Relaxed), self.charge(body.len()));
        self.unsent.lock().insert(id, Unsent { rest: body, moved_at: Instant::now(), _charge });
        Pieces { budget: self.clone(), id: Some(id) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.used.fetch_sub(self.bytes, Relaxed);
    }
}

impl Iterator for Pieces {
    type Item = io::Result<Bytes>;

    fn next(&mut self) -> Option<Self::Item> {
        let id = self.id.take()?;
        let Some(mut reply) = self.budget.unsent.lock().remove(&id) else {
            return Some(Err(io::Error::other("the client stopped reading a large reply")));
        };
        // A copy, since a slice would keep the whole reply in memory.
        let piece = Bytes::copy_from_slice(&reply.rest[..reply.rest.len().min(PIECE_BYTES)]);
        reply.rest.advance(piece.len());
        if !reply.rest.is_empty() {
            self.budget.unsent.lock().insert(id, Unsent { moved_at: Instant::now(), ..reply });
            self.id = Some(id);
        }
        Some(Ok(piece))
    }
}

impl Drop for Pieces {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.budget.unsent.lock().remove(&id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_full_budget_refuses_until_a_client_has_stopped_reading() {
        let (budget, body) = (Arc::<ReplyBudget>::default(), Bytes::from(vec![7; 1 << 20]));
        let mut stalled: Vec<_> = (1..256).map(|_| budget.send(body.clone())).collect();
        assert!(budget.admit().is_ok());
        let mut read = budget.send(body.clone());
        assert!(budget.admit().is_err());

        tokio::time::advance(STALLED_AFTER).await;
        let first = read.next();
        assert!(budget.admit().is_ok());
        assert!(stalled[0].next().unwrap().is_err());
        let pieces: io::Result<Vec<_>> = first.into_iter().chain(read).collect();
        assert_eq!(pieces.unwrap().concat(), body);
        assert_eq!(budget.used.load(Relaxed), 0);
    }
}
