//! Views that a caller keeps between calls, for a backup or a verification.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use kidoku_model::Refusal;
use kidoku_model::export::Export;
use parking_lot::Mutex;

use crate::store::View;

const MOST: usize = 64;
/// A view keeps old rows and files alive, so one that its caller has abandoned is dropped.
const IDLE_LIMIT: Duration = Duration::from_secs(120);
const EXPIRE_EVERY: Duration = Duration::from_secs(5);

pub struct Session {
    pub view: View,
    pub export: Export,
}

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<u64, (Instant, Session)>>);

impl Sessions {
    /// Returns a new id each time, so that a call which is repeated fails instead of skipping.
    pub fn keep(&self, session: Session) -> Result<u64, Refusal> {
        let (mut sessions, id) = (self.0.lock(), fastrand::u64(..));
        if sessions.len() >= MOST {
            return Err(Refusal::unavailable("too many backups and verifications are running"));
        }
        sessions.insert(id, (Instant::now(), session));
        Ok(id)
    }

    pub fn take(&self, id: u64) -> Result<Session, Refusal> {
        let gone = || Refusal::unavailable("the job stalled or its node changed; start it again");
        self.0.lock().remove(&id).map(|(_, session)| session).ok_or_else(gone)
    }

    /// Runs until dropped.
    pub async fn keep_expiring(&self) {
        loop {
            tokio::time::sleep(EXPIRE_EVERY).await;
            self.0.lock().retain(|_, (used, _)| used.elapsed() < IDLE_LIMIT);
        }
    }
}
