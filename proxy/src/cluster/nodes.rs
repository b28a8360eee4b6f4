//! The nodes of this datacenter, each behind the same trait whether it is here or across QUIC.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use kidoku_model::protocol::{Call, Node, RefusedPeer, Request, Response};
use kidoku_model::{Origin, ShardId};
use kidoku_net::{Caller, Callers, Endpoint, Purpose, Role};
use parking_lot::Mutex;

use super::backoff::Backoff;
use super::traffic::Traffic;

/// What calls are counted by. A `poll` is for a feed or for events.
const CALL_KINDS: [&str; 4] = ["read", "write", "poll", "other"];

pub struct NodeHandle {
    pub name: String,
    pub backoff: Backoff,
    calls: [AtomicU64; CALL_KINDS.len()],
    node: Arc<dyn Node>,
}

impl NodeHandle {
    fn new(name: String, node: Arc<dyn Node>) -> Arc<Self> {
        Arc::new(Self { name, backoff: Backoff::default(), calls: Default::default(), node })
    }

    /// How many calls of each kind this proxy has made to it.
    pub fn calls(&self) -> impl Iterator<Item = (&'static str, u64)> {
        CALL_KINDS.into_iter().zip(self.calls.iter().map(|count| count.load(Relaxed)))
    }

    pub async fn call(&self, shard: ShardId, call: Call, timeout: Duration) -> Response {
        let [reads, writes, polls, others] = &self.calls;
        let count = match call {
            Call::Read { .. } | Call::ReadEach(_) | Call::IsUnchanged { .. } => reads,
            Call::Write { .. } => writes,
            Call::Feed { .. } | Call::Events { .. } => polls,
            Call::Position | Call::ReadPeer(_) | Call::Admin(_) => others,
        };
        count.fetch_add(1, Relaxed);
        self.node.call(Request { shard, patience: timeout.into(), call }).await
    }
}

/// A stream for each kind of [`Traffic`].
struct RemoteNode<S>([S; Traffic::KINDS]);

impl<S: Node> Node for RemoteNode<S> {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
        self.0[Traffic::of(&request.call) as usize].call(request)
    }
}

struct CallStream(Arc<Caller>);

impl Node for CallStream {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
        Box::pin(async move { self.0.call_node(&request).await })
    }
}

pub struct Nodes {
    handles: Mutex<HashMap<String, Arc<NodeHandle>>>,
    /// `None` in tests, whose nodes are all local.
    network: Option<([Callers; Traffic::KINDS], Endpoint)>,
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
        let network = endpoint.map(|endpoint| {
            let callers = |_| Callers::new(endpoint.clone(), Purpose::NodeCalls);
            (std::array::from_fn(callers), endpoint.clone())
        });
        Self { handles: Mutex::new(handles.collect()), network, origin }
    }

    pub fn named(&self, name: &str) -> Option<Arc<NodeHandle>> {
        let mut handles = self.handles.lock();
        if let Some((callers, ..)) = self.network.as_ref().filter(|_| !handles.contains_key(name)) {
            let node =
                Arc::new(RemoteNode(callers.each_ref().map(|kind| CallStream(kind.to(name)))));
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

    pub fn lists_witness(&self) -> bool {
        self.network.iter().any(|(_, endpoint)| endpoint.directory().witness().is_some())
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

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use kidoku_model::chat::ChatQuery;
    use kidoku_model::protocol::{Failure, Freshness};
    use kidoku_model::{Position, Query};

    use super::*;

    /// A stream that answers only a call with none ahead of it.
    #[derive(Default)]
    struct Clogged(Mutex<usize>);

    impl Node for Clogged {
        fn call(&self, _: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
            let mut calls = self.0.lock();
            *calls += 1;
            match *calls {
                1 => std::future::ready(Err(Failure::Elsewhere(None))).boxed(),
                _ => std::future::pending().boxed(),
            }
        }
    }

    #[test]
    fn long_lists_hold_up_no_short_list_and_no_list_a_small_call() {
        let read = |query| Call::Read {
            query: Query::Chat("lunch".parse().unwrap(), query),
            after: Position::default(),
            freshness: Freshness::Fresh,
        };
        let list = |limit| {
            read(ChatQuery::Changes {
                since: None,
                viewer: None,
                include: Default::default(),
                limit,
            })
        };
        let write = Call::Write {
            commands: Vec::new(),
            after: Position::default(),
            durability: Default::default(),
        };
        for small in [write, read(ChatQuery::Chat), Call::Feed { after: None }] {
            let node = RemoteNode::<Clogged>(Default::default());
            let node = NodeHandle::new("node".to_owned(), Arc::new(node));
            let is_first =
                |call| node.call(ShardId::WHOLE, call, Duration::ZERO).now_or_never().is_some();
            let calls = [list(1_000), list(1_000), list(50), list(50), small];
            assert_eq!(calls.map(is_first), [true, false, true, false, true]);
        }
    }
}
