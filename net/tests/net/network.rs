//! Authorities, a directory and endpoints for a test.

use std::net::UdpSocket;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use kidoku_net::{
    Authority, CallError, Callers, Credentials, Directory, Endpoint, Hello, PROTOCOL, Process,
    Purpose, Role, serve_calls,
};
use tempfile::TempDir;

pub struct Network {
    folder: TempDir,
    directory: Directory,
    authorities: [Authority; 2],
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
        Self { folder, directory: Directory::new(Vec::new()), authorities }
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

    pub fn bind(&self, address: &str, credentials: &Credentials, protocol: u8) -> Endpoint {
        let (directory, hello) = (self.directory.clone(), Hello { protocol });
        Endpoint::bind(address, credentials, directory, hello, Duration::ZERO).unwrap()
    }

    pub fn endpoint(&self, name: &str, address: &str, issuer: usize, trusts: &[usize]) -> Endpoint {
        self.bind(address, &self.credentials(name, issuer, trusts), PROTOCOL)
    }

    /// Makes these the cluster's nodes, each at a free address.
    pub fn list<const N: usize>(&self, names: [&str; N]) -> [String; N] {
        let sockets = names.map(|_| UdpSocket::bind("127.0.0.1:0").unwrap());
        let addresses = sockets.map(|socket| socket.local_addr().unwrap().to_string());
        let processes = names.iter().zip(&addresses).map(|(name, address)| Process {
            name: (*name).to_owned(),
            role: Role::Node,
            datacenter: 0,
            datacenter_name: "tokyo".to_owned(),
            address: address.clone(),
        });
        self.directory.replace(processes.collect());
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
        let [address] = self.list(["server"]);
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
