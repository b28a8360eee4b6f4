//! One request, from hyper's types to a route and back.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, ETAG, EXPECT};
use http::request::Parts;
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, Version};
use http_body_util::{BodyExt, Either, Full, StreamBody};
use hyper::body::{Body as _, Frame, Incoming};
use kidoku_model::{Code, Refusal};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use super::route::Matched;
use super::services::Services;
use super::table::ROUTER;
use crate::events::keep_reconnecting;
use crate::http::{
    Access, Activity, Body, Gate, Handler, HttpReply, Keys, PREFERENCE_APPLIED, RequestOptions,
    ResponseBody, SMALL_REPLY_BYTES, Scope, Stale, TOKEN, drop_body, etag, gunzip, is_gzip,
};
use crate::observe::{CallLog, Capture, EndedCall, REQUEST_ID, is_traffic};

const CACHE: HeaderName = HeaderName::from_static("kidoku-cache");
const MONITOR: HeaderName = HeaderName::from_static("kidoku-monitor");
const MAX_REQUEST_BYTES: usize = 4 << 20;
/// An oversized body is read and dropped up to here, since a client that is still sending when
/// the socket closes never sees its 413.
const MAX_DRAINED_BYTES: usize = 64 << 20;
/// The request bodies that all clients together may have in memory.
const BODY_BUDGET: usize = 128 << 20;
/// A body that holds any one message is small. Those have a budget of their own, which large
/// uploads cannot use up.
const SMALL_BODY_BYTES: usize = 128 << 10;
const SMALL_BODY_BUDGET: usize = 64 << 20;

/// Checks a request's key, holds it to the proxy's limits, and runs its route. Health checks,
/// metrics and admin calls are exempt from the limits, so that they work under overload.
pub struct RequestHandler {
    pub services: Arc<Services>,
    pub gate: Arc<Gate>,
    capture: Option<Capture>,
    call_log: CallLog,
    requests: Semaphore,
    body_bytes: Semaphore,
    small_body_bytes: Semaphore,
}

/// What is known of a request once it has passed the key check and the limits.
#[derive(Default)]
struct Admitted {
    body: Option<Bytes>,
    stale: Stale,
    wait_until: Option<Instant>,
}

fn overloaded() -> Refusal {
    Refusal::unavailable("this proxy has too many requests under way")
}

impl RequestHandler {
    pub fn new(
        services: Services,
        keys: Keys,
        capture: Option<Capture>,
        max_requests: usize,
    ) -> Self {
        Self {
            services: Arc::new(services),
            gate: Gate::new(keys),
            capture,
            call_log: CallLog::default(),
            requests: Semaphore::new(max_requests),
            body_bytes: Semaphore::new(BODY_BUDGET),
            small_body_bytes: Semaphore::new(SMALL_BODY_BUDGET),
        }
    }
}

impl Handler for RequestHandler {
    async fn exchange(
        &self,
        request: Request<Incoming>,
        activity: &Arc<Activity>,
    ) -> Response<ResponseBody> {
        let ((head, body), began) = (request.into_parts(), Instant::now());
        let reply = match ROUTER.find(&head.method, head.uri.path()) {
            Ok(found) => {
                let (route, mut admitted) = (found.route, Admitted::default());
                let reply = self.serve(found, &head, body, &mut admitted, began, activity).await;
                // Only the route's pattern and the code are logged: the rest may be a user's text.
                let code = reply.as_ref().err().map(|refusal| refusal.code);
                let mut reply = reply.unwrap_or_else(|refusal| route.refuse(&refusal));
                if admitted.stale.was_applied() && !reply.status.is_server_error() {
                    reply = reply.with(PREFERENCE_APPLIED, "stale");
                }
                let took = began.elapsed();
                // Health checks fail and admin jobs are slow as a matter of course.
                if route.access.is_for_apps() || (route.access != Access::Anyone && code.is_some())
                {
                    self.call_log.note(&EndedCall {
                        method: &route.method,
                        route: route.path,
                        headers: &head.headers,
                        status: reply.status,
                        code,
                        took,
                        wait: admitted.wait_until.map(|until| until - began).unwrap_or_default(),
                    });
                }
                tracing::debug!(
                    status = reply.status.as_u16(),
                    code = code.map(tracing::field::debug),
                    cache = reply.cache.map(|cache| cache.as_str()),
                    ?took,
                    "{} {}",
                    route.method,
                    route.path
                );
                self.services.metrics.observe(route.index, &route.method, route.path, &reply, took);
                if is_traffic(route.path) && !head.headers.contains_key(MONITOR) {
                    // A refusal does not say whether a wait came before it.
                    let has_waited =
                        reply.has_waited || (code.is_some() && admitted.wait_until.is_some());
                    self.services.meter.count(&reply, (!has_waited).then_some(took));
                }
                if let (Some(capture), Some(body)) = (&self.capture, &admitted.body) {
                    capture.record(route.path, &head, body, &reply, took);
                }
                match reply.status {
                    StatusCode::SERVICE_UNAVAILABLE if route.streams_events() => {
                        keep_reconnecting(reply, &head.headers)
                    }
                    _ => reply,
                }
            }
            Err(reply) => *reply,
        };
        self.respond(reply, &head, activity)
    }
}

