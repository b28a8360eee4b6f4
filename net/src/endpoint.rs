//! A process's QUIC socket: it dials peers by name, and hands incoming streams to one handler.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use kidoku_model::protocol::RefusedPeer;
use parking_lot::Mutex;
use quinn::{ClientConfig, Connection, EndpointConfig, ServerConfig, TransportConfig, VarInt};
use ring::hmac;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::directory::{Directory, Role};
use crate::error::Error;
use crate::hello::Hello;
use crate::refusals::{Refusals, is_open};
use crate::stream::Stream;
use crate::tls::{Credentials, is_certified_as, private_key};

const DIAL_TIMEOUT: Duration = Duration::from_secs(2);
const KEEP_ALIVE: Duration = Duration::from_secs(1);
const IDLE_TIMEOUT_MILLIS: u32 = 4_000;

/// What a stream is for: its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Calls to a node from its own datacenter.
    NodeCalls = 0,
    /// Calls to a node from the other datacenter.
    PeerCalls = 1,
    /// One direction of a shard's link.
    Link = 2,
    RaftCalls = 3,
    Snapshot = 4,
    /// Calls between the proxies of a datacenter.
    ProxyCalls = 5,
    /// Any process asking any other the time.
    Clock = 6,
}

impl Purpose {
    const ALL: [Self; 7] = [
        Self::NodeCalls,
        Self::PeerCalls,
        Self::Link,
        Self::RaftCalls,
        Self::Snapshot,
        Self::ProxyCalls,
        Self::Clock,
    ];
}

/// Runs on its own task, so that a caller who gives up does not abort it for the others.
type Dial = Shared<BoxFuture<'static, Result<Greeted, String>>>;

/// A connection over which hellos have been exchanged.
#[derive(Clone)]
struct Greeted {
    connection: Connection,
    /// Why it must carry nothing more, if the hellos did not match.
    refusal: Option<String>,
}

#[derive(Clone)]
pub struct Endpoint(Arc<Inner>);

struct Inner {
    quic: quinn::Endpoint,
    client: ArcSwap<ClientConfig>,
    directory: Directory,
    hello: Hello,
    dials: Mutex<HashMap<String, Dial>>,
    refusals: Refusals,
    wan_delay: Duration,
}

impl Endpoint {
    /// `wan_delay` holds back what crosses between datacenters, to rehearse a distance.
    pub fn bind(
        address: &str,
        credentials: &Credentials,
        directory: Directory,
        hello: Hello,
        wan_delay: Duration,
    ) -> Result<Self, Error> {
        let (server, client) = configs(credentials)?;
        let failed = |cause| Error::Bind { address: address.to_owned(), cause };
        let socket = std::net::UdpSocket::bind(address).map_err(failed)?;
        let runtime = Arc::new(quinn::TokioRuntime);
        let quic =
            quinn::Endpoint::new(endpoint_config(credentials)?, Some(server), socket, runtime);
        Ok(Self(Arc::new(Inner {
            quic: quic.map_err(failed)?,
            client: ArcSwap::from_pointee(client),
            directory,
            hello,
            dials: Mutex::default(),
            refusals: Refusals::default(),
            wan_delay,
        })))
    }

    pub fn directory(&self) -> &Directory {
        &self.0.directory
    }

    /// The running peers that this process cannot work with, whichever of the two dialled.
    pub fn refused(&self) -> Vec<RefusedPeer> {
        self.0.refusals.standing()
    }

    /// `failure`, followed by its likely cause if one of that datacenter's nodes is refused.
    pub fn explain(&self, failure: &str, datacenter: usize) -> String {
        let nodes = self.0.directory.names(Role::Node, datacenter);
        match self.refused().iter().find(|refused| nodes.contains(&refused.peer)) {
            Some(refused) => format!("{failure}; {}", refused.detail),
            None => failure.to_owned(),
        }
    }

    /// Takes effect for new connections.
    pub fn reload(&self, credentials: &Credentials) -> Result<(), Error> {
        let (server, client) = configs(credentials)?;
        self.0.quic.set_server_config(Some(server));
        self.0.client.store(Arc::new(client));
        Ok(())
    }

    pub async fn open(&self, peer: &str, purpose: Purpose) -> Result<Stream, Error> {
        let open = async {
            let Greeted { connection, refusal } = self.dial(peer).await?;
            refusal.map_or(Ok(()), Err)?;
            let (mut send, receive) = connection.open_bi().await.map_err(|e| e.to_string())?;
            send.write_all(&[purpose as u8]).await.map_err(|e| e.to_string())?;
            Ok(Stream::new((send, receive), self.delay(purpose)))
        };
        open.await.map_err(|cause| Error::Unreachable { peer: peer.to_owned(), cause })
    }

    /// Whether there is a working connection to `peer` now. If not, it is dialled in the background.
    pub fn keep_connected(&self, peer: &str) -> bool {
        matches!(self.dial(peer).peek(), Some(Ok(Greeted { refusal: None, .. })))
    }

    fn delay(&self, purpose: Purpose) -> Duration {
        match purpose {
            Purpose::PeerCalls | Purpose::Link => self.0.wan_delay,
            _ => Duration::ZERO,
        }
    }

    fn dial(&self, peer: &str) -> Dial {
        let mut dials = self.0.dials.lock();
        if let Some(dial) = dials.get(peer) {
            match dial.peek() {
                None => return dial.clone(),
                Some(Ok(greeted)) if is_open(&greeted.connection) => return dial.clone(),
                Some(_) => {}
            }
        }
        let (inner, name) = (self.0.clone(), peer.to_owned());
        let attempt = async move {
            let connected = timeout(DIAL_TIMEOUT, inner.connect(&name)).await;
            connected.unwrap_or_else(|_| Err("it does not answer".to_owned()))
        };
        let dial = attempt.boxed().shared();
        tokio::spawn(dial.clone());
        dials.insert(peer.to_owned(), dial.clone());
        dial
    }

