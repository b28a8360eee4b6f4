//! `kidoku serve`: starts the named processes, and keeps them until a signal or a failing disk.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::FutureExt;
use futures_util::future::{join_all, select_all};
use kidoku_net::{Directory, Endpoint, Hello, PROTOCOL, Shape};
use kidoku_node::{Folder, Node, Witness, WitnessFolder};
use kidoku_proxy::{Listener, NodeListener, Proxy};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::settings::{Settings, Source};

/// How often the cluster's file is looked at, for processes that were added or taken out.
const WATCH_FILE_EVERY: Duration = Duration::from_secs(1);

struct Running {
    source: Source,
    shape: Shape,
    directory: Directory,
    endpoints: Vec<(String, Endpoint)>,
    nodes: Vec<(String, Arc<Node>)>,
    node_listeners: Vec<Arc<NodeListener>>,
    proxies: Vec<(String, Arc<Proxy>, Listener)>,
    witness: Option<(String, Witness)>,
}

pub async fn run(
    source: Source,
    names: &[String],
    on_start: impl FnOnce(&Settings) -> Result<()>,
) -> Result<()> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut hang_up = signal(SignalKind::hangup())?;
    // The usual soft limit of 1,024 files is fewer than a proxy's connections or a node's tables.
    rlimit::increase_nofile_limit(1 << 20).context("cannot raise the limit on open files")?;
    let settings = source.load()?;
    let running = Running::start(source, &settings, names).await?;
    on_start(&settings)?;

    let stop = CancellationToken::new();
    let serving = running
        .proxies
        .iter()
        .map(|(_, proxy, listener)| listener.serve(proxy.clone(), stop.cancelled()));
    let signals = async {
        loop {
            tokio::select! {
                _ = terminate.recv() => break,
                _ = interrupt.recv() => break,
                _ = hang_up.recv() => running.note_reload(running.reload()),
            }
        }
        tracing::info!("draining");
        stop.cancel();
    };
    let halts = running.nodes.iter().map(|(name, node)| {
        async move { format!("{name} stopped: {}", node.halted().await) }.boxed()
    });
    let halts = halts.chain(running.witness.iter().map(|(name, witness)| {
        async move { format!("{name} stopped: {}", witness.halted().await) }.boxed()
    }));
    tokio::select! {
        _ = async { tokio::join!(join_all(serving), signals) } => {}
        () = running.watch_file() => {}
        (cause, ..) = select_all(halts.chain([std::future::pending().boxed()])) => bail!(cause),
    }
    join_all(running.nodes.iter().map(|(_, node)| node.drain())).await;
    join_all(running.endpoints.iter().map(|(_, endpoint)| endpoint.close())).await;
    Ok(())
}

/// Takes every node's folder before any node starts, so that if one is refused, none is changed.
fn lock_all(nodes: &[kidoku_node::Settings]) -> Result<Vec<Folder>> {
    let failed = |node: &kidoku_node::Settings| format!("cannot start {}", node.name);
    for node in nodes {
        Folder::check(node).with_context(|| failed(node))?;
    }
    nodes.iter().map(|node| Folder::lock(node).with_context(|| failed(node))).collect()
}