impl RequestHandler {
    async fn serve(
        &self,
        found: Matched<'_, '_>,
        head: &Parts,
        body: Incoming,
        admitted: &mut Admitted,
        began: Instant,
        activity: &Activity,
    ) -> Result<HttpReply, Refusal> {
        let (services, needed) = (&self.services, found.route.access);
        let access = self.gate.admit(head, needed)?;
        let deadline = began + services.cluster.timeout;
        let is_limited = needed.is_for_apps();
        let (body, _bytes) = match body.is_end_stream() {
            true => (Bytes::new(), None),
            false => timeout_at(deadline, self.read_body(head, body, is_limited)).await.map_err(
                |_| Refusal::new(Code::RequestTimeout, "the request's body did not arrive in time"),
            )??,
        };
        let _busy = activity.busy();
        let _request = is_limited
            .then(|| self.requests.try_acquire())
            .transpose()
            .map_err(|_| overloaded())?;
        let (body, _unpacked_bytes) = self.unpack(head, body, is_limited)?;
        let body = admitted.body.insert(body);
        let mut options =
            RequestOptions::new(access, deadline).with_headers(&head.headers, &services.seal)?;
        (admitted.stale, admitted.wait_until) = (options.stale.clone(), options.wait_until);
        // Over HTTP/2, hyper itself drops a call that its client has given up.
        let is_watched = head.version < Version::HTTP_2;
        if options.wait_until.is_some() && is_watched {
            options.socket = activity.socket.clone();
        }
        let action = found.plan(services, head.uri.query().unwrap_or_default(), body, &options)?;
        let subjects = action.subjects(&options);
        services.insights.count_request(&subjects);
        let is_app_read = is_limited && head.method.is_safe();
        let reply = {
            let performed = pin!(action.perform(services, &options));
            tokio::select! {
                biased;
                reply = performed => reply,
                () = activity.socket.given_up(), if is_watched && is_app_read => {
                    Err(Refusal::unavailable("the client closed its connection during the read"))
                }
            }
        };
        services.insights.count_reply(subjects, &reply);
        let mut reply = reply?;
        // A stream of events has no end of its own, so it would outlive its key.
        reply.body = match reply.body {
            Body::Stream(events) if found.route.streams_events() => Body::Stream(
                events.take_until(self.gate.clone().revoked(head.clone(), needed)).boxed(),
            ),
            body => body,
        };
        let is_large = matches!(&reply.body, Body::Whole(body) if body.len() > SMALL_REPLY_BYTES);
        if is_large && is_app_read {
            services.replies.admit()?;
        }
        if reply.token.is_present() {
            reply.token.merge(&options.token);
            reply.token.follow_splits(|shard| services.cluster.is_split(shard));
            reply.token.shed(|shard| services.cluster.shard(shard).settled.position());
        }
        Ok(reply)
    }

