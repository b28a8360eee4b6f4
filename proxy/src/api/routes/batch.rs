//! Many calls in one request, each through the same table, checks and access rules as alone.
//!
//! A run of writes goes to its shards at once, one call to each, which keeps the order within
//! every chat and item. A run of reads waits for the writes before it, and so sees them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::{BufMut, Bytes};
use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesOrdered;
use http::{Method, StatusCode};
use kidoku_model::{Code, Command, Json, Precondition, Refusal, ShardId, Slot, share_of};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::time::Instant;

use crate::api::action::Action;
use crate::api::input::{Call, Content, Describe, List, Nothing, parse_json, repaired};
use crate::api::route::Route;
use crate::api::router::Router;
use crate::api::services::Services;
use crate::cluster::unexpected_answer;
use crate::http::{
    Body, Charge, HttpReply, LONGEST_WAIT, RequestOptions, SMALL_REPLY_BYTES, Token, append_json,
    etag,
};
use crate::observe::Subjects;

const MAX_REPLY_BYTES: usize = 64 << 20;
/// No write starts once the reply holds this much, which leaves room for those under way.
const WRITES_END_BYTES: usize = 40 << 20;
/// What the calls' bodies may hold. The rest is for a status and a refusal for each of a thousand.
const BODIES_BYTES: usize = MAX_REPLY_BYTES - 1_024 * (REFUSAL_BYTES + FRAME_BYTES);
/// A call's status and headers, and the JSON around them.
const FRAME_BYTES: usize = 128;
const REFUSAL_BYTES: usize = 512;
const READS_AT_ONCE: usize = 16;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Batch")]
struct Requests<'a> {
    /// The calls, in order.
    #[serde(borrow)]
    requests: List<BatchRequest<'a>>,
}

/// One call of a batch.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BatchRequest<'a> {
    /// Such as `POST`.
    #[serde(borrow)]
    method: Cow<'a, str>,
    /// With its query string.
    #[serde(borrow)]
    path: Cow<'a, str>,
    /// Added to the batch's own, of which `Idempotency-Key` is not passed on.
    headers: Option<BTreeMap<String, String>>,
    /// What the route takes as its body.
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

impl BatchRequest<'_> {
    /// Its own then takes the place of the batch's.
    fn has_precondition(&self) -> bool {
        let mut names = self.headers.iter().flat_map(BTreeMap::keys);
        names.any(|name| {
            ["if-match", "if-none-match"].iter().any(|it| name.eq_ignore_ascii_case(it))
        })
    }

    fn may_wait(&self) -> bool {
        self.headers.iter().flatten().any(|(name, value)| {
            name.eq_ignore_ascii_case("prefer") && value.to_ascii_lowercase().contains("wait")
        })
    }
}

// The reply itself is pieced together from bytes that are already JSON.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes")]
#[schemars(rename = "BatchResponses")]
pub struct Responses {
    /// One for each call, in the same order.
    responses: Vec<BatchResponse>,
}

/// The reply to one call of a batch.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes")]
struct BatchResponse {
    /// The HTTP status that the call would have got alone.
    status: u16,
    /// Its reply or its `Problem`; null if it has none.
    body: Option<Json>,
    /// Absent if there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    headers: Option<ReplyHeaders>,
}

/// Those of a call's headers that its body does not repeat.
#[derive(Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "BatchResponseHeaders")]
struct ReplyHeaders {
    /// Of a chat or an item, for `If-Match`.
    #[serde(rename = "ETag", skip_serializing_if = "Option::is_none")]
    etag: Option<String>,
    /// `stale`, if the call's own `Prefer` asked for that and it applied.
    #[serde(rename = "Preference-Applied", skip_serializing_if = "Option::is_none")]
    preference_applied: Option<&'static str>,
}

/// Parsed later, so that the calls can borrow from it.
pub struct Unparsed(Vec<u8>);

impl Content for Unparsed {
    fn parse(body: &[u8]) -> Result<Self, Refusal> {
        Ok(Self(repaired(body).into_owned()))
    }

