//! A client's TCP connection, which hyper reads and writes while others watch it.
//!
//! A client may close its sending half and still expect a reply, so hyper is told not to take the
//! end of input for a hang-up. The two look alike, and for most calls it is enough to answer. A
//! call that should not go on waiting or working for a client who has gone uses a [`SocketWatch`].

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// A write of this much is part of a long reply. Shorter ones are spared a look at the clock.
const LONG_WRITE: usize = 4 << 10;
/// A client that half-closes does so on sending its request. One that closes later has given up.
const HALF_CLOSES_WITHIN: Duration = Duration::from_millis(200);

/// The lock is seldom contended: over HTTP/1, a connection and its call are one task.
pub struct Socket(Arc<Mutex<Shared>>);

/// The default watches nothing.
#[derive(Clone, Debug, Default)]
pub struct SocketWatch(Weak<Mutex<Shared>>);

struct Shared {
    stream: TcpStream,
    last_long_write: Option<Instant>,
}

impl Socket {
    pub fn new(stream: TcpStream) -> Self {
        stream.set_nodelay(true).ok();
        Self(Arc::new(Mutex::new(Shared { stream, last_long_write: None })))
    }

    pub fn watch(&self) -> SocketWatch {
        SocketWatch(Arc::downgrade(&self.0))
    }

    fn poll_written(
        &self,
        write: impl FnOnce(Pin<&mut TcpStream>) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        let mut shared = self.0.lock();
        let written = ready!(write(Pin::new(&mut shared.stream)))?;
        if written >= LONG_WRITE {
            shared.last_long_write = Some(Instant::now());
        }
        Poll::Ready(Ok(written))
    }
}

impl SocketWatch {
    /// When the client last took a part of a long reply.
    pub fn last_long_write(&self) -> Option<Instant> {
        self.0.upgrade()?.lock().last_long_write
    }

    /// Returns if the client stops waiting for a call that has just begun.
    pub async fn given_up(&self) {
        sleep(HALF_CLOSES_WITHIN).await;
        if self.has_input_ended() {
            return std::future::pending().await;
        }
        // Polled, since unread input, such as TLS's last record, keeps a socket ready for good.
        while !self.has_input_ended() {
            sleep(HALF_CLOSES_WITHIN).await;
        }
    }

    fn has_input_ended(&self) -> bool {
        let Some(shared) = self.0.upgrade() else { return false };
        let ready = shared.lock().stream.ready(Interest::READABLE).now_or_never();
        ready.is_some_and(|ready| ready.is_ok_and(|ready| ready.is_read_closed()))
    }

    /// Runs `work` to its end, and cancels `token` if the client hangs up meanwhile.
    pub async fn cancel_on_hang_up<T>(
        &self,
        token: &CancellationToken,
        work: impl Future<Output = T>,
    ) -> T {
        let mut work = pin!(work);
        tokio::select! {
            biased;
            () = poll_fn(|context| self.poll_hang_up(context)) => token.cancel(),
            done = &mut work => return done,
        }
        work.await
    }

    /// Any input counts, since under TLS a hang-up begins with a record. Otherwise it is a
    /// pipelined request, which waits for this one.
    fn poll_hang_up(&self, context: &mut Context<'_>) -> Poll<()> {
        let Some(shared) = self.0.upgrade() else { return Poll::Pending };
        shared.lock().stream.poll_peek(context, &mut ReadBuf::new(&mut [0])).map(drop)
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0.lock().stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_written(|stream| stream.poll_write(context, bytes))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.poll_written(|stream| stream.poll_write_vectored(context, slices))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// TCP has nothing to flush.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0.lock().stream).poll_shutdown(context)
    }
}