    /// Runs `handler` on a task of its own for each incoming stream, until the endpoint closes.
    pub async fn serve<F>(self, handler: impl Fn(Purpose, Stream) -> F + Clone + Send + 'static)
    where
        F: Future<Output = ()> + Send,
    {
        while let Some(incoming) = self.0.quic.accept().await {
            let (endpoint, handler) = (self.clone(), handler.clone());
            tokio::spawn(async move {
                let from = incoming.remote_address();
                let connection = match incoming.await {
                    Ok(connection) => connection,
                    Err(quinn::ConnectionError::TransportError(cause)) => {
                        return tracing::warn!(%from, "refused a QUIC peer: {cause}");
                    }
                    Err(_) => return,
                };
                let Ok(first) = connection.accept_bi().await else { return };
                let peer = endpoint.0.name_of(&connection);
                let Ok(greeted) = endpoint.0.greet(peer, connection, first).await else { return };
                while let Ok((send, mut receive)) = greeted.connection.accept_bi().await {
                    if greeted.refusal.is_some() {
                        continue;
                    }
                    let (endpoint, handler) = (endpoint.clone(), handler.clone());
                    tokio::spawn(async move {
                        let purpose =
                            *Purpose::ALL.get(usize::from(receive.read_u8().await.ok()?))?;
                        handler(purpose, Stream::new((send, receive), endpoint.delay(purpose)))
                            .await;
                        Some(())
                    });
                }
            });
        }
    }

    /// Tells the peers, so that they need not wait for a timeout.
    pub async fn close(&self) {
        self.0.quic.close(VarInt::from_u32(0), b"stopping");
        timeout(Duration::from_millis(200), self.0.quic.wait_idle()).await.ok();
    }
}

impl Inner {
    async fn connect(self: &Arc<Self>, peer: &str) -> Result<Greeted, String> {
        let address = self.directory.address(peer).ok_or("it is not in the cluster's file")?;
        let is_v4 = self.quic.local_addr().is_ok_and(|ours| ours.is_ipv4());
        let mut found = tokio::net::lookup_host(&address).await.map_err(|e| e.to_string())?;
        let socket = found.find(|socket| socket.is_ipv4() == is_v4);
        let socket = socket.ok_or_else(|| format!("{address} has no address of our IP version"))?;
        let connecting = self.quic.connect_with((**self.client.load()).clone(), socket, peer);
        let connection = connecting.map_err(|e| e.to_string())?.await.map_err(|cause| {
            if let quinn::ConnectionError::TransportError(cause) = &cause {
                tracing::warn!(peer, "refused a QUIC peer: {cause}");
            }
            cause.to_string()
        })?;
        let first = connection.open_bi().await.map_err(|e| e.to_string())?;
        self.greet(peer.to_owned(), connection, first).await.map_err(|e| e.to_string())
    }

    /// Exchanges hellos on the connection's `first` stream, and records what came of it.
    async fn greet(
        self: &Arc<Self>,
        peer: String,
        connection: Connection,
        first: (quinn::SendStream, quinn::RecvStream),
    ) -> std::io::Result<Greeted> {
        let Some(mismatch) = self.hello.exchange(first).await? else {
            self.refusals.lift(&peer);
            return Ok(Greeted { connection, refusal: None });
        };
        let detail = format!("{} {mismatch}", self.directory.describe(&peer));
        let refused =
            RefusedPeer { peer: peer.clone(), reason: mismatch.kind(), detail: detail.clone() };
        self.refusals.add(refused, connection.clone());
        let (inner, watched) = (self.clone(), connection.clone());
        tokio::spawn(async move { inner.refusals.keep_logging(&peer, &watched).await });
        Ok(Greeted { connection, refusal: Some(detail) })
    }

    /// The listed process that a caller's certificate names, or else the caller's address.
    fn name_of(&self, connection: &Connection) -> String {
        let listed = self.directory.find(|process| is_certified_as(connection, &process.name));
        listed.map_or_else(|| connection.remote_address().to_string(), |process| process.name)
    }
}

fn configs(credentials: &Credentials) -> Result<(ServerConfig, ClientConfig), Error> {
    let mut transport = TransportConfig::default();
    transport
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MILLIS).into()))
        .initial_rtt(Duration::from_millis(30))
        .max_concurrent_bidi_streams(VarInt::from_u32(1024))
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .stream_receive_window(VarInt::from_u32(4 << 20))
        .datagram_receive_buffer_size(None);
    let transport = Arc::new(transport);
    let (server, client) = credentials.load()?;
    let mut server = ServerConfig::with_crypto(Arc::new(server));
    server.transport_config(transport.clone());
    let mut client = ClientConfig::new(Arc::new(client));
    client.transport_config(transport);
    Ok((server, client))
}

/// Derives the stateless-reset key from the private key. A restarted process can then tell its
/// peers at once that their old connections are gone, instead of leaving them to time out.
fn endpoint_config(credentials: &Credentials) -> Result<EndpointConfig, Error> {
    let secret = hmac::Key::new(hmac::HMAC_SHA256, private_key(&credentials.key)?.secret_der());
    let reset_key = hmac::Key::new(hmac::HMAC_SHA256, hmac::sign(&secret, b"reset").as_ref());
    let mut config = EndpointConfig::new(Arc::new(reset_key));
    config.cid_generator(|| Box::new(quinn_proto::RandomConnectionIdGenerator::default()));
    Ok(config)
}
