//! Who is in the cluster, and where. It can change while a process runs, when nodes come and go.

use std::fmt;
use std::sync::Arc;

use arc_swap::ArcSwap;
use kidoku_model::codec::{Archive, Decode, Encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Role {
    Node,
    Proxy,
    Witness,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    /// Also the name on its certificate.
    pub name: String,
    pub role: Role,
    /// Its datacenter's place in the cluster's list. A witness's is past the end, and has no name.
    pub datacenter: usize,
    pub datacenter_name: String,
    /// `host:port`, for QUIC.
    pub address: String,
}

/// Who a process is. Its address is left out, since two files may give it different ones.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Listing {
    pub name: String,
    pub role: Role,
    pub datacenter: String,
}

impl Process {
    pub fn listing(&self) -> Listing {
        let datacenter = self.datacenter_name.clone();
        Listing { name: self.name.clone(), role: self.role, datacenter }
    }
}

/// For a message: "osaka's node osaka0".
impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = match self.role {
            Role::Node => "node",
            Role::Proxy => "proxy",
            Role::Witness => return write!(f, "the witness {}", self.name.escape_debug()),
        };
        write!(f, "{}'s {role} {}", self.datacenter.escape_debug(), self.name.escape_debug())
    }
}

#[derive(Clone, Debug)]
pub struct Directory(Arc<ArcSwap<Vec<Process>>>);

impl Directory {
    pub fn new(processes: Vec<Process>) -> Self {
        Self(Arc::new(ArcSwap::from_pointee(processes)))
    }

    pub fn replace(&self, processes: Vec<Process>) {
        self.0.store(Arc::new(processes));
    }

    pub(crate) fn nodes_and_proxies(&self) -> Vec<Process> {
        self.0.load().iter().filter(|process| process.role != Role::Witness).cloned().collect()
    }

    pub(crate) fn find(&self, wanted: impl Fn(&Process) -> bool) -> Option<Process> {
        self.0.load().iter().find(|process| wanted(process)).cloned()
    }

    pub(crate) fn named(&self, name: &str) -> Option<Process> {
        self.find(|process| process.name == name)
    }

    pub fn listing(&self, name: &str) -> Option<Listing> {
        self.named(name).as_ref().map(Process::listing)
    }

    /// For a message.
    pub(crate) fn describe(&self, name: &str) -> String {
        self.listing(name)
            .map_or_else(|| format!("the process {name}"), |listed| listed.to_string())
    }

    pub fn witness(&self) -> Option<String> {
        self.find(|process| process.role == Role::Witness).map(|process| process.name)
    }

    /// In the order that they are listed.
    pub fn names(&self, role: Role, datacenter: usize) -> Vec<String> {
        let processes = self.0.load();
        let wanted = processes.iter().filter(|p| p.role == role && p.datacenter == datacenter);
        wanted.map(|process| process.name.clone()).collect()
    }
}
