//! The nodes of this datacenter, each behind the same trait whether it is here or across QUIC.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::protocol::{Call, Node, RefusedPeer, Request, Response};
use kidoku_model::{Origin, ShardId};
use kidoku_net::{Caller, Callers, Endpoint, Purpose, Role};
use parking_lot::Mutex;

use super::backoff::Backoff;

pub struct NodeHandle {
    pub name: String,
    pub backoff: Backoff,
    node: Arc<dyn Node>,
}

impl NodeHandle {
    fn new(name: String, node: Arc<dyn Node>) -> Arc<Self> {
        Arc::new(Self { name, backoff: Backoff::default(), node })
    }

    pub async fn call(&self, shard: ShardId, call: Call, timeout: Duration) -> Response {
        self.node.call(Request { shard, patience: timeout.into(), call }).await
    }
}

struct RemoteNode(Arc<Caller>);

impl Node for RemoteNode {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
        Box::pin(async move { self.0.call_node(&request).await })
    }
}

pub struct Nodes {
    handles: Mutex<HashMap<String, Arc<NodeHandle>>>,
    /// `None` in tests, whose nodes are all local.
    network: Option<(Callers, Endpoint)>,
    origin: Origin,
}

impl Nodes {
    pub fn new(
        origin: Origin,
        endpoint: Option<&Endpoint>,
        local: HashMap<String, Arc<dyn Node>>,
    ) -> Self {
        let handles =
            local.into_iter().map(|(name, node)| (name.clone(), NodeHandle::new(name, node)));
        let network = endpoint
            .map(|endpoint| (Callers::new(endpoint.clone(), Purpose::NodeCalls), endpoint.clone()));
        Self { handles: Mutex::new(handles.collect()), network, origin }
    }

    pub fn named(&self, name: &str) -> Option<Arc<NodeHandle>> {
        let mut handles = self.handles.lock();
        if let Some((callers, ..)) = self.network.as_ref().filter(|_| !handles.contains_key(name)) {
            let node = Arc::new(RemoteNode(callers.to(name)));
            handles.insert(name.to_owned(), NodeHandle::new(name.to_owned(), node));
        }
        handles.get(name).cloned()
    }

    pub fn names(&self, of: Origin) -> Vec<String> {
        match &self.network {
            Some((_, endpoint)) => endpoint.directory().names(Role::Node, of as usize),
            None => self.handles.lock().keys().cloned().collect(),
        }
    }

    /// The nodes and proxies that this proxy cannot work with.
    pub fn refused(&self) -> Vec<RefusedPeer> {
        self.network.iter().flat_map(|(_, endpoint)| endpoint.refused()).collect()
    }

    /// `failure`, followed by its likely cause if one of this datacenter's nodes is refused.
    pub fn explain(&self, failure: String) -> String {
        match &self.network {
            Some((_, endpoint)) => endpoint.explain(&failure, self.origin as usize),
            None => failure,
        }
    }

    pub fn all(&self) -> Vec<Arc<NodeHandle>> {
        self.names(self.origin).iter().filter_map(|name| self.named(name)).collect()
    }
}
