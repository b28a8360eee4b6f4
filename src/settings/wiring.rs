//! The settings, as each crate takes them.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use http::{HeaderMap, HeaderName, HeaderValue, Uri};
use kidoku_model::{CartPolicy, Origin, Policy};
use kidoku_net::{Credentials, Process, Role, Shape};
use kidoku_proxy::{BackendSettings, CaptureSettings, LaneLimits};

use super::Settings;
use super::file::{Cluster, Node, Proxy, UnknownItems, Witness};

impl Settings {
    fn origin(&self, datacenter: &str) -> Origin {
        if self.cluster.datacenters[0] == datacenter { Origin::First } else { Origin::Second }
    }

    pub fn shape(&self) -> Shape {
        let Cluster { id, datacenters, shards, .. } = &self.cluster;
        let witness = self.witnesses.first().filter(|_| self.failover.automatic);
        let witness = witness.map(|witness| witness.name.clone());
        Shape { id: id.clone(), datacenters: datacenters.clone(), shards: *shards, witness }
    }

    fn failover_after(&self) -> Option<Duration> {
        self.failover.automatic.then_some(self.failover.after)
    }

    pub fn processes(&self) -> Vec<Process> {
        let process = |role, name: &str, datacenter: &str, address: &str| Process {
            name: name.to_owned(),
            role,
            datacenter: self.origin(datacenter) as usize,
            datacenter_name: datacenter.to_owned(),
            address: address.to_owned(),
        };
        let nodes = self
            .nodes
            .iter()
            .map(|node| process(Role::Node, &node.name, &node.datacenter, &node.address));
        let proxies = self
            .proxies
            .iter()
            .map(|proxy| process(Role::Proxy, &proxy.name, &proxy.datacenter, &proxy.address));
        let witnesses = self.witnesses.iter().map(|witness| Process {
            datacenter: Origin::BOTH.len(),
            ..process(Role::Witness, &witness.name, "", &witness.address)
        });
        nodes.chain(proxies).chain(witnesses).collect()
    }

    pub fn certs(&self) -> PathBuf {
        self.folder.join(&self.tls.certs)
    }

    pub fn credentials(&self, process: &str) -> Credentials {
        let listed = self
            .tls
            .ca
            .as_ref()
            .map(|files| files.0.iter().map(|file| self.folder.join(file)).collect());
        Credentials {
            authorities: listed.unwrap_or_else(|| vec![self.certs().join("ca.pem")]),
            certificate: self.certs().join(format!("{process}.pem")),
            key: self.certs().join(format!("{process}.key")),
        }
    }

    fn data_folder(&self, process: &str, given: Option<&PathBuf>) -> PathBuf {
        self.folder.join(given.cloned().unwrap_or_else(|| ["data", process].iter().collect()))
    }

    pub fn for_witness(&self, witness: &Witness) -> kidoku_node::WitnessSettings {
        kidoku_node::WitnessSettings {
            cluster: self.cluster.id.clone(),
            datacenters: self.cluster.datacenters.clone(),
            shards: self.cluster.shards,
            folder: self.data_folder(&witness.name, witness.data.as_ref()),
        }
    }

    pub fn for_node(&self, node: &Node) -> kidoku_node::Settings {
        kidoku_node::Settings {
            name: node.name.clone(),
            cluster: self.cluster.id.clone(),
            folder: self.data_folder(&node.name, node.data.as_ref()),
            shards: self.cluster.shards,
            replicas: self.cluster.replicas,
            replace_after: self.cluster.replace_after,
            policy: Policy {
                origin: self.origin(&node.datacenter),
                paired: self.cluster.datacenters.len() == 2,
                failover_after: self.failover_after().map(Into::into),
                step: Policy::STEP,
                carts: CartPolicy {
                    takes_unknown_items: self.cart.unknown_items == UnknownItems::External,
                    keep: self.cart.keep.into(),
                    hot_per_second: self.cart.hot_per_second,
                },
            },
            max_skew: self.clock.max_skew,
            wal_keep: self.wal.keep.as_u64(),
            events_keep: self.events.keep,
            wal_segment: self.wal.segment.as_u64(),
            memtable_bytes: self.storage.memtables.as_u64(),
            block_cache_bytes: self.storage.block_cache.as_u64(),
        }
    }

    pub(super) fn backend(&self) -> Result<Option<BackendSettings>> {
        let backend = &self.cart.backend;
        let Some(url) = &backend.url else { return Ok(None) };
        let url =
            url.parse().ok().filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")));
        let url = url.context("`cart.backend.url` must be an http:// or https:// URL")?;
        let mut headers = HeaderMap::new();
        for (name, value) in &backend.headers {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, mut value) = header.with_context(|| {
                format!("{name:?} in `cart.backend.headers` cannot be sent as a header")
            })?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        let ca = backend.ca.as_ref().map(|path| self.folder.join(path));
        let (timeout, is_idempotent) = (backend.timeout, backend.idempotent);
        Ok(Some(BackendSettings { url, timeout, is_idempotent, headers, ca }))
    }

    pub fn for_proxy(&self, proxy: &Proxy) -> Result<kidoku_proxy::Settings> {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| self.folder.join(path));
        Ok(kidoku_proxy::Settings {
            name: proxy.name.clone(),
            cluster: self.cluster.id.clone(),
            datacenters: self.cluster.datacenters.clone(),
            origin: self.origin(&proxy.datacenter),
            shards: self.cluster.shards,
            listen: proxy.http.clone(),
            tls: path(&self.proxy.tls.cert).zip(path(&self.proxy.tls.key)),
            keys: self.proxy_keys()?,
            deadline: self.proxy.deadline,
            max_skew: self.clock.max_skew,
            failover_after: self.failover_after(),
            hedge: self.proxy.hedge,
            max_connections: self.proxy.max_connections,
            capture: path(&self.proxy.capture)
                .map(|file| CaptureSettings { file, max_bytes: self.proxy.capture_size.as_u64() }),
            cache_ttl: self.cache.ttl,
            cache_bytes: self.cache.size.as_u64(),
            backend: self.backend()?,
            lanes: [&self.cart.lanes.normal, &self.cart.lanes.hot]
                .map(|lane| LaneLimits { rate: lane.rate, concurrency: lane.concurrency }),
            bot_per_minute: self.insights.bot_per_minute,
        })
    }
}
