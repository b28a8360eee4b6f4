//! The nodes of this datacenter, each behind the same trait whether it is here or across QUIC.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use kidoku_model::Origin;
use kidoku_model::codec::Codec;
use kidoku_model::protocol::{Failure, Node, Request, Response};
use kidoku_net::{CallError, Caller, Callers, Directory, Endpoint, Purpose, Role};
use parking_lot::Mutex;

use crate::Settings;
use crate::read::hedge::Record;

pub struct Known {
    pub name: String,
    pub node: Arc<dyn Node>,
    pub record: Record,
}

struct Remote(Arc<Caller>);

impl Node for Remote {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
        Box::pin(async move {
            match self.0.call(&request.encode()).await {
                Ok(reply) => Response::decode(&reply)
                    .unwrap_or_else(|bad| Err(Failure::Lost(bad.to_string()))),
                Err(CallError::NotSent(_)) => Err(Failure::Elsewhere(None)),
                Err(lost) => Err(Failure::Lost(lost.to_string())),
            }
        })
    }
}

pub struct Nodes {
    known: Mutex<HashMap<String, Arc<Known>>>,
    /// `None` in tests, whose nodes are all local.
    network: Option<(Callers, Directory)>,
    origin: Origin,
}

impl Nodes {
    pub fn new(
        settings: &Settings,
        endpoint: Option<&Endpoint>,
        local: HashMap<String, Arc<dyn Node>>,
    ) -> Self {
        let known = local.into_iter().map(|(name, node)| {
            (name.clone(), Arc::new(Known { name, node, record: Record::default() }))
        });
        let network = endpoint.map(|endpoint| {
            (Callers::new(endpoint.clone(), Purpose::NodeCalls), endpoint.directory().clone())
        });
        Self { known: Mutex::new(known.collect()), network, origin: settings.origin }
    }

    pub fn named(&self, name: &str) -> Option<Arc<Known>> {
        let mut known = self.known.lock();
        if let Some((callers, ..)) = self.network.as_ref().filter(|_| !known.contains_key(name)) {
            let node = Arc::new(Remote(callers.to(name)));
            known.insert(
                name.to_owned(),
                Arc::new(Known { name: name.to_owned(), node, record: Record::default() }),
            );
        }
        known.get(name).cloned()
    }

    pub fn names(&self, of: Origin) -> Vec<String> {
        match &self.network {
            Some((_, directory)) => directory.names(Role::Node, of as usize),
            None => self.known.lock().keys().cloned().collect(),
        }
    }

    pub fn all(&self) -> Vec<Arc<Known>> {
        self.names(self.origin).iter().filter_map(|name| self.named(name)).collect()
    }
}
