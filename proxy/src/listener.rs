//! The listening socket: accepting, TLS, and draining.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwapOption;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{Instant, interval, sleep};
use tokio_rustls::TlsAcceptor;

use crate::api::RequestHandler;
use crate::http::{Activity, Connections, IDLE_LIMIT};
use crate::lifecycle::StartError;
use crate::proxy::{Proxy, Settings};

const BACKLOG: u32 = 8_192;
/// Bounds the headers of a request, and so the memory of a connection.
const BUFFER_BYTES: usize = 64 << 10;

pub struct Listener {
    socket: parking_lot::Mutex<Option<TcpListener>>,
    address: SocketAddr,
    tls: ArcSwapOption<rustls::ServerConfig>,
}

impl Listener {
    pub async fn bind(settings: &Settings) -> Result<Self, StartError> {
        let failed = |cause| StartError::Bind { address: settings.listen.clone(), cause };
        let mut found = tokio::net::lookup_host(&settings.listen).await.map_err(failed)?;
        let address =
            found.next().ok_or_else(|| failed(std::io::ErrorKind::AddrNotAvailable.into()))?;
        let tls = check_and_load_tls(address, settings)?.into();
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
        self.tls.store(check_and_load_tls(self.address, settings)?);
        proxy.handler.replace_keys(settings.keys.clone());
        Ok(())
    }

    /// Serves until `stop`, then lets the requests under way finish.
    pub async fn serve(&self, proxy: Arc<Proxy>, stop: impl Future<Output = ()>) {
        let Some(socket) = self.socket.lock().take() else { return };
        let (handler, connections) = (&proxy.handler, Arc::<Connections>::default());
        let limit = proxy.settings.max_connections;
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
                        connections.spawn(|activity| {
                            serve_connection(
                                stream,
                                self.tls.load_full(),
                                handler.clone(),
                                activity,
                            )
                        });
                    }
                    Ok(_) => {}
                    Err(_) => sleep(Duration::from_millis(10)).await,
                }
            }
        };
        tokio::select! { () = accept => {}, () = stop => {} }
        drop(socket);
        proxy.shutdown.stopping.cancel();
        let began = Instant::now();
        while connections.count() > 0 && began.elapsed() < proxy.settings.deadline {
            sleep(Duration::from_millis(10)).await;
            // Long enough for a reply that was just made to have been written.
            connections.close_idle(Duration::from_millis(100), usize::MAX);
        }
        proxy.shutdown.work.close();
        let backend =
            proxy.settings.backend.as_ref().map_or(Duration::ZERO, |backend| backend.timeout);
        tokio::time::timeout(backend + proxy.settings.deadline, proxy.shutdown.work.wait())
            .await
            .ok();
    }
}

/// Refuses to be open to the world, and loads the certificate for HTTPS.
fn check_and_load_tls(
    address: SocketAddr,
    settings: &Settings,
) -> Result<Option<Arc<rustls::ServerConfig>>, StartError> {
    if settings.keys.is_empty() && !address.ip().is_loopback() {
        return Err(StartError::Exposed(address));
    }
    let Some((certificate, key)) = &settings.tls else { return Ok(None) };
    let mut config = rustls::ServerConfig::builder_with_provider(kidoku_net::provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(kidoku_net::certificates(certificate)?, kidoku_net::private_key(key)?)?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Some(Arc::new(config)))
}

async fn serve_connection(
    stream: TcpStream,
    tls: Option<Arc<rustls::ServerConfig>>,
    handler: Arc<RequestHandler>,
    activity: Arc<Activity>,
) {
    stream.set_nodelay(true).ok();
    match tls {
        None => serve_http(stream, handler, activity).await,
        Some(tls) => {
            let secure = async {
                if let Ok(stream) = TlsAcceptor::from(tls).accept(stream).await {
                    serve_http(stream, handler, activity).await;
                }
            };
            Box::pin(secure).await;
        }
    }
}

async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    handler: Arc<RequestHandler>,
    activity: Arc<Activity>,
) {
    let service = service_fn(|request| {
        let (handler, activity) = (handler.clone(), activity.clone());
        async move { Ok::<_, Infallible>(handler.exchange(request, &activity).await) }
    });
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(BUFFER_BYTES).header_read_timeout(None).writev(false);
    builder.http2().max_header_list_size(BUFFER_BYTES as u32);
    builder.serve_connection(TokioIo::new(stream), service).await.ok();
}
