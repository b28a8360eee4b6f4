//! The listening socket: accepting, TLS, and draining.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwapOption;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};
use tokio::time::{Instant, interval, sleep};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use crate::http::{Activity, Connections, Gate, Handler, IDLE_LIMIT, Keys, Socket};
use crate::lifecycle::StartError;
use crate::proxy::{Proxy, Settings};

const BACKLOG: u32 = 8_192;
/// Bounds the headers of a request, and so the memory of a connection.
const BUFFER_BYTES: usize = 64 << 10;
/// How many HTTP/2 calls a client may cancel before we have begun them. Past that it is taken for
/// a flood, and disconnected. h2's own limit is 20, which one closed browser tab can pass.
const QUICK_CANCELLATIONS: usize = 1_000;
/// On stopping, a busy HTTP/1 client gets this long to make one more call, whose reply says
/// `Connection: close`. Otherwise its next call could cross the closing of the connection.
const LAST_CALL: Duration = Duration::from_millis(100);
/// How long slow readers may hold up a stop, unless `proxy.deadline` is longer.
const LONGEST_DRAIN: Duration = Duration::from_secs(30);

/// The certificate and its key.
type TlsFiles = (PathBuf, PathBuf);

pub struct Listener {
    socket: parking_lot::Mutex<Option<TcpListener>>,
    address: SocketAddr,
    tls: ArcSwapOption<rustls::ServerConfig>,
}

impl Listener {
    pub async fn bind(settings: &Settings) -> Result<Self, StartError> {
        Self::open(&settings.listen, &settings.keys, settings.tls.as_ref()).await
    }

    pub(crate) async fn open(
        listen: &str,
        keys: &Keys,
        tls: Option<&TlsFiles>,
    ) -> Result<Self, StartError> {
        let failed = |cause| StartError::Bind { address: listen.to_owned(), cause };
        let mut found = tokio::net::lookup_host(listen).await.map_err(failed)?;
        let address =
            found.next().ok_or_else(|| failed(std::io::ErrorKind::AddrNotAvailable.into()))?;
        let tls = check_and_load_tls(address, keys, tls)?.into();
        let listen = || {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            socket.listen(BACKLOG)
        };
        Ok(Self { socket: Some(listen().map_err(failed)?).into(), address, tls })
    }

    /// Takes up new keys and certificates; or, if anything is wrong with them, neither.
    pub fn reload(&self, proxy: &Proxy, settings: &Settings) -> Result<(), StartError> {
        self.replace(&proxy.handler.gate, &settings.keys, settings.tls.as_ref())
    }

    pub(crate) fn replace(
        &self,
        gate: &Gate,
        keys: &Keys,
        tls: Option<&TlsFiles>,
    ) -> Result<(), StartError> {
        // A loopback address may well be public, through another server in front of it.
        if keys.is_empty() && gate.has_keys() {
            return Err(StartError::Unprotected("auth"));
        }
        if tls.is_none() && self.tls.load().is_some() {
            return Err(StartError::Unprotected("proxy.tls"));
        }
        self.tls.store(check_and_load_tls(self.address, keys, tls)?);
        gate.replace(keys.clone());
        Ok(())
    }

    /// Serves until `stop`, then lets the requests under way finish.
    pub async fn serve(&self, proxy: Arc<Proxy>, stop: impl Future<Output = ()>) {
        let Settings { max_connections, deadline, backend, .. } = &proxy.settings;
        let stop = async {
            stop.await;
            proxy.shutdown.stopping.cancel();
        };
        self.run(&proxy.handler, *max_connections, *deadline, stop).await;
        proxy.shutdown.work.close();
        let backend = backend.as_ref().map_or(Duration::ZERO, |backend| backend.timeout);
        tokio::time::timeout(backend + *deadline, proxy.shutdown.work.wait()).await.ok();
    }