    fn describe() -> Option<(&'static str, Describe)> {
        Some(("application/json", SchemaGenerator::subschema_for::<Requests<'_>>))
    }
}

pub fn run(router: &'static Router, call: Call<'_, Nothing, Unparsed>) -> Result<Action, Refusal> {
    let (services, options) = call.owned();
    let body = call.body.0;
    Action::run(async move {
        // Bodies are skipped over here without recursion, and checked when each call is planned.
        let requests = parse_json::<Requests<'_>>(&body, usize::MAX)?.requests.0;
        // All waiting shares one allowance, and the calls that follow it still get their time.
        let some_wait = requests.iter().any(BatchRequest::may_wait);
        let waits_end = some_wait.then(|| Instant::now() + LONGEST_WAIT).or(options.wait_until);
        let deadline = waits_end.map_or(options.deadline, |end| end + services.cluster.timeout);
        let options = RequestOptions { key: None, deadline, ..options };
        let mut batch = Batch {
            router,
            services: &services,
            options: &options,
            waits_end,
            replies: Vec::with_capacity(requests.len()),
            share: share_of(requests.len() as u16, services.cluster.ids().len() as u16).into(),
            token: Token::default(),
            bytes: 0,
            is_full: false,
            has_waited: false,
            charges: Vec::new(),
            writes: BTreeMap::new(),
            reads: Vec::new(),
        };
        for request in &requests {
            batch.add(request).await;
        }
        Ok(batch.finish().await)
    })
}

/// Whether a batch whose reply holds `bytes` may go on.
fn admit(services: &Services, bytes: usize, most: usize) -> Result<(), Refusal> {
    if bytes >= most {
        let detail = "the batch's reply is full, so this call was not run; send it again";
        return Err(Refusal::new(Code::TooLarge, detail));
    }
    if bytes > SMALL_REPLY_BYTES { services.replies.admit() } else { Ok(()) }
}

/// A call that is checked and waiting its turn.
struct Pending<'a> {
    index: usize,
    route: &'a Route,
    options: Cow<'a, RequestOptions>,
    subjects: Subjects,
}

struct Batch<'a> {
    router: &'a Router,
    services: &'a Arc<Services>,
    options: &'a RequestOptions,
    waits_end: Option<Instant>,
    replies: Vec<(StatusCode, Bytes, ReplyHeaders)>,
    /// The calls that one shard is likely to get at most.
    share: usize,
    token: Token,
    bytes: usize,
    /// A call's reply did not fit.
    is_full: bool,
    has_waited: bool,
    charges: Vec<Charge>,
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
        let shares_options = pending.options.durability == self.options.durability
            && pending.options.token == self.options.token
            && pending.options.stale.is_copy_of(&self.options.stale);
        match action {
            Action::Write(command) if shares_options && let Some(slot) = command.slot() => {
                self.flush_reads().await;
                let room = || (Vec::with_capacity(self.share), Vec::with_capacity(self.share));
                let (commands, waiting) =
                    self.writes.entry(self.shard_for(slot)).or_insert_with(room);
                commands.push(command);
                waiting.push(pending);
            }
            action => {
                let is_read = matches!(action, Action::Read(_) | Action::Wake(_));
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

    /// If the slot's shard has just split, a write stays behind those that already wait for the whole.
    fn shard_for(&self, slot: Slot) -> ShardId {
        let shard = self.services.cluster.shard_of(slot);
        let mut wider = std::iter::successors(Some(shard), |shard| shard.parent());
        wider.find(|shard| self.writes.contains_key(shard)).unwrap_or(shard)
    }

    fn plan(
        &self,
        index: usize,
        request: &BatchRequest<'_>,
    ) -> Result<(Action, Pending<'a>), Box<HttpReply>> {
        let services: &'a Arc<Services> = self.services;
        let method = Method::from_bytes(request.method.to_ascii_uppercase().as_bytes());
        let method = method
            .map_err(|_| Box::new(Refusal::invalid("`method` is not an HTTP method").into()))?;
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let found = self.router.find(&method, path)?;
        let planned = || {
            self.options.access.admit(found.route.access)?;
            if !found.route.is_batchable {
                return Err(Refusal::invalid(format!(
                    "{} cannot be part of a batch",
                    found.route.path
                )));
            }
            let mut options = Cow::Borrowed(self.options);
            if request.has_precondition() {
                options.to_mut().only_if = Precondition::default();
            }
            for (name, value) in request.headers.iter().flatten() {
                options.to_mut().set(
                    &name.to_ascii_lowercase(),
                    value.trim().as_bytes(),
                    &services.seal,
                )?;
            }
            if options.wait_until > self.waits_end {
                options.to_mut().wait_until = self.waits_end;
            }
            let body = request.body.map_or("", RawValue::get).as_bytes();
            let action = found.plan(services, query, body, &options)?;
            let subjects = action.subjects(&options);
            services.insights.count_request(&subjects);
            Ok((action, Pending { index, route: found.route, options, subjects }))
        };
        planned().map_err(|refusal| Box::new(found.route.refuse(&refusal)))
    }

    async fn flush_writes(&mut self) {
        if self.writes.is_empty() {
            return;
        }
        let (services, options) = (self.services, self.options);
        let bytes = AtomicUsize::new(self.bytes);
        let go_on =
            &|more| admit(services, bytes.fetch_add(more, Relaxed) + more, WRITES_END_BYTES);
        let shards = std::mem::take(&mut self.writes).into_iter().map(
            |(shard, (commands, waiting))| async move {
                let mut written = Vec::with_capacity(commands.len());
                let failure = match go_on(0) {
                    Ok(()) => services
                        .writer
                        .write_many(shard, commands, options, &mut written, go_on)
                        .await
                        .err(),
                    Err(refusal) => Some(refusal),
                };
                (written, failure, waiting)
            },
        );
        for (written, failure, waiting) in join_all(shards).await {
            let mut written = written.into_iter();
            for pending in waiting {
                let result = match written.next() {
                    Some(written) => services.writer.reply(written, &pending.options).await,
                    None => Err(failure.clone().unwrap_or_else(unexpected_answer)),
                };
                self.complete(pending, result);
            }
        }
    }

    async fn flush_reads(&mut self) {
        if self.reads.is_empty() {
            return;
        }
        let services = self.services;
        let bytes = if self.is_full { BODIES_BYTES } else { self.bytes };
        let calls =
            std::mem::take(&mut self.reads).into_iter().map(|(action, pending)| async move {
                let is_read = pending.route.method.is_safe();
                let most = if is_read { BODIES_BYTES } else { WRITES_END_BYTES };
                match admit(services, bytes, most) {
                    Ok(()) => (action.perform(services, &pending.options).await, pending),
                    Err(refusal) => (Err(refusal), pending),
                }
            });
        let mut calls: FuturesOrdered<_> = calls.collect();
        while let Some((mut result, pending)) = calls.next().await {
            if let Ok(HttpReply { body: Body::Whole(body), .. }) = &result
                && pending.route.method.is_safe()
                && let Err(refusal) = admit(services, self.bytes + body.len(), BODIES_BYTES)
            {
                self.is_full |= refusal.code == Code::TooLarge;
                result = Err(refusal);
            }
            self.complete(pending, result);
        }
    }

    fn complete(&mut self, pending: Pending<'_>, result: Result<HttpReply, Refusal>) {
        self.services.insights.count_reply(pending.subjects, &result);
        if let (Cow::Owned(options), Ok(_)) = (&pending.options, &result) {
            self.token.merge(&options.token);
        }
        self.record(pending.index, result.unwrap_or_else(|refusal| pending.route.refuse(&refusal)));
        let stale = &pending.options.stale;
        if stale.was_applied() && !stale.is_copy_of(&self.options.stale) {
            self.replies[pending.index].2.preference_applied = Some("stale");
            self.options.stale.apply();
        }
    }

    fn record(&mut self, index: usize, reply: HttpReply) {
        self.token.merge(&reply.token);
        self.has_waited |= reply.has_waited;
        let Body::Whole(mut body) = reply.body else { return };
        // A write has been done, so it keeps its status even if its body does not fit.
        if self.bytes + body.len() > BODIES_BYTES && body.len() > REFUSAL_BYTES {
            body = Bytes::new();
        }
        self.bytes += body.len();
        if self.bytes > SMALL_REPLY_BYTES {
            self.charges.push(self.services.replies.charge(body.len()));
        }
        let headers = ReplyHeaders { etag: reply.tag.map(etag), ..ReplyHeaders::default() };
        self.replies[index] = (reply.status, body, headers);
    }

    async fn finish(mut self) -> HttpReply {
        self.flush_writes().await;
        self.flush_reads().await;
        let mut json = Vec::with_capacity(self.bytes + 32 * (self.replies.len() + 1));
        json.put_slice(br#"{"responses":["#);
        for (index, (status, body, headers)) in self.replies.iter().enumerate() {
            json.put_slice(if index == 0 { br#"{"status":"# } else { br#",{"status":"# });
            json.put_slice(status.as_str().as_bytes());
            json.put_slice(br#","body":"#);
            json.put_slice(if body.is_empty() { b"null" } else { body });
            if *headers != ReplyHeaders::default() {
                json.put_slice(br#","headers":"#);
                append_json(&mut json, headers);
            }
            json.put_u8(b'}');
        }
        json.put_slice(b"]}");
        self.token.merge(&self.options.token);
        let Self { token, has_waited, .. } = self;
        HttpReply { token, has_waited, ..HttpReply::json(StatusCode::OK, json.into()) }
    }
}
