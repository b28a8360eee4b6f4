//! One keep-alive connection that reopens itself, so a worker outlives a restart of the server.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

use super::socket::Socket;
use super::{Call, Reply};

/// Above the longest `Prefer: wait`.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(40);
/// A server may drop a connection that idles; that is no error of the next call.
const MAX_IDLE: Duration = Duration::from_secs(10);
/// Long enough for an election or a restart.
const RETRY_FOR: Duration = Duration::from_secs(15);
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub struct Connection {
    address: Arc<str>,
    /// The header lines that every call carries.
    headers: Arc<str>,
    /// Empty during a call, so a failed or cancelled one leaves no half-read reply behind.
    socket: Option<Socket>,
    last_call: Instant,
    output: Vec<u8>,
    timeout: Duration,
    retries: u64,
}

impl Connection {
    pub(super) fn new(address: Arc<str>, headers: Arc<str>) -> Self {
        Self {
            address,
            headers,
            socket: None,
            last_call: Instant::now(),
            output: Vec::new(),
            timeout: DEFAULT_TIMEOUT,
            retries: 0,
        }
    }

    /// Sets how long one call may take.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often [`Self::call_with_retries`] has sent a call again.
    pub fn retries(&self) -> u64 {
        self.retries
    }

    /// Sends the call exactly once.
    pub async fn call(&mut self, call: Call<'_>) -> io::Result<Reply> {
        let now = Instant::now();
        if now - std::mem::replace(&mut self.last_call, now) > MAX_IDLE {
            self.socket = None;
        }
        let limit = self.timeout;
        timeout_at(now + limit, self.exchange(call)).await.map_err(|_| {
            io::Error::new(io::ErrorKind::TimedOut, format!("no reply within {limit:?}"))
        })?
    }

    /// Repeats the call while it gets no reply or a 503. Either may have taken effect, so a write
    /// must be harmless to repeat or carry an id or key.
    pub async fn call_with_retries(&mut self, call: Call<'_>) -> io::Result<Reply> {
        let deadline = Instant::now() + RETRY_FOR;
        let mut pause = FIRST_PAUSE;
        loop {
            let result = self.call(call).await;
            if result.as_ref().is_ok_and(|reply| reply.status != 503) || Instant::now() >= deadline
            {
                return result;
            }
            self.retries += 1;
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn exchange(&mut self, call: Call<'_>) -> io::Result<Reply> {
        let mut socket = match self.socket.take() {
            Some(socket) => socket,
            None => Socket::connect(&*self.address).await?,
        };
        self.output.clear();
        call.encode(&self.headers, &mut self.output)?;
        socket.write(&self.output).await?;
        let (reply, open) = Reply::read(&mut socket).await?;
        self.socket = open.then_some(socket);
        Ok(reply)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::http::{Call, mock};

    #[tokio::test]
    async fn chunks_are_joined_and_the_connection_goes_on() {
        let raw = "HTTP/1.1 200 OK\r\nKidoku-Cache: hit\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[1\r\n3\r\n,2]\r\n0\r\n\r\n";
        let mut connection = mock::serve_raw(move |_| raw.to_owned()).await.connection();
        for _ in 0..2 {
            let reply = connection.call(Call::get("/")).await.unwrap();
            assert_eq!(reply.json::<Vec<u8>>().unwrap(), [1, 2]);
            assert_eq!(reply.header("kidoku-cache"), Some("hit"));
        }
    }

    #[tokio::test]
    async fn an_error_names_its_code_and_detail() {
        let target =
            mock::serve(|_| (401, json!({"code": "unauthorized", "detail": "no key"}))).await;
        let reply = target.connection().call(Call::get("/")).await.unwrap();
        assert_eq!(reply.success().unwrap_err().to_string(), "401 unauthorized: no key");
    }

    #[tokio::test]
    async fn an_unavailable_server_is_asked_again() {
        let mut statuses = [503, 503, 201].into_iter();
        let target = mock::serve(move |_| (statuses.next().unwrap(), json!({}))).await;
        let mut connection = target.connection();
        let reply = connection.call_with_retries(Call::post("/", "{}")).await.unwrap();
        assert_eq!((reply.status, connection.retries()), (201, 2));
    }
}