    /// Keeps to about `limit` connections. `deadline` is the longest that a request takes.
    pub(crate) async fn run(
        &self,
        handler: &Arc<impl Handler>,
        limit: usize,
        deadline: Duration,
        stop: impl Future<Output = ()>,
    ) {
        let Some(socket) = self.socket.lock().take() else { return };
        let (connections, closing) = (Arc::<Connections>::default(), CancellationToken::new());
        let accept = async {
            let mut sweeps = interval(IDLE_LIMIT / 10);
            loop {
                let accepted = tokio::select! {
                    accepted = socket.accept() => accepted,
                    _ = sweeps.tick() => {
                        connections.close_idle(IDLE_LIMIT, usize::MAX);
                        continue;
                    }
                };
                // Running out of file descriptors is a limit like our own.
                if accepted.is_err() || connections.count() >= limit {
                    connections.close_idle(Duration::ZERO, 1 + limit / 64);
                }
                match accepted {
                    // Past the limit all are busy, and `RequestHandler` refuses the excess calls.
                    Ok((stream, _)) if connections.count() < 2 * limit => {
                        let (socket, tls) = (Socket::new(stream), self.tls.load_full());
                        // A token of its own, so that connections do not share a lock.
                        let closing = closing.child_token();
                        connections.spawn(socket.watch(), |activity| {
                            serve_connection(socket, tls, handler.clone(), activity, closing)
                        });
                    }
                    Ok(_) => {}
                    Err(_) => sleep(Duration::from_millis(10)).await,
                }
            }
        };
        tokio::select! { () = accept => {}, () = stop => {} }
        drop(socket);
        drain(&connections, &closing, deadline).await;
    }
}

/// Asks every connection to finish its calls and close, and waits for that while they make progress.
async fn drain(connections: &Connections, closing: &CancellationToken, deadline: Duration) {
    let began = Instant::now();
    while connections.count() > 0 && began.elapsed() < LONGEST_DRAIN.max(deadline) {
        sleep(Duration::from_millis(10)).await;
        if began.elapsed() >= LAST_CALL {
            closing.cancel();
        }
        // An upload looks idle, but by now each has arrived or timed out.
        if began.elapsed() >= LAST_CALL + deadline {
            connections.close_idle(deadline, usize::MAX);
        }
    }
}

/// Refuses to be open to the world, and loads the certificate for HTTPS.
fn check_and_load_tls(
    address: SocketAddr,
    keys: &Keys,
    tls: Option<&TlsFiles>,
) -> Result<Option<Arc<rustls::ServerConfig>>, StartError> {
    if keys.is_empty() && !address.ip().is_loopback() {
        return Err(StartError::Exposed(address));
    }
    let Some((certificate, key)) = tls else { return Ok(None) };
    let mut config = rustls::ServerConfig::builder_with_provider(kidoku_net::provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(kidoku_net::certificates(certificate)?, kidoku_net::private_key(key)?)?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Some(Arc::new(config)))
}

async fn serve_connection(
    socket: Socket,
    tls: Option<Arc<rustls::ServerConfig>>,
    handler: Arc<impl Handler>,
    activity: Arc<Activity>,
    closing: CancellationToken,
) {
    let Some(tls) = tls else { return serve_http(socket, handler, activity, closing).await };
    let secure = async {
        match closing.run_until_cancelled(TlsAcceptor::from(tls).accept(socket)).await {
            Some(Ok(stream)) => serve_http(stream, handler, activity, closing).await,
            Some(Err(error)) => tracing::debug!("a client's TLS handshake failed: {error}"),
            None => {}
        }
    };
    Box::pin(secure).await;
}

/// After `closing`, it finishes the calls under way and takes no more; HTTP/2 says so by GOAWAY.
async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    handler: Arc<impl Handler>,
    activity: Arc<Activity>,
    closing: CancellationToken,
) {
    let service = service_fn(|request| {
        let (handler, activity) = (handler.clone(), activity.clone());
        async move { Ok::<_, Infallible>(handler.exchange(request, &activity).await) }
    });
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder
        .http1()
        .max_buf_size(BUFFER_BYTES)
        .header_read_timeout(None)
        .writev(false)
        .half_close(true);
    builder
        .http2()
        .max_header_list_size(BUFFER_BYTES as u32)
        .max_pending_accept_reset_streams(QUICK_CANCELLATIONS);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    let ended = tokio::select! {
        biased;
        ended = &mut connection => ended,
        () = closing.cancelled() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = ended {
        tracing::debug!("a client's connection failed: {error}");
    }
}