impl Running {
    async fn start(source: Source, settings: &Settings, names: &[String]) -> Result<Self> {
        let processes = settings.processes();
        for name in names {
            let known: Vec<_> = processes.iter().map(|process| process.name.as_str()).collect();
            ensure!(
                known.contains(&&**name),
                "{name:?} is not in {}, which has {}",
                source.file.display(),
                known.join(", ")
            );
        }
        let directory = Directory::new(processes);
        let mut endpoints = Vec::new();
        let mut bind = |name: &str, address: &str| {
            let speaker = directory.listing(name).context("it is not in the cluster's file")?;
            let endpoint = Endpoint::bind(
                address,
                &settings.credentials(name),
                directory.clone(),
                Hello { protocol: PROTOCOL, shape: settings.shape(), speaker },
                settings.link.delay,
            )?;
            endpoints.push((name.to_owned(), endpoint.clone()));
            anyhow::Ok(endpoint)
        };

        let (mut nodes, mut node_listeners) = (Vec::new(), Vec::new());
        let listed: Vec<_> =
            settings.nodes.iter().filter(|node| names.contains(&node.name)).collect();
        let ours: Vec<_> = listed.iter().map(|node| settings.for_node(node)).collect();
        let witness = settings.witnesses.iter().find(|witness| names.contains(&witness.name));
        if let Some(witness) = witness {
            WitnessFolder::check(&settings.for_witness(witness))
                .with_context(|| format!("cannot start {}", witness.name))?;
        }
        // Before binding, so that a second process is told about the folder rather than the port.
        let folders = lock_all(&ours)?;
        let witness = witness.map(|witness| {
            let failed = || format!("cannot start {}", witness.name);
            let folder = WitnessFolder::lock(settings.for_witness(witness)).with_context(failed)?;
            let endpoint = bind(&witness.name, witness.bind.as_ref().unwrap_or(&witness.address))
                .with_context(failed)?;
            let started = Witness::start(folder, endpoint).with_context(failed)?;
            tracing::info!("{} is listening on {}", witness.name, witness.address);
            anyhow::Ok((witness.name.clone(), started))
        });
        let witness = witness.transpose()?;
        for ((node, ours), folder) in listed.into_iter().zip(ours).zip(folders) {
            let failed = || format!("cannot start {}", node.name);
            let endpoint = bind(&node.name, node.bind.as_ref().unwrap_or(&node.address))
                .with_context(failed)?;
            let started = Node::start(ours, folder, endpoint).await.with_context(failed)?;
            if let Some(http) = &node.http {
                let keys = settings.node_keys().with_context(failed)?;
                let listener = NodeListener::start(&node.name, started.clone(), http, keys).await;
                node_listeners.push(listener.with_context(failed)?);
            }
            nodes.push((node.name.clone(), started));
            tracing::info!("{} is listening on {}", node.name, node.address);
        }
        let mut proxies = Vec::new();
        for proxy in settings.proxies.iter().filter(|proxy| names.contains(&proxy.name)) {
            let (ours, failed) =
                (settings.for_proxy(proxy)?, || format!("cannot start {}", proxy.name));
            let listener = Listener::bind(&ours).await.with_context(failed)?;
            let endpoint = bind(&proxy.name, proxy.bind.as_ref().unwrap_or(&proxy.address))
                .with_context(failed)?;
            let local: HashMap<_, _> =
                nodes.iter().map(|(name, node)| (name.clone(), node.clone() as _)).collect();
            proxies.push((
                proxy.name.clone(),
                Proxy::start(ours, Some(endpoint), local).with_context(failed)?,
                listener,
            ));
            tracing::info!("{} is listening on {}", proxy.name, proxy.http);
        }
        Ok(Self {
            source,
            shape: settings.shape(),
            directory,
            endpoints,
            nodes,
            node_listeners,
            proxies,
            witness,
        })
    }

    /// A file of another shape would, for one, put each process in the wrong datacenter.
    fn load_again(&self) -> Result<Settings> {
        let settings = self.source.load()?;
        ensure!(
            settings.shape() == self.shape,
            "`cluster.id`, `cluster.datacenters`, `cluster.shards`, `failover.automatic` or the \
             witness's name has changed since the start"
        );
        Ok(settings)
    }

    fn reload(&self) -> Result<()> {
        let settings = self.load_again()?;
        for (name, proxy, listener) in &self.proxies {
            let listed = settings.proxies.iter().find(|proxy| proxy.name == *name);
            let listed = listed.with_context(|| format!("{name} is no longer listed"))?;
            listener.reload(proxy, &settings.for_proxy(listed)?)?;
        }
        for listener in &self.node_listeners {
            listener.reload(&settings.node_keys()?)?;
        }
        // After the listeners, which may refuse the file as a whole.
        for (name, endpoint) in &self.endpoints {
            endpoint.reload(&settings.credentials(name))?;
        }
        self.directory.replace(settings.processes());
        Ok(())
    }

    fn note_reload(&self, reloaded: Result<()>) {
        self.proxies.iter().for_each(|(_, proxy, _)| proxy.note_reload(reloaded.is_err()));
        self.node_listeners.iter().for_each(|listener| listener.note_reload(reloaded.is_err()));
        match reloaded {
            Ok(()) => tracing::info!("reloaded keys and certificates"),
            Err(error) => tracing::error!("kept the old keys and certificates: {error:#}"),
        }
    }

    async fn watch_file(&self) {
        let mut seen = None;
        loop {
            tokio::time::sleep(WATCH_FILE_EVERY).await;
            let modified =
                std::fs::metadata(&self.source.file).and_then(|file| file.modified()).ok();
            if std::mem::replace(&mut seen, modified) != modified {
                match self.load_again() {
                    Ok(settings) => self.directory.replace(settings.processes()),
                    Err(error) => {
                        tracing::warn!("ignoring a change to the cluster's file: {error:#}")
                    }
                }
            }
        }
    }
}
