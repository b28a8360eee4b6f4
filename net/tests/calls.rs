//! Real endpoints on loopback: who may call, and what becomes of a call that is given up.
#![allow(clippy::unwrap_used, reason = "all of this file is a test")]

use std::net::UdpSocket;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use kidoku_net::{
    Authority, CallError, Callers, Credentials, Directory, Endpoint, Process, Purpose, Role,
    serve_calls,
};
use tempfile::TempDir;
use tokio::sync::{mpsc, oneshot};

struct Network {
    folder: TempDir,
    directory: Directory,
    authorities: [Authority; 2],
}

impl Network {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let authorities = [0, 1].map(|number| {
            let identity = Authority::create(&format!("ca{number}")).unwrap();
            std::fs::write(folder.path().join(format!("ca{number}")), &identity.certificate)
                .unwrap();
            Authority::load(&identity).unwrap()
        });
        Self { folder, directory: Directory::new(Vec::new()), authorities }
    }

    fn file(&self, name: String, contents: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }

    fn endpoint(&self, name: &str, address: &str, issuer: usize, trusts: &[usize]) -> Endpoint {
        let identity = self.authorities[issuer].issue(name).unwrap();
        let credentials = Credentials {
            authorities: trusts.iter().map(|n| self.folder.path().join(format!("ca{n}"))).collect(),
            certificate: self.file(format!("{name}.pem"), &identity.certificate),
            key: self.file(format!("{name}.key"), &identity.key),
        };
        Endpoint::bind(address, &credentials, self.directory.clone(), Duration::ZERO).unwrap()
    }

    /// Starts `server`, with a certificate from the first authority.
    fn serve<F>(
        &self,
        trusts: &[usize],
        handler: impl Fn(Bytes) -> F + Clone + Send + Sync + 'static,
    ) where
        F: Future<Output = Vec<u8>> + Send + 'static,
    {
        let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let endpoint = self.endpoint("server", &address, 0, trusts);
        let name = "server".to_owned();
        self.directory.replace(vec![Process { name, role: Role::Node, datacenter: 0, address }]);
        tokio::spawn(endpoint.serve(move |_, stream| serve_calls(stream, handler.clone())));
    }

    async fn call(&self, issuer: usize, trusts: &[usize]) -> Result<Bytes, CallError> {
        let endpoint = self.endpoint("client", "127.0.0.1:0", issuer, trusts);
        Callers::new(endpoint, Purpose::NodeCalls).to("server").call(b"hello").await
    }
}

async fn echo(request: Bytes) -> Vec<u8> {
    request.into()
}

#[tokio::test]
async fn a_certificate_from_another_authority_is_refused_by_either_side() {
    let network = Network::new();
    network.serve(&[0], echo);
    assert!(network.call(1, &[0]).await.is_err());
    assert!(network.call(0, &[1]).await.is_err());
    assert_eq!(network.call(0, &[0]).await.unwrap(), "hello");
}

#[tokio::test]
async fn a_second_trusted_authority_is_accepted() {
    let network = Network::new();
    network.serve(&[0, 1], echo);
    assert_eq!(network.call(1, &[1, 0]).await.unwrap(), "hello");
}

#[tokio::test]
async fn a_dropped_call_is_cancelled_at_the_server() {
    let (network, (started, mut calls)) = (Network::new(), mpsc::channel(1));
    network.serve(&[0], move |_| {
        let (running, ended) = oneshot::channel::<()>();
        started.try_send(ended).unwrap();
        async move {
            let _running = running;
            std::future::pending().await
        }
    });
    let endpoint = network.endpoint("client", "127.0.0.1:0", 0, &[0]);
    let caller = Callers::new(endpoint, Purpose::NodeCalls).to("server");
    let ended = tokio::select! {
        answer = caller.call(b"hang") => panic!("{answer:?}"),
        ended = calls.recv() => ended.unwrap(),
    };
    assert!(tokio::time::timeout(Duration::from_secs(60), ended).await.unwrap().is_err());
}
