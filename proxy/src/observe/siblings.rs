//! Which of this datacenter's other proxies are alive, so that they can divide work among them.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::Origin;
use kidoku_model::codec::ToBytes;
use kidoku_net::{Callers, Directory, Endpoint, Purpose, Role, Stream, serve_calls};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

const TIMEOUT: Duration = Duration::from_secs(1);
const PING_EVERY: Duration = Duration::from_millis(500);

pub struct Siblings {
    name: String,
    datacenter: usize,
    /// `None` in tests.
    network: Option<(Callers, Directory)>,
    rank: Mutex<(usize, usize)>,
}

/// Both a ping and its answer: an empty list, which nobody reads.
fn ping() -> Vec<u8> {
    Vec::<u64>::new().to_bytes()
}

impl Siblings {
    pub fn new(name: String, origin: Origin, endpoint: Option<&Endpoint>) -> Self {
        let network = endpoint.map(|endpoint| {
            (Callers::new(endpoint.clone(), Purpose::ProxyCalls), endpoint.directory().clone())
        });
        let siblings = Self { name, datacenter: origin as usize, network, rank: Mutex::default() };
        // Until they have been asked, all count as alive: better too little work than too much.
        siblings.rank_among(&siblings.others());
        siblings
    }

    fn others(&self) -> Vec<String> {
        let all = self
            .network
            .iter()
            .flat_map(|(_, directory)| directory.names(Role::Proxy, self.datacenter));
        all.filter(|name| *name != self.name).collect()
    }

    fn rank_among(&self, others: &[String]) {
        *self.rank.lock() =
            (others.iter().filter(|other| **other < self.name).count(), others.len() + 1);
    }

    /// This proxy's place among the live ones, and their number.
    pub fn rank(&self) -> (usize, usize) {
        *self.rank.lock()
    }

    async fn alive(&self) -> Vec<String> {
        let pings = self.others().into_iter().map(async |name| {
            timeout(TIMEOUT, self.network.as_ref()?.0.to(&name).call(&ping())).await.ok()?.ok()?;
            Some(name)
        });
        join_all(pings).await.into_iter().flatten().collect()
    }

    /// Pings the others for as long as the proxy runs, to keep [`Self::rank`] current.
    pub async fn run(self: Arc<Self>) {
        loop {
            self.rank_among(&self.alive().await);
            sleep(PING_EVERY).await;
        }
    }

    /// Answers another's pings.
    pub async fn serve(stream: Stream) {
        serve_calls(stream, |_| ready(ping())).await;
    }
}
