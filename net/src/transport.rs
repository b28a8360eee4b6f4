//! QUIC as Kidoku sets it up: the sockets, their settings, and the way from an address to a
//! connection.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use futures_util::future::{join_all, select_ok};
use parking_lot::Mutex;
use quinn::{ClientConfig, Connection, EndpointConfig, ServerConfig, TransportConfig, VarInt};
use ring::hmac;
use tokio::time::timeout;

use crate::congestion::LossTolerantCubic;
use crate::error::Error;
use crate::tls::{Credentials, Trust, private_key};

/// A resolver gives each of its servers five seconds, twice, and may have three.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(30);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(2);
const KEEP_ALIVE: Duration = Duration::from_secs(1);
const IDLE_TIMEOUT_MILLIS: u32 = 4_000;

pub(crate) struct Transport {
    listening: quinn::Endpoint,
    /// Only dials, and only peers of the IP version that `listening` is not. Made when first needed.
    other_version: Mutex<Option<quinn::Endpoint>>,
    client: ArcSwap<ClientConfig>,
    trust: ArcSwap<Trust>,
}

impl Transport {
    pub fn bind(address: &str, credentials: &Credentials) -> Result<Self, Error> {
        let (server, client) = configs(credentials)?;
        let failed = |cause| Error::Bind { address: address.to_owned(), cause };
        let socket = std::net::UdpSocket::bind(address).map_err(failed)?;
        let runtime = Arc::new(quinn::TokioRuntime);
        let listening =
            quinn::Endpoint::new(endpoint_config(credentials)?, Some(server), socket, runtime);
        Ok(Self {
            listening: listening.map_err(failed)?,
            other_version: Mutex::default(),
            client: ArcSwap::from_pointee(client),
            trust: ArcSwap::from_pointee(credentials.trust()?),
        })
    }

    pub fn reload(&self, credentials: &Credentials) -> Result<(), Error> {
        let ((server, client), trust) = (configs(credentials)?, credentials.trust()?);
        self.listening.set_server_config(Some(server));
        self.client.store(Arc::new(client));
        self.trust.store(Arc::new(trust));
        Ok(())
    }

    pub fn trust(&self) -> Arc<Trust> {
        self.trust.load_full()
    }

    pub async fn accept(&self) -> Option<quinn::Incoming> {
        self.listening.accept().await
    }

    /// Connects to `host:port`, where a certificate for `name` must answer.
    pub async fn connect(&self, address: &str, name: &str) -> Result<Connection, String> {
        let handshake = |to| async move {
            let socket = self.socket_for(to).map_err(|e| e.to_string())?;
            let connecting = socket.connect_with((**self.client.load()).clone(), to, name);
            connecting.map_err(|e| e.to_string())?.await.map_err(|e| e.to_string())
        };
        first_to_answer(address, tokio::net::lookup_host(address), handshake).await
    }

    fn socket_for(&self, peer: SocketAddr) -> io::Result<quinn::Endpoint> {
        if self.listening.local_addr()?.is_ipv4() == peer.is_ipv4() {
            return Ok(self.listening.clone());
        }
        let mut other = self.other_version.lock();
        if let Some(socket) = &*other {
            return Ok(socket.clone());
        }
        let any: IpAddr = if peer.is_ipv4() {
            Ipv4Addr::UNSPECIFIED.into()
        } else {
            Ipv6Addr::UNSPECIFIED.into()
        };
        Ok(other.insert(quinn::Endpoint::client((any, 0).into())?).clone())
    }

    pub async fn close(&self) {
        let other = self.other_version.lock().clone();
        let closed = other.iter().chain([&self.listening]).map(|socket| {
            socket.close(VarInt::from_u32(0), b"stopping");
            socket.wait_idle()
        });
        let closed = join_all(closed);
        timeout(Duration::from_millis(200), closed).await.ok();
    }
}

/// Tries all that `lookup` finds, side by side. A slow lookup takes none of the handshake's time.
async fn first_to_answer<T, F: Future<Output = Result<T, String>>>(
    address: &str,
    lookup: impl Future<Output = io::Result<impl Iterator<Item = SocketAddr>>>,
    handshake: impl Fn(SocketAddr) -> F,
) -> Result<T, String> {
    let found = timeout(LOOKUP_TIMEOUT, lookup).await.unwrap_or_else(|late| Err(late.into()));
    let found = found.map_err(|cause| format!("cannot look up {address}: {cause}"))?;
    let handshakes: Vec<_> = found.map(|to| Box::pin(handshake(to))).collect();
    if handshakes.is_empty() {
        return Err(format!("{address} has no IP address"));
    }
    let first = timeout(HANDSHAKE_TIMEOUT, select_ok(handshakes)).await;
    Ok(first.map_err(|_| format!("it does not answer at {address}"))??.0)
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
        .datagram_receive_buffer_size(Some(16 << 10))
        .congestion_controller_factory(Arc::new(LossTolerantCubic));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_lookup_slower_than_a_handshake_may_be_still_finds_the_address_that_answers() {
        let [silent, live] = [1, 2].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let lookup = async {
            tokio::time::sleep(HANDSHAKE_TIMEOUT + Duration::from_millis(500)).await;
            Ok([silent, live].into_iter())
        };
        let handshake =
            |to| async move { if to == live { Ok(to) } else { std::future::pending().await } };
        assert_eq!(first_to_answer("osaka:1", lookup, handshake).await, Ok(live));
    }
}