    async fn read_body(
        &self,
        head: &Parts,
        mut body: Incoming,
        is_limited: bool,
    ) -> Result<(Bytes, Option<SemaphorePermit<'_>>), Refusal> {
        let too_large = || Refusal::new(Code::TooLarge, "a request may hold at most 4 MiB");
        let announced = body.size_hint().lower().try_into().unwrap_or(usize::MAX);
        if announced > MAX_DRAINED_BYTES
            || (announced > MAX_REQUEST_BYTES && head.headers.contains_key(EXPECT))
        {
            return Err(too_large());
        }
        let (mut chunks, mut size, mut budget) = (Vec::new(), 0, None::<SemaphorePermit<'_>>);
        while size <= MAX_DRAINED_BYTES
            && let Some(frame) = body.frame().await
        {
            let frame = frame.map_err(|cause| {
                Refusal::invalid(format!("the request's body is broken: {cause}"))
            })?;
            let chunk = frame.into_data().unwrap_or_default();
            size += chunk.len();
            if size.max(announced) > MAX_REQUEST_BYTES {
                continue;
            }
            // A body that came in one piece lies in the connection's own buffer.
            if chunks.is_empty() && body.is_end_stream() {
                return Ok((chunk, None));
            }
            if is_limited {
                // Taken anew, since a body that grows may move from one budget to the other.
                drop(budget.take());
                budget = Some(self.hold_body(size, size.max(announced))?);
            }
            chunks.extend_from_slice(&chunk);
        }
        if size > MAX_REQUEST_BYTES { Err(too_large()) } else { Ok((chunks.into(), budget)) }
    }

    /// What a compressed body unpacks to counts against the same limits as a plain one.
    fn unpack(
        &self,
        head: &Parts,
        body: Bytes,
        is_limited: bool,
    ) -> Result<(Bytes, Option<SemaphorePermit<'_>>), Refusal> {
        if body.is_empty() || !is_gzip(&head.headers)? {
            return Ok((body, None));
        }
        let body = gunzip(&body, MAX_REQUEST_BYTES)?;
        let budget = is_limited.then(|| self.hold_body(body.len(), body.len()));
        Ok((body.into(), budget.transpose()?))
    }

    /// Counts `bytes` of a body that is known to have at least `length`.
    fn hold_body(&self, bytes: usize, length: usize) -> Result<SemaphorePermit<'_>, Refusal> {
        let is_small = length <= SMALL_BODY_BYTES;
        let budget = if is_small { &self.small_body_bytes } else { &self.body_bytes };
        budget.try_acquire_many(bytes as u32).map_err(|_| overloaded())
    }

    fn respond(
        &self,
        reply: HttpReply,
        head: &Parts,
        activity: &Arc<Activity>,
    ) -> Response<ResponseBody> {
        let mut length = None;
        let mut response = Response::new(match reply.body {
            Body::Whole(bytes) if bytes.len() > SMALL_REPLY_BYTES => {
                length = Some((CONTENT_LENGTH, bytes.len().into()));
                let frames = self.services.replies.send(bytes).map(|piece| piece.map(Frame::data));
                Either::Right(StreamBody::new(futures_util::stream::iter(frames).boxed()))
            }
            Body::Whole(bytes) => Either::Left(Full::new(bytes)),
            Body::Stream(chunks) => {
                // A stream counts as active only while its reader takes what it is sent.
                let activity = activity.clone();
                let frames =
                    chunks.inspect(move |_| activity.touch()).map(|chunk| chunk.map(Frame::data));
                Either::Right(StreamBody::new(frames.boxed()))
            }
        });
        *response.status_mut() = reply.status;
        let headers = response.headers_mut();
        if reply.status != StatusCode::NO_CONTENT {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(reply.content_type));
        }
        if reply.token.is_present()
            && let Ok(token) = self.services.seal.token(Scope::TOKEN, &reply.token).try_into()
        {
            headers.insert(TOKEN, token);
        }
        if let Some(tag) = reply.tag.and_then(|tag| etag(tag).try_into().ok()) {
            headers.insert(ETAG, tag);
        }
        if let Some(cache) = reply.cache {
            headers.insert(CACHE, HeaderValue::from_static(cache.as_str()));
        }
        if let Some(id) = head.headers.get(REQUEST_ID) {
            headers.insert(REQUEST_ID, id.clone());
        }
        if head.version < Version::HTTP_2 && self.services.stopping.is_cancelled() {
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        headers.extend(reply.headers.into_iter().chain(length));
        if head.method == Method::HEAD && head.version == Version::HTTP_2 {
            drop_body(&mut response);
        }
        response
    }
}
