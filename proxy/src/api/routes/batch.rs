//! Many calls in one request, each through the same table, checks and access rules as alone.
//!
//! A run of writes goes to its shards at once, one call to each, which keeps the order within
//! every chat and item. A run of reads waits for the writes before it, and so sees them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::{BufMut, Bytes};
use futures_util::future::join_all;
use http::{Method, StatusCode};
use kidoku_model::{Code, Command, Json, Refusal, ShardId};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

use crate::Proxy;
use crate::api::Route;
use crate::api::input::{Call, Content, List, Nothing, parse_json};
use crate::api::route::Describe;
use crate::http::options::{LONGEST_WAIT, Terms};
use crate::http::seal::Token;
use crate::http::{Body, Served};
use crate::observe::insights::Subjects;
use crate::write::Action;

/// Past this, further reads are refused rather than gathered in memory.
const MAX_REPLY_BYTES: usize = 64 << 20;
const READS_AT_ONCE: usize = 16;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"requests": [{"method": "GET", "path": "/v1/users/bob/unread"}]}))]
struct Requests<'a> {
    #[serde(borrow)]
    requests: List<BatchRequest<'a>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BatchRequest<'a> {
    #[serde(borrow)]
    method: Cow<'a, str>,
    /// With its query string.
    #[serde(borrow)]
    path: Cow<'a, str>,
    /// Added to the batch's own, of which `Idempotency-Key` is not passed on.
    headers: Option<BTreeMap<String, String>>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

impl BatchRequest<'_> {
    fn may_wait(&self) -> bool {
        self.headers.iter().flatten().any(|(name, _)| name.eq_ignore_ascii_case("prefer"))
    }
}

// The reply itself is pieced together from bytes that are already JSON.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes")]
pub struct Responses {
    responses: Vec<BatchResponse>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes")]
struct BatchResponse {
    status: u16,
    body: Option<Json>,
}

/// Parsed later, so that the calls can borrow from it.
pub struct Unparsed(Vec<u8>);

impl Content for Unparsed {
    fn parse(body: &[u8]) -> Result<Self, Refusal> {
        Ok(Self(body.to_vec()))
    }

