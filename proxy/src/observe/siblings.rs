//! The other proxies of this datacenter: which are alive, and what they have counted.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::Origin;
use kidoku_model::codec::{Archive, Decode, Encode, FromBytes, ToBytes};
use kidoku_net::{Callers, Directory, Endpoint, Purpose, Role, Stream, serve_calls};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use super::insights::{InsightQuery, Insights, KeyCounts, Ranked, sum_counts};

const TIMEOUT: Duration = Duration::from_secs(1);
const PING_EVERY: Duration = Duration::from_millis(500);

#[derive(Archive, Encode, Decode)]
enum SiblingCall {
    Ping,
    Insights(InsightQuery),
}

pub struct Siblings {
    name: String,
    datacenter: usize,
    insights: Arc<Insights>,
    /// `None` in tests.
    network: Option<(Callers, Directory)>,
    rank: Mutex<(usize, usize)>,
}

impl Siblings {
    pub fn new(
        name: String,
        origin: Origin,
        insights: Arc<Insights>,
        endpoint: Option<&Endpoint>,
    ) -> Self {
        let network = endpoint.map(|endpoint| {
            (Callers::new(endpoint.clone(), Purpose::ProxyCalls), endpoint.directory().clone())
        });
        let siblings =
            Self { name, insights, datacenter: origin as usize, network, rank: Mutex::default() };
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

    /// The answers of those that give one in time.
    async fn ask(&self, ask: &SiblingCall) -> Vec<(String, Vec<KeyCounts>)> {
        let ask = ask.to_bytes();
        let calls = self.others().into_iter().map(async |name| {
            let reply =
                timeout(TIMEOUT, self.network.as_ref()?.0.to(&name).call(&ask)).await.ok()?.ok()?;
            Some((name, FromBytes::from_bytes(&reply).ok()?))
        });
        join_all(calls).await.into_iter().flatten().collect()
    }

    /// The answer of all the datacenter's proxies together, busiest first.
    pub async fn busiest(&self, query: InsightQuery) -> Vec<Ranked> {
        let answers = self.ask(&SiblingCall::Insights(query)).await;
        let theirs = answers.into_iter().flat_map(|(_, counts)| counts);
        sum_counts(theirs.chain(self.insights.counted(query)))
    }

    /// Pings the others for as long as the proxy runs, to keep [`Self::rank`] current.
    pub async fn run(self: Arc<Self>) {
        loop {
            let alive: Vec<_> =
                self.ask(&SiblingCall::Ping).await.into_iter().map(|(name, _)| name).collect();
            self.rank_among(&alive);
            sleep(PING_EVERY).await;
        }
    }

    /// Answers another's calls.
    pub async fn serve(&self, stream: Stream) {
        let answer = |ask: bytes::Bytes| {
            std::future::ready(match SiblingCall::from_bytes(&ask) {
                Ok(SiblingCall::Insights(query)) => self.insights.counted(query).to_bytes(),
                _ => Vec::<KeyCounts>::new().to_bytes(),
            })
        };
        serve_calls(stream, answer).await;
    }
}
