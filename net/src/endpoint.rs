//! A process's place on the network: it dials peers by name, lets in those that its file lists,
//! and hands their streams to one handler.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use kidoku_model::protocol::RefusedPeer;
use parking_lot::Mutex;
use quinn::{Connection, VarInt};
use tokio::io::AsyncReadExt;
use tokio::time::{sleep, timeout};

use crate::directory::{Directory, Listing, Role};
use crate::error::Error;
use crate::hello::{Heard, Hello};
use crate::pulse;
use crate::purpose::Purpose;
use crate::refusals::{Refusals, is_open};
use crate::stream::Stream;
use crate::tls::{Credentials, is_certified_as};
use crate::transport::Transport;
use crate::warnings::Warnings;

const HELLO_TIMEOUT: Duration = Duration::from_secs(4);
/// How often an open connection is held against the cluster's file and the trusted authorities.
const RECHECK_EVERY: Duration = Duration::from_secs(1);

/// Runs on its own task, so that a caller who gives up does not abort it for the others.
type Dial = Shared<BoxFuture<'static, Result<Greeted, String>>>;

/// A connection over which hellos have been exchanged.
#[derive(Clone)]
struct Greeted {
    connection: Connection,
    /// Who the peer is, or why the connection must carry nothing more.
    peer: Result<Arc<Listing>, String>,
}

#[derive(Clone)]
pub struct Endpoint(Arc<Inner>);

struct Inner {
    transport: Transport,
    directory: Directory,
    hello: Hello,
    dials: Mutex<HashMap<String, Dial>>,
    refusals: Refusals,
    warnings: Warnings,
    wan_delay: Duration,
}

