//! One request, from hyper's types to a route and back.

use std::io;
use std::sync::Arc;

use arc_swap::ArcSwap;
use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use http::header::{CONNECTION, CONTENT_TYPE, EXPECT};
use http::request::Parts;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode, Version};
use http_body_util::{BodyExt, Either, Full, StreamBody};
use hyper::body::{Body as _, Frame, Incoming};
use kidoku_model::{Code, Refusal};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use super::route::Matched;
use super::services::Services;
use super::table::ROUTER;
use crate::http::{Access, Activity, Body, HttpReply, Keys, RequestOptions, Scope, TOKEN};
use crate::observe::Capture;

const CACHE: HeaderName = HeaderName::from_static("kidoku-cache");
const MAX_REQUEST_BYTES: usize = 4 << 20;
/// An oversized body is read and dropped up to here, since a client that is still sending when
/// the socket closes never sees its 413.
const MAX_DRAINED_BYTES: usize = 64 << 20;
/// The request bodies that all clients together may have in memory.
const BODY_BUDGET: usize = 128 << 20;

type ResponseBody = Either<Full<Bytes>, StreamBody<BoxStream<'static, io::Result<Frame<Bytes>>>>>;

/// Checks a request's key, holds it to the proxy's limits, and runs its route. Health checks and
/// admin calls are exempt from the limits, so that they work under overload.
pub struct RequestHandler {
    pub services: Arc<Services>,
    keys: ArcSwap<Keys>,
    capture: Option<Capture>,
    requests: Semaphore,
    body_bytes: Semaphore,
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
            keys: ArcSwap::from_pointee(keys),
            capture,
            requests: Semaphore::new(max_requests),
            body_bytes: Semaphore::new(BODY_BUDGET),
        }
    }

    pub fn replace_keys(&self, keys: Keys) {
        self.keys.store(Arc::new(keys));
    }

    pub async fn exchange(
        &self,
        request: Request<Incoming>,
        activity: &Arc<Activity>,
    ) -> Response<ResponseBody> {
        let ((head, body), began) = (request.into_parts(), Instant::now());
        let served = match ROUTER.find(&head.method, head.uri.path()) {
            Ok(found) => {
                let (route, mut admitted) = (found.route, None);
                let served = self.serve(found, &head, body, &mut admitted, began, activity).await;
                let served = served.unwrap_or_else(|refusal| route.refuse(&refusal));
                self.services.metrics.observe(
                    route.index,
                    &route.method,
                    route.path,
                    &served,
                    began.elapsed(),
                );
                if let (Some(capture), Some(body)) = (&self.capture, &admitted) {
                    capture.record(route.path, &head, body, &served, began.elapsed());
                }
                served
            }
            Err(served) => *served,
        };
        self.respond(served, head.version, activity)
    }

    /// Leaves the request's body in `admitted` once it has passed the key check and the limits.
    async fn serve(
        &self,
        found: Matched<'_, '_>,
        head: &Parts,
        body: Incoming,
        admitted: &mut Option<Bytes>,
        began: Instant,
        activity: &Activity,
    ) -> Result<HttpReply, Refusal> {
        let (services, needed) = (&self.services, found.route.access);
        let access =
            if needed == Access::Anyone { needed } else { self.keys.load().access(head)? };
        access.admit(needed)?;
        let deadline = began + services.cluster.timeout;
        let is_limited = needed == Access::App;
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
        let body = admitted.insert(body);
        let mut options =
            RequestOptions::new(access, deadline).with_headers(&head.headers, &services.seal)?;
        let action = found.plan(services, head.uri.query().unwrap_or_default(), body, &options)?;
        let subjects = action.subjects(&options);
        services.insights.count_request(&subjects);
        let served = action.perform(services, &options).await;
        services.insights.count_reply(subjects, &served);
        let mut served = served?;
        if !served.token.is_empty() {
            served.token.merge(&std::mem::take(&mut options.token));
        }
        Ok(served)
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
                let permit = self
                    .body_bytes
                    .try_acquire_many(chunk.len() as u32)
                    .map_err(|_| overloaded())?;
                match &mut budget {
                    Some(budget) => budget.merge(permit),
                    None => budget = Some(permit),
                }
            }
            chunks.extend_from_slice(&chunk);
        }
        if size > MAX_REQUEST_BYTES { Err(too_large()) } else { Ok((chunks.into(), budget)) }
    }

    fn respond(
        &self,
        served: HttpReply,
        version: Version,
        activity: &Arc<Activity>,
    ) -> Response<ResponseBody> {
        let mut response = Response::new(match served.body {
            Body::Whole(bytes) => Either::Left(Full::new(bytes)),
            Body::Stream(chunks) => {
                // A stream counts as active only while its reader takes what it is sent.
                let activity = activity.clone();
                let frames =
                    chunks.inspect(move |_| activity.touch()).map(|chunk| chunk.map(Frame::data));
                Either::Right(StreamBody::new(frames.boxed()))
            }
        });
        *response.status_mut() = served.status;
        let headers = response.headers_mut();
        if served.status != StatusCode::NO_CONTENT {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(served.content_type));
        }
        if !served.token.is_empty()
            && let Ok(token) = self.services.seal.token(Scope::TOKEN, &served.token).try_into()
        {
            headers.insert(TOKEN, token);
        }
        if let Some(cache) = served.cache {
            headers.insert(CACHE, HeaderValue::from_static(cache.as_str()));
        }
        if version < Version::HTTP_2 && self.services.stopping.is_cancelled() {
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        headers.extend(served.headers);
        response
    }
}
