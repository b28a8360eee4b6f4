//! A backend that works on a few calls at a time and queues the rest, so overload makes it slow.

use std::collections::HashSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bytes::Buf;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::http::socket::Socket;
use crate::load::{Outcome, Recorder};

const SLOTS: usize = 4;
const SERVICE: Duration = Duration::from_millis(20);
pub const CAPACITY: f64 = SLOTS as f64 / SERVICE.as_secs_f64();
const REPLY: &[u8] =
    b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}";

/// It stops when dropped.
pub struct Backend {
    pub address: SocketAddr,
    pub log: Arc<Mutex<CallLog>>,
    _accepting: JoinSet<()>,
}

pub struct CallLog {
    /// When each slot is next free. Kept as a schedule, so a late timer costs no capacity.
    free_at: [Instant; SLOTS],
    /// The `Idempotency-Key` of every call.
    pub keys: HashSet<String>,
    pub doubled: u64,
    pub calls: Recorder,
}

impl Backend {
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let log = Arc::new(Mutex::new(CallLog::new(Instant::now())));
        let (shared, mut accepting) = (log.clone(), JoinSet::new());
        accepting.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok(socket) = listener.accept().await.and_then(|(s, _)| Socket::new(s)) {
                connections.spawn(serve(socket, shared.clone()));
            }
        });
        Ok(Self { address, log, _accepting: accepting })
    }
}

impl CallLog {
    fn new(now: Instant) -> Self {
        Self { free_at: [now; SLOTS], keys: HashSet::new(), doubled: 0, calls: Recorder::new(now) }
    }

    /// Returns when the call will be done.
    fn admit(&mut self, key: String, now: Instant) -> Instant {
        self.doubled += u64::from(!self.keys.insert(key));
        self.free_at.sort_unstable();
        self.free_at[0] = self.free_at[0].max(now) + SERVICE;
        self.free_at[0]
    }
}

async fn serve(mut socket: Socket, log: Arc<Mutex<CallLog>>) -> Result<()> {
    loop {
        let key = next_key(&mut socket).await?;
        let began = Instant::now();
        let done = log.lock().admit(key, began);
        tokio::time::sleep_until(done.into()).await;
        log.lock().calls.record(Outcome::new("backend", Ok(1)), began, Instant::now());
        socket.write(REPLY).await?;
    }
}

async fn next_key(socket: &mut Socket) -> Result<String> {
    let (size, key) = loop {
        socket.fill().await?;
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut request = httparse::Request::new(&mut headers);
        if let httparse::Status::Complete(head) = request.parse(&socket.input)? {
            let header = |name| {
                let found = request.headers.iter().find(|h| h.name.eq_ignore_ascii_case(name));
                anyhow::Ok(str::from_utf8(found.context(name)?.value)?)
            };
            let length: usize = header("content-length")?.parse()?;
            break (head + length, header("idempotency-key")?.trim_matches('"').to_owned());
        }
    };
    socket.fill_to(size).await?;
    socket.input.advance(size);
    Ok(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_beyond_the_slots_wait_and_a_repeated_key_is_counted() {
        let now = Instant::now();
        let mut log = CallLog::new(now);
        let waits = ["a", "b", "c", "d", "a"].map(|key| log.admit(key.to_owned(), now) - now);
        assert_eq!(waits, [SERVICE, SERVICE, SERVICE, SERVICE, 2 * SERVICE]);
        assert_eq!(log.doubled, 1);
    }
}
