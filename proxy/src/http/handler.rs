//! What a listening socket hands its requests to.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use http::header::CONTENT_LENGTH;
use http::{Request, Response};
use http_body_util::{Either, Full, StreamBody};
use hyper::body::{Body as _, Frame, Incoming};

use super::connections::Activity;

pub type ResponseBody =
    Either<Full<Bytes>, StreamBody<BoxStream<'static, io::Result<Frame<Bytes>>>>>;

pub trait Handler: Send + Sync + 'static {
    fn exchange(
        &self,
        request: Request<Incoming>,
        activity: &Arc<Activity>,
    ) -> impl Future<Output = Response<ResponseBody>> + Send;
}

/// Makes the reply to a `GET` into that to a `HEAD`, which hyper does only over HTTP/1.
pub fn drop_body(response: &mut Response<ResponseBody>) {
    let body = std::mem::replace(response.body_mut(), Either::Left(Full::default()));
    if let Some(length) = body.size_hint().exact().filter(|length| *length > 0) {
        response.headers_mut().insert(CONTENT_LENGTH, length.into());
    }
}
