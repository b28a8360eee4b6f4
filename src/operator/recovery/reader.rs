//! A follower's calls to its proxy, and which of their failures are worth waiting out.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use http::{Method, StatusCode};
use http_body_util::{BodyExt, Limited};
use kidoku_model::codec::Stored;
use kidoku_model::follow::{Reading, Source};
use kidoku_model::{ByOrigin, Position, Slot, Timestamp};

use super::time::show;
use crate::operator::client::{Client, Refused};

/// Twice what a proxy gives a shard.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REPLY_BYTES: usize = 64 << 20;

/// A failure that may pass: the proxy is away, or the shard cannot answer yet.
pub struct Setback(pub String);

pub type Attempt<T> = Result<Result<T, Setback>>;

pub struct Reader {
    client: Client,
    /// What the folder is a backup of, or else what the first reply named.
    cluster: OnceLock<String>,
}

impl Reader {
    pub fn new(client: Client, source: Option<&Source>) -> Self {
        let cluster = source.map_or_else(OnceLock::new, |it| OnceLock::from(it.cluster.clone()));
        Self { client, cluster }
    }

    pub async fn log(
        &self,
        slot: u16,
        after: Option<Position>,
        saved: Option<Timestamp>,
    ) -> Attempt<Reading> {
        let after =
            after.map(|ByOrigin([first, second])| format!("&after={},{}", first.0, second.0));
        let saved = saved.map(|saved| format!("&saved={}", show(saved)));
        self.read("log", slot, &[after, saved].map(Option::unwrap_or_default).concat()).await
    }

    pub async fn rows(&self, slot: u16, session: Option<u64>) -> Attempt<Reading> {
        let session = session.map(|session| format!("&session={session}"));
        self.read("base", slot, &session.unwrap_or_default()).await
    }

    async fn read(&self, route: &str, slot: u16, query: &str) -> Attempt<Reading> {
        let path = format!("/v1/admin/backup/{route}?slot={slot}{query}");
        let fetch = async {
            let body = self.client.open(Method::GET, &path, Vec::new()).await?;
            let body = Limited::new(body, MAX_REPLY_BYTES).collect().await;
            body.map_err(|error| anyhow!("the proxy broke off: {error}"))
        };
        let fetched = tokio::time::timeout(TIMEOUT, fetch).await;
        let body = match fetched.unwrap_or_else(|_| Err(anyhow!("the proxy does not answer"))) {
            Ok(body) => body.to_bytes(),
            Err(error) if error.downcast_ref().is_some_and(is_final) => return Err(error),
            Err(error) => return Ok(Err(Setback(format!("{error:#}")))),
        };
        let reading = Reading::decode(&body)
            .context("the reply is not Kidoku's, or is from a later version than this command")?;
        let ([first, last], found) = (reading.slots, &reading.source.cluster);
        ensure!(first <= slot && slot <= last && last < Slot::COUNT, "the wrong shard answered");
        let ours = self.cluster.get_or_init(|| found.clone());
        ensure!(
            ours == found,
            "it holds a backup of cluster {ours:?}, and the proxy is of cluster {found:?}; use a new folder"
        );
        Ok(Ok(reading))
    }
}

fn is_final(refused: &Refused) -> bool {
    let may_pass = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS];
    !refused.status.is_server_error() && !may_pass.contains(&refused.status)
}
