//! A node's own `/healthz`, `/readyz` and `/metrics`, for watching it while no proxy reaches it.
//!
//! It runs in the node's process. It is in this crate since it shares a proxy's sockets, keys and metrics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use http::header::{ALLOW, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use kidoku_model::protocol::{self, Admin, Answer, Call, Node, NodeStatus};
use kidoku_model::{Code, Refusal, ShardId};
use serde_json::json;

use super::socket::Listener;
use crate::cluster::unexpected_answer;
use crate::http::{
    Access, Activity, Body, Gate, Handler, HttpReply, Keys, ResponseBody, drop_body,
};
use crate::lifecycle::StartError;
use crate::observe::NodeScrape;

const MAX_CONNECTIONS: usize = 256;
const DEADLINE: Duration = Duration::from_secs(1);

pub struct NodeListener {
    listener: Listener,
    routes: Arc<Routes>,
}

struct Routes {
    name: String,
    node: Arc<dyn Node>,
    gate: Arc<Gate>,
    reload_failed: AtomicBool,
}

impl NodeListener {
    /// Serves for as long as the process runs, and so can say that the node is stopping.
    pub async fn start(
        name: &str,
        node: Arc<dyn Node>,
        listen: &str,
        keys: Keys,
    ) -> Result<Arc<Self>, StartError> {
        let listener = Listener::open(listen, &keys, None).await?;
        let (name, gate) = (name.to_owned(), Gate::new(keys));
        let routes = Arc::new(Routes { name, node, gate, reload_failed: false.into() });
        let started = Arc::new(Self { listener, routes });
        tokio::spawn(started.clone().serve());
        Ok(started)
    }

    async fn serve(self: Arc<Self>) {
        self.listener.run(&self.routes, MAX_CONNECTIONS, DEADLINE, std::future::pending()).await;
    }

    pub fn reload(&self, keys: &Keys) -> Result<(), StartError> {
        self.listener.replace(&self.routes.gate, keys, None)
    }

    /// For `/metrics`.
    pub fn note_reload(&self, has_failed: bool) {
        self.routes.reload_failed.store(has_failed, Relaxed);
    }
}

impl Routes {
    async fn answer(&self, head: &Parts) -> Result<HttpReply, Refusal> {
        if !matches!(head.method, Method::GET | Method::HEAD) {
            let refusal = Refusal::new(Code::MethodNotAllowed, "a node takes only GET");
            return Ok(
                HttpReply::problem(&refusal, StatusCode::METHOD_NOT_ALLOWED).with(ALLOW, "GET")
            );
        }
        // A balancer that asks `/readyz?for=carts` here has the wrong address, and must not get a 200.
        if head.uri.query().is_some_and(|query| !query.is_empty()) {
            return Err(Refusal::invalid("a node's routes take no query"));
        }
        let well = || Ok(HttpReply::ok(&json!({ "ok": true })));
        match head.uri.path() {
            "/healthz" => well(),
            "/readyz" => match self.status().await?.unready {
                None => well(),
                Some(why) => {
                    Err(Refusal::unavailable(format!("{} is not ready: {why}", self.name)))
                }
            },
            "/metrics" => {
                self.gate.admit(head, Access::Metrics)?;
                let (status, reload_failed) =
                    (self.status().await?, self.reload_failed.load(Relaxed));
                NodeScrape { name: self.name.clone(), status, reload_failed }.into_reply()
            }
            _ => Err(Refusal::new(
                Code::NotFound,
                "a node serves only /healthz, /readyz and /metrics; call a proxy",
            )),
        }
    }

    async fn status(&self) -> Result<NodeStatus, Refusal> {
        let call = Call::Admin(Admin::Node);
        let request = protocol::Request { shard: ShardId::WHOLE, patience: DEADLINE.into(), call };
        match self.node.call(request).await {
            Ok(Answer::Node(status)) => Ok(status),
            _ => Err(unexpected_answer()),
        }
    }
}

impl Handler for Routes {
    async fn exchange(
        &self,
        request: Request<Incoming>,
        activity: &Arc<Activity>,
    ) -> Response<ResponseBody> {
        let (_busy, (head, _)) = (activity.busy(), request.into_parts());
        let reply = self.answer(&head).await.unwrap_or_else(HttpReply::from);
        let mut response = Response::new(Either::Left(match reply.body {
            Body::Whole(bytes) => Full::new(bytes),
            Body::Stream(_) => Full::default(),
        }));
        *response.status_mut() = reply.status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(reply.content_type));
        response.headers_mut().extend(reply.headers);
        if head.method == Method::HEAD {
            drop_body(&mut response);
        }
        response
    }
}
