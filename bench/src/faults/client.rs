//! A caller that never gives up: it repeats a call until some site answers, and records each try.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep};

use super::history::History;
use crate::cluster::SITES;
use crate::http::{Call, Connection, Reply, Target};

/// Above the proxy's deadline.
const CALL_TIMEOUT: Duration = Duration::from_secs(15);
/// Longer than any fault and the recovery from it.
const GIVE_UP_AFTER: Duration = Duration::from_secs(150);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub enum Route {
    Only(usize),
    /// A site by chance, and the other one after each failure.
    Roaming,
}

pub struct Answer {
    reply: Reply,
    call: String,
    pub site: usize,
    /// Whether the other site was tried too, and so may have taken the write as well.
    pub tried_both: bool,
}

impl Answer {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        self.reply.json().with_context(|| self.call.clone())
    }
}

pub struct Client<'a> {
    connections: Vec<Connection>,
    pause: Duration,
    pub history: &'a History,
    pub random: Rng,
}

impl<'a> Client<'a> {
    pub fn new(proxies: &[Target], history: &'a History, random: Rng, pause: Duration) -> Self {
        let connect = |proxy: &Target| proxy.connection().with_timeout(CALL_TIMEOUT);
        Self { connections: proxies.iter().map(connect).collect(), pause, history, random }
    }

    /// Returns a 2xx. Nothing that these clients ask deserves a 4xx, so one is a finding.
    pub async fn call_until_answered(&mut self, route: Route, call: Call<'_>) -> Result<Answer> {
        sleep(self.pause).await;
        let (mut site, stride) = match route {
            Route::Only(site) => (site, 0),
            Route::Roaming => (self.random.usize(..SITES.len()), 1),
        };
        let (began, mut tried_both) = (Instant::now(), false);
        loop {
            let name = format!("{} {} in {}", call.method, call.path, SITES[site]);
            match self.attempt(site, call).await? {
                Ok(reply) => {
                    reply.success().with_context(|| name.clone())?;
                    if call.method != "GET" {
                        self.history.count_write(began.elapsed());
                    }
                    return Ok(Answer { reply, call: name, site, tried_both });
                }
                Err(cause) if began.elapsed() > GIVE_UP_AFTER => {
                    bail!("{name} has failed for {GIVE_UP_AFTER:?}: {cause}")
                }
                Err(_) => sleep(RETRY_PAUSE).await,
            }
            (site, tried_both) = ((site + stride) % SITES.len(), stride > 0);
        }
    }

    /// The inner error is one that leaves the call in doubt.
    async fn attempt(&mut self, site: usize, call: Call<'_>) -> Result<Result<Reply, String>> {
        let (remote, began) = (self.history.remote_durability.read().await, Instant::now());
        let mut headers = call.headers.to_vec();
        let may_ask = !self.history.has_witness || call.path.starts_with("/v1/chats/");
        if *remote && may_ask && call.method != "GET" {
            headers.push(("kidoku-durability", "remote"));
        }
        let reply = self.connections[site].call(call.headers(&headers)).await;
        let outcome = match &reply {
            Ok(reply) => {
                format!("{} {}", reply.status, String::from_utf8_lossy(&reply.body).trim())
            }
            Err(error) => error.to_string(),
        };
        let Call { method, path, body, .. } = call;
        let (name, took) = (SITES[site], began.elapsed());
        self.history.note(format_args!(
            "{took:.1?} {name} {method} {path} {headers:?} {body:.60} -> {outcome:.300}"
        ))?;
        let reply = reply.ok().filter(|reply| reply.status != 503);
        self.history.count_call(reply.is_none());
        Ok(reply.ok_or(outcome))
    }
}
