//! Many calls at once on one long-lived stream.
//!
//! Each frame is a call's number and then its bytes. A number alone cancels that call, or, from
//! the server, says that it was too busy to start it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::{Buf, Bytes};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use crate::endpoint::Endpoint;
use crate::purpose::Purpose;
use crate::stream::{Receiver, Stream};

/// Calls waiting to be written; a peer that stops reading fills this and no more.
const OUTBOX: usize = 4_096;
/// Calls that a server runs at once for one caller.
const IN_FLIGHT: usize = 16_384;

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// The peer did not start the call, so it is safe to make elsewhere.
    #[error("{0}")]
    NotSent(String),
    #[error("the connection to {0} broke during the call")]
    Lost(String),
}

/// Calls one peer, reconnecting as needed. Dropping a call cancels it there too.
pub struct Caller {
    endpoint: Endpoint,
    peer: String,
    purpose: Purpose,
    session: Mutex<Option<Arc<Session>>>,
}

struct Session {
    outbox: mpsc::Sender<Bytes>,
    /// `None` once the stream has broken.
    waiting: Mutex<Option<HashMap<u64, oneshot::Sender<Bytes>>>>,
    next: AtomicU64,
}

fn numbered(number: u64, body: &[u8]) -> Bytes {
    [&number.to_le_bytes(), body].concat().into()
}

async fn receive_numbered(receiver: &mut Receiver) -> Option<(u64, Bytes)> {
    let mut frame = receiver.receive().await.ok()?;
    Some((frame.try_get_u64_le().ok()?, frame))
}

impl Caller {
    /// `request` is not empty.
    pub async fn call(&self, request: &[u8]) -> Result<Bytes, CallError> {
        let session = self.session().await?;
        let not_sent = |why| CallError::NotSent(format!("{} {why}", self.peer));
        let call = Call { session: &session, number: session.next.fetch_add(1, Ordering::Relaxed) };
        let (answer, answered) = oneshot::channel();
        session
            .waiting
            .lock()
            .as_mut()
            .ok_or_else(|| not_sent("hung up"))?
            .insert(call.number, answer);
        let frame = numbered(call.number, request);
        session.outbox.try_send(frame).map_err(|_| not_sent("is not taking calls"))?;
        match answered.await {
            Ok(reply) if reply.is_empty() => Err(not_sent("is too busy")),
            Ok(reply) => Ok(reply),
            Err(_) => Err(CallError::Lost(self.peer.clone())),
        }
    }

    async fn session(&self) -> Result<Arc<Session>, CallError> {
        let live =
            |session: &Option<Arc<Session>>| session.clone().filter(|s| !s.outbox.is_closed());
        if let Some(session) = live(&self.session.lock()) {
            return Ok(session);
        }
        let stream = self.endpoint.open(&self.peer, self.purpose).await;
        let stream = stream.map_err(|error| CallError::NotSent(error.to_string()))?;
        let mut current = self.session.lock();
        let session = live(&current).unwrap_or_else(|| Session::start(stream));
        Ok(current.insert(session).clone())
    }
}

impl Session {
    fn start(Stream { sender, mut receiver }: Stream) -> Arc<Self> {
        let (outbox, frames) = mpsc::channel(OUTBOX);
        let waiting = Mutex::new(Some(HashMap::new()));
        let session = Arc::new(Self { outbox, waiting, next: AtomicU64::new(0) });
        let running = session.clone();
        tokio::spawn(async move {
            let answers = async {
                while let Some((number, reply)) = receive_numbered(&mut receiver).await {
                    running.take(number).and_then(|answer| answer.send(reply).ok());
                }
            };
            tokio::select! { _ = sender.drain(frames) => {}, () = answers => {} }
            running.waiting.lock().take();
        });
        session
    }

    fn take(&self, number: u64) -> Option<oneshot::Sender<Bytes>> {
        self.waiting.lock().as_mut()?.remove(&number)
    }
}

/// A call under way. Dropped before its answer, it tells the peer to cancel.
struct Call<'a> {
    session: &'a Session,
    number: u64,
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if self.session.take(self.number).is_some() {
            self.session.outbox.try_send(numbered(self.number, &[])).ok();
        }
    }
}

/// A caller for each peer, made when first needed.
pub struct Callers {
    endpoint: Endpoint,
    purpose: Purpose,
    by_peer: Mutex<HashMap<String, Arc<Caller>>>,
}

impl Callers {
    pub fn new(endpoint: Endpoint, purpose: Purpose) -> Self {
        Self { endpoint, purpose, by_peer: Mutex::default() }
    }

    pub fn to(&self, peer: &str) -> Arc<Caller> {
        let (endpoint, purpose) = (self.endpoint.clone(), self.purpose);
        let new = || {
            Arc::new(Caller { endpoint, peer: peer.to_owned(), purpose, session: Mutex::default() })
        };
        self.by_peer.lock().entry(peer.to_owned()).or_insert_with(new).clone()
    }
}

pub struct CallReply {
    pub bytes: Vec<u8>,
    /// Held until the bytes have gone to the stream.
    pub permit: Option<OwnedSemaphorePermit>,
}

impl CallReply {
    fn into_frame(mut self, number: u64) -> Bytes {
        if self.permit.is_none() {
            return numbered(number, &self.bytes);
        }
        self.bytes = [&number.to_le_bytes(), &self.bytes[..]].concat();
        Bytes::from_owner(self)
    }
}

impl From<Vec<u8>> for CallReply {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, permit: None }
    }
}

impl AsRef<[u8]> for CallReply {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Answers calls until the stream ends. `handler` returns a reply that is not empty.
pub async fn serve_calls<F>(Stream { sender, mut receiver }: Stream, handler: impl Fn(Bytes) -> F)
where
    F: Future<Output: Into<CallReply>> + Send + 'static,
{
    let (outbox, frames) = mpsc::channel(OUTBOX);
    let (mut tasks, mut running) = (JoinSet::new(), HashMap::<u64, AbortHandle>::new());
    let calls = async {
        while let Some((number, request)) = receive_numbered(&mut receiver).await {
            while let Some(finished) = tasks.try_join_next() {
                finished.ok().and_then(|number| running.remove(&number));
            }
            if request.is_empty() {
                running.remove(&number).inspect(AbortHandle::abort);
            } else if running.len() >= IN_FLIGHT {
                outbox.send(numbered(number, &[])).await.ok();
            } else {
                let (reply, outbox) = (handler(request), outbox.clone());
                let task = tasks.spawn(async move {
                    let frame = reply.await.into().into_frame(number);
                    outbox.send(frame).await.ok();
                    number
                });
                running.insert(number, task);
            }
        }
    };
    tokio::select! { _ = sender.drain(frames) => {}, () = calls => {} }
}