    fn describe() -> Option<(&'static str, Describe)> {
        Some(("application/json", SchemaGenerator::subschema_for::<Requests<'_>>))
    }
}

pub fn run(call: Call<'_, Nothing, Unparsed>) -> Result<Action, Refusal> {
    let (proxy, terms) = call.owned();
    let body = call.body.0;
    Action::run(async move {
        // Bodies are skipped over here without recursion, and checked when each call is planned.
        let requests = parse_json::<Requests<'_>>(&body, usize::MAX)?.requests.0;
        // All waiting shares one allowance, and the calls that follow it still get their time.
        let some_wait = requests.iter().any(BatchRequest::may_wait);
        let waits_end = some_wait.then(|| Instant::now() + LONGEST_WAIT).or(terms.wait_until);
        let deadline = waits_end.map_or(terms.deadline, |end| end + proxy.settings.deadline);
        let terms = Terms { key: None, deadline, ..terms };
        let mut batch = Batch {
            proxy: &proxy,
            terms: &terms,
            waits_end,
            replies: Vec::new(),
            token: Token::default(),
            bytes: 0,
            writes: BTreeMap::new(),
            reads: Vec::new(),
        };
        for request in &requests {
            batch.add(request).await;
        }
        Ok(batch.finish().await)
    })
}

/// A call that is checked and waiting its turn.
struct Pending<'a> {
    index: usize,
    route: &'a Route,
    terms: Cow<'a, Terms>,
    subjects: Subjects,
}

struct Batch<'a> {
    proxy: &'a Arc<Proxy>,
    terms: &'a Terms,
    waits_end: Option<Instant>,
    replies: Vec<(StatusCode, Bytes)>,
    token: Token,
    bytes: usize,
    /// Only one of these two holds anything at a time.
    writes: BTreeMap<ShardId, (Vec<Command>, Vec<Pending<'a>>)>,
    reads: Vec<(Action, Pending<'a>)>,
}

impl<'a> Batch<'a> {
    async fn add(&mut self, request: &BatchRequest<'_>) {
        let index = self.replies.len();
        self.replies.push(Default::default());
        let (action, pending) = match self.plan(index, request) {
            Ok(planned) => planned,
            Err(refused) => return self.record(index, *refused),
        };
        let shares_terms =
            pending.terms.remote == self.terms.remote && pending.terms.token == self.terms.token;
        match action {
            Action::Write(command) if shares_terms && let Some(slot) = command.slot() => {
                self.flush_reads().await;
                let (commands, waiting) =
                    self.writes.entry(self.proxy.cluster.shard_of(slot)).or_default();
                commands.push(command);
                waiting.push(pending);
            }
            action => {
                let is_read = matches!(action, Action::Read(_));
                self.flush_writes().await;
                if !is_read || self.reads.len() == READS_AT_ONCE {
                    self.flush_reads().await;
                }
                self.reads.push((action, pending));
                if !is_read {
                    self.flush_reads().await;
                }
            }
        }
    }

    fn plan(
        &self,
        index: usize,
        request: &BatchRequest<'_>,
    ) -> Result<(Action, Pending<'a>), Box<Served>> {
        let proxy: &'a Arc<Proxy> = self.proxy;
        let method = Method::from_bytes(request.method.to_ascii_uppercase().as_bytes());
        let method = method
            .map_err(|_| Box::new(Refusal::invalid("`method` is not an HTTP method").into()))?;
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let found = proxy.routes.find(&method, path)?;
        let planned = || {
            self.terms.access.admit(found.route.access)?;
            if !found.route.is_batchable {
                return Err(Refusal::invalid(format!(
                    "{} cannot be part of a batch",
                    found.route.path
                )));
            }
            let mut terms = Cow::Borrowed(self.terms);
            for (name, value) in request.headers.iter().flatten() {
                terms.to_mut().set(
                    &name.to_ascii_lowercase(),
                    value.trim().as_bytes(),
                    &proxy.seal,
                )?;
            }
            if terms.wait_until > self.waits_end {
                terms.to_mut().wait_until = self.waits_end;
            }
            let body = request.body.map_or("", RawValue::get).as_bytes();
            let action = found.plan(proxy, query, body, &terms)?;
            let subjects = proxy.insights.count_request(&action, &terms);
            Ok((action, Pending { index, route: found.route, terms, subjects }))
        };
        planned().map_err(|refusal| Box::new(found.route.refuse(&refusal)))
    }

    async fn flush_writes(&mut self) {
        let (proxy, terms) = (self.proxy, self.terms);
        let shards = std::mem::take(&mut self.writes).into_iter().map(
            |(shard, (commands, waiting))| async move {
                let mut written = Vec::with_capacity(commands.len());
                let failure = proxy.write(shard, commands, terms, &mut written).await.err();
                (written, failure, waiting)
            },
        );
        for (written, failure, waiting) in join_all(shards).await {
            let mut written = written.into_iter();
            for pending in waiting {
                let result = match written.next() {
                    Some(written) => proxy.finish(written, &pending.terms).await,
                    None => Err(failure.clone().unwrap_or_else(crate::cluster::unexpected)),
                };
                self.settle(pending, result);
            }
        }
    }

    async fn flush_reads(&mut self) {
        let (proxy, is_full) = (self.proxy, self.bytes > MAX_REPLY_BYTES);
        let calls =
            std::mem::take(&mut self.reads).into_iter().map(|(action, pending)| async move {
                if is_full && matches!(action, Action::Read(_)) {
                    return (
                        Err(Refusal::new(Code::TooLarge, "the batch's reply already holds 64 MiB")),
                        pending,
                    );
                }
                (proxy.perform(action, &pending.terms).await, pending)
            });
        for (result, pending) in join_all(calls).await {
            self.settle(pending, result);
        }
    }

    fn settle(&mut self, pending: Pending<'_>, result: Result<Served, Refusal>) {
        self.proxy.insights.count_reply(pending.subjects, &result);
        if let (Cow::Owned(terms), Ok(_)) = (&pending.terms, &result) {
            self.token.merge(&terms.token);
        }
        self.record(pending.index, result.unwrap_or_else(|refusal| pending.route.refuse(&refusal)));
    }

    fn record(&mut self, index: usize, served: Served) {
        self.token.merge(&served.token);
        let Body::Whole(body) = served.body else { return };
        self.bytes += body.len();
        self.replies[index] = (served.status, body);
    }

    async fn finish(mut self) -> Served {
        self.flush_writes().await;
        self.flush_reads().await;
        let mut json = Vec::with_capacity(self.bytes + 32 * (self.replies.len() + 1));
        json.put_slice(br#"{"responses":["#);
        for (index, (status, body)) in self.replies.iter().enumerate() {
            json.put_slice(if index == 0 { br#"{"status":"# } else { br#",{"status":"# });
            json.put_slice(status.as_str().as_bytes());
            json.put_slice(br#","body":"#);
            json.put_slice(if body.is_empty() { b"null" } else { body });
            json.put_u8(b'}');
        }
        json.put_slice(b"]}");
        self.token.merge(&self.terms.token);
        Served { token: self.token, ..Served::json(StatusCode::OK, json.into()) }
    }
}
