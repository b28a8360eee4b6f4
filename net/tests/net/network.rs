//! Authorities, a directory and endpoints for a test.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use kidoku_net::{
    Authority, CallError, Callers, Credentials, Directory, Endpoint, Hello, PROTOCOL, Process,
    Purpose, Role, Shape, serve_calls,
};
use tempfile::TempDir;

use crate::ports::Ports;

pub struct Network {
    folder: TempDir,
    directory: Directory,
    processes: Mutex<Vec<Process>>,
    authorities: [Authority; 2],
    ports: Ports,
    ports_taken: AtomicU16,
}

impl Network {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let authorities = [0, 1].map(|number| {
            let identity = Authority::create(&format!("ca{number}")).unwrap();
            std::fs::write(folder.path().join(format!("ca{number}")), &identity.certificate)
                .unwrap();
            Authority::load(&identity).unwrap()
        });
        Self {
            folder,
            directory: Directory::new(Vec::new()),
            processes: Mutex::default(),
            authorities,
            ports: Ports::reserve(),
            ports_taken: AtomicU16::default(),
        }
    }

    fn file(&self, name: String, contents: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn credentials(&self, name: &str, issuer: usize, trusts: &[usize]) -> Credentials {
        let identity = self.authorities[issuer].issue(name).unwrap();
        Credentials {
            authorities: trusts.iter().map(|n| self.folder.path().join(format!("ca{n}"))).collect(),
            certificate: self.file(format!("{name}.pem"), &identity.certificate),
            key: self.file(format!("{name}.key"), &identity.key),
        }
    }

    pub fn hello(&self, name: &str) -> Hello {
        let datacenters = vec!["tokyo".to_owned(), "osaka".to_owned()];
        let witness = Some("witness0".to_owned());
        let shape = Shape { id: "ours".to_owned(), datacenters, shards: 4, witness };
        Hello { protocol: PROTOCOL, shape, speaker: self.directory.listing(name).unwrap() }
    }

    pub fn bind(&self, address: &str, credentials: &Credentials, hello: Hello) -> Endpoint {
        Endpoint::bind(address, credentials, self.directory.clone(), hello, Duration::ZERO).unwrap()
    }

    pub fn endpoint(&self, name: &str, address: &str, issuer: usize, trusts: &[usize]) -> Endpoint {
        self.bind(address, &self.credentials(name, issuer, trusts), self.hello(name))
    }

    /// An ordinary process, which echoes calls.
    pub fn start(&self, name: &str, address: &str) -> Endpoint {
        serve_echo(self.endpoint(name, address, 0, &[0]))
    }

    pub fn processes(&self) -> Vec<Process> {
        self.processes.lock().unwrap().clone()
    }

    /// Changes a process's entry in the cluster's file.
    pub fn edit(&self, name: &str, edit: impl FnOnce(&mut Process)) {
        let mut processes = self.processes.lock().unwrap();
        edit(processes.iter_mut().find(|process| process.name == name).unwrap());
        self.directory.replace(processes.clone());
    }

    /// Makes these the cluster's nodes, each at a free address.
    pub fn list<const N: usize>(&self, names: [&str; N]) -> [String; N] {
        let ports = names.map(|_| self.ports.base + self.ports_taken.fetch_add(1, Relaxed));
        let addresses = ports.map(|port| format!("127.0.0.1:{port}"));
        let processes = names.iter().zip(&addresses).map(|(name, address)| Process {
            name: (*name).to_owned(),
            role: Role::Node,
            datacenter: 0,
            datacenter_name: "tokyo".to_owned(),
            address: address.clone(),
        });
        *self.processes.lock().unwrap() = processes.collect();
        self.directory.replace(self.processes());
        addresses
    }

    /// Starts `server`, with a certificate from the first authority.
    pub fn serve<F>(
        &self,
        trusts: &[usize],
        handler: impl Fn(Bytes) -> F + Clone + Send + Sync + 'static,
    ) where
        F: Future<Output = Vec<u8>> + Send + 'static,
    {
        let [address, _] = self.list(["server", "client"]);
        let endpoint = self.endpoint("server", &address, 0, trusts);
        tokio::spawn(endpoint.serve(move |_, stream| serve_calls(stream, handler.clone())));
    }

    pub async fn call(&self, issuer: usize, trusts: &[usize]) -> Result<Bytes, CallError> {
        let endpoint = self.endpoint("client", "127.0.0.1:0", issuer, trusts);
        Callers::new(endpoint, Purpose::NodeCalls).to("server").call(b"hello").await
    }
}

pub async fn echo(request: Bytes) -> Vec<u8> {
    request.into()
}

pub fn serve_echo(endpoint: Endpoint) -> Endpoint {
    tokio::spawn(endpoint.clone().serve(|_, stream| serve_calls(stream, echo)));
    endpoint
}

pub async fn call(from: &Endpoint, to: &str) -> Result<Bytes, CallError> {
    Callers::new(from.clone(), Purpose::NodeCalls).to(to).call(b"ping").await
}

async fn comes_true(holds: impl AsyncFn() -> bool) -> bool {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), wait).await.is_ok()
}

pub async fn eventually(holds: impl AsyncFn() -> bool) {
    assert!(comes_true(holds).await, "gave up waiting");
}

pub async fn await_refused(endpoint: &Endpoint, details: &[&str]) {
    let is_listed = async || endpoint.refused().iter().map(|refused| &refused.detail).eq(details);
    assert!(comes_true(is_listed).await, "{:?} is not {details:?}", endpoint.refused());
}