impl Endpoint {
    /// `wan_delay` holds back what crosses between sites, to rehearse a distance.
    pub fn bind(
        address: &str,
        credentials: &Credentials,
        directory: Directory,
        hello: Hello,
        wan_delay: Duration,
    ) -> Result<Self, Error> {
        Ok(Self(Arc::new(Inner {
            transport: Transport::bind(address, credentials)?,
            directory,
            hello,
            dials: Mutex::default(),
            refusals: Refusals::default(),
            warnings: Warnings::default(),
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

    /// An open connection stays, unless its peer's authority is no longer trusted.
    pub fn reload(&self, credentials: &Credentials) -> Result<(), Error> {
        self.0.transport.reload(credentials)
    }

    pub async fn open(&self, peer: &str, purpose: Purpose) -> Result<Stream, Error> {
        let open = async {
            let Greeted { connection, peer } = self.dial(peer).await?;
            peer?;
            let (mut send, receive) = connection.open_bi().await.map_err(|e| e.to_string())?;
            send.write_all(&[purpose as u8]).await.map_err(|e| e.to_string())?;
            Ok(Stream::new((send, receive), self.delay(purpose)))
        };
        open.await.map_err(|cause| Error::Unreachable { peer: peer.to_owned(), cause })
    }

    /// Whether there is a working connection to `peer` now. If not, it is dialled in the background.
    pub fn keep_connected(&self, peer: &str) -> bool {
        matches!(self.dial(peer).peek(), Some(Ok(Greeted { peer: Ok(_), .. })))
    }

    fn delay(&self, purpose: Purpose) -> Duration {
        match purpose {
            Purpose::PeerCalls | Purpose::Link | Purpose::WitnessCalls => self.0.wan_delay,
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
            let connected = inner.connect(&name).await;
            match &connected {
                Ok(_) => inner.warnings.forget(&name),
                Err(cause) => inner.warnings.warn(&name, format!("cannot reach {name}: {cause}")),
            }
            connected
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
        self.serve_by_caller(move |_, purpose, stream| handler(purpose, stream)).await;
    }

    /// The same, for a handler that must know whose certificate the stream came with.
    pub async fn serve_by_caller<F>(
        self,
        handler: impl Fn(&Listing, Purpose, Stream) -> F + Clone + Send + 'static,
    ) where
        F: Future<Output = ()> + Send,
    {
        while let Some(incoming) = self.0.transport.accept().await {
            let (endpoint, handler) = (self.clone(), handler.clone());
            tokio::spawn(async move {
                let Some(Greeted { connection, peer }) = endpoint.0.admit(incoming).await else {
                    return;
                };
                while let Ok((send, mut receive)) = connection.accept_bi().await {
                    let Ok(peer) = peer.clone() else { continue };
                    let (endpoint, handler) = (endpoint.clone(), handler.clone());
                    tokio::spawn(async move {
                        let purpose =
                            *Purpose::ALL.get(usize::from(receive.read_u8().await.ok()?))?;
                        if !purpose.is_open_to(&peer, &endpoint.0.hello.speaker) {
                            let warning =
                                format!("refused a stream: {purpose:?} is not for {peer}");
                            endpoint.0.warnings.warn(&peer.name, warning);
                            return None;
                        }
                        let stream = Stream::new((send, receive), endpoint.delay(purpose));
                        handler(&peer, purpose, stream).await;
                        Some(())
                    });
                }
            });
        }
    }

    /// Tells the peers, so that they need not wait for a timeout.
    pub async fn close(&self) {
        self.0.transport.close().await;
    }
}

impl Inner {
    async fn connect(self: &Arc<Self>, peer: &str) -> Result<Greeted, String> {
        let listed = self.directory.named(peer).ok_or("it is not in the cluster's file")?;
        let connection = self.transport.connect(&listed.address, peer).await?;
        let exchange = async {
            let (send, receive) = connection.open_bi().await?;
            self.hello.send(send, Some(listed.listing())).await;
            self.hello.receive(receive).await
        };
        let heard = timeout(HELLO_TIMEOUT, exchange).await.map_err(|_| "it sent no hello")?;
        // A peer that refuses our certificate says so only now, by closing the connection.
        let heard = heard.map_err(|cause| {
            connection.close_reason().map_or_else(|| cause.to_string(), |why| why.to_string())
        })?;
        Ok(self.judge(connection, peer.to_owned(), Some(listed.listing()), &heard))
    }

    async fn admit(self: &Arc<Self>, incoming: quinn::Incoming) -> Option<Greeted> {
        let from = incoming.remote_address().ip().to_string();
        let connection = match incoming.await {
            Ok(connection) => connection,
            Err(quinn::ConnectionError::TransportError(cause)) => {
                self.warnings.warn(&from, format!("refused a QUIC peer at {from}: {cause}"));
                return None;
            }
            Err(_) => return None,
        };
        let (send, receive) = connection.accept_bi().await.ok()?;
        let heard = self.hello.receive(receive).await.ok()?;
        let name = self.name_of(&connection, heard.name());
        let listed = self.directory.listing(&name);
        self.hello.send(send, listed.clone()).await;
        Some(self.judge(connection, name, listed, &heard))
    }

    /// Who a caller is by its certificate, whatever it has `claimed`; failing that, its address.
    fn name_of(&self, connection: &Connection, claimed: Option<&str>) -> String {
        let is_its_name = |name: &str| is_certified_as(connection, name);
        let listed = || Some(self.directory.find(|process| is_its_name(&process.name))?.name);
        let name = claimed.filter(|name| is_its_name(name)).map(str::to_owned).or_else(listed);
        name.unwrap_or_else(|| connection.remote_address().to_string())
    }

    /// Accepts or refuses the peer called `name`, and watches over the connection until it closes.
    fn judge(
        self: &Arc<Self>,
        connection: Connection,
        name: String,
        listed: Option<Listing>,
        heard: &Heard,
    ) -> Greeted {
        let peer = match self.hello.judge(heard, listed.as_ref()) {
            Ok(peer) => {
                self.refusals.lift(&name);
                Ok(Arc::new(peer.clone()))
            }
            Err(mismatch) => {
                let who = self.directory.describe(&name);
                let (reason, detail) = (mismatch.kind(), format!("{who} {mismatch}"));
                let refused = RefusedPeer { peer: name.clone(), reason, detail: detail.clone() };
                self.refusals.add(refused, connection.clone());
                Err(detail)
            }
        };
        let greeted = Greeted { connection, peer };
        tokio::spawn(self.clone().watch(greeted.clone(), name, listed));
        greeted
    }

    async fn watch(self: Arc<Self>, greeted: Greeted, name: String, listed: Option<Listing>) {
        let Greeted { connection, peer } = greeted;
        let why = tokio::select! {
            biased;
            _ = connection.closed() => return,
            () = self.refusals.keep_logging(&name, &connection), if peer.is_err() => return,
            why = pulse::until_missed(&connection), if peer.is_ok() => why,
            why = self.until_outdated(&connection, &name, listed) => why,
        };
        self.warnings.warn(&name, format!("closed a connection with {name}: {why}"));
        connection.close(VarInt::from_u32(0), why.as_bytes());
    }

    /// Returns once the grounds on which the peer was accepted, or refused, have changed.
    async fn until_outdated(
        &self,
        connection: &Connection,
        name: &str,
        listed: Option<Listing>,
    ) -> &'static str {
        let mut checked_with = None;
        loop {
            sleep(RECHECK_EVERY).await;
            if self.directory.listing(name) != listed {
                return "its entry in the cluster's file has changed";
            }
            let trust = self.transport.trust();
            let is_new = checked_with.as_ref().is_none_or(|last| !Arc::ptr_eq(last, &trust));
            if is_new && !trust.covers(connection) {
                return "its certificate's authority is no longer trusted";
            }
            checked_with = Some(trust);
        }
    }
}
