//! The other proxies of this datacenter: which are alive, and what they have counted.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::codec::{Archive, Codec, Decode, Encode};
use kidoku_net::{Callers, Directory, Endpoint, Purpose, Role, serve_calls};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use crate::observe::insights::{Counted, Question};
use crate::{Proxy, Settings};

const PATIENCE: Duration = Duration::from_secs(1);
const PING_EVERY: Duration = Duration::from_millis(500);

#[derive(Archive, Encode, Decode)]
enum Ask {
    Ping,
    Insights(Question),
}

pub struct Siblings {
    name: String,
    datacenter: usize,
    /// `None` in tests.
    network: Option<(Callers, Directory)>,
    /// This proxy's place among the live ones, and their number.
    rank: Mutex<(usize, usize)>,
}

impl Siblings {
    pub fn new(settings: &Settings, endpoint: Option<&Endpoint>) -> Self {
        let network = endpoint.map(|endpoint| {
            (Callers::new(endpoint.clone(), Purpose::ProxyCalls), endpoint.directory().clone())
        });
        let siblings = Self {
            name: settings.name.clone(),
            datacenter: settings.origin as usize,
            network,
            rank: Mutex::default(),
        };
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

    pub fn rank(&self) -> (usize, usize) {
        *self.rank.lock()
    }

    /// The answers of those that give one in time.
    async fn ask(&self, ask: &Ask) -> Vec<(String, Vec<Counted>)> {
        let ask = ask.encode();
        let calls = self.others().into_iter().map(async |name| {
            let reply = timeout(PATIENCE, self.network.as_ref()?.0.to(&name).call(&ask))
                .await
                .ok()?
                .ok()?;
            Some((name, Codec::decode(&reply).ok()?))
        });
        join_all(calls).await.into_iter().flatten().collect()
    }

    pub async fn counted(&self, question: Question) -> impl Iterator<Item = Counted> {
        self.ask(&Ask::Insights(question)).await.into_iter().flat_map(|(_, counted)| counted)
    }

    pub async fn keep_counting_heads(&self) {
        loop {
            let alive: Vec<_> =
                self.ask(&Ask::Ping).await.into_iter().map(|(name, _)| name).collect();
            self.rank_among(&alive);
            sleep(PING_EVERY).await;
        }
    }
}

impl Proxy {
    pub(crate) async fn answer_siblings(self: Arc<Self>, endpoint: Endpoint) {
        let accept = move |purpose, stream| {
            let proxy = self.clone();
            let answer = move |ask: bytes::Bytes| {
                std::future::ready(match Ask::decode(&ask) {
                    Ok(Ask::Insights(question)) => proxy.insights.counted(question).encode(),
                    _ => Vec::<Counted>::new().encode(),
                })
            };
            async move {
                if purpose == Purpose::ProxyCalls {
                    serve_calls(stream, answer).await;
                }
            }
        };
        endpoint.serve(accept).await;
    }
}
