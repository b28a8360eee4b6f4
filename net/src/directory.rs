//! Who is in the cluster, and where. It can change while a process runs, when nodes are added.

use std::sync::Arc;

use arc_swap::ArcSwap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Node,
    Proxy,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    /// Also the name on its certificate.
    pub name: String,
    pub role: Role,
    /// Its datacenter's place in the cluster's list.
    pub datacenter: usize,
    pub datacenter_name: String,
    /// `host:port`, for QUIC.
    pub address: String,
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

    pub(crate) fn all(&self) -> Arc<Vec<Process>> {
        self.0.load_full()
    }

    pub(crate) fn find(&self, wanted: impl Fn(&Process) -> bool) -> Option<Process> {
        self.0.load().iter().find(|process| wanted(process)).cloned()
    }

    pub fn address(&self, name: &str) -> Option<String> {
        self.find(|process| process.name == name).map(|found| found.address)
    }

    /// For a message: "osaka's node osaka0".
    pub(crate) fn describe(&self, name: &str) -> String {
        let Some(process) = self.find(|process| process.name == name) else {
            return format!("the unlisted process at {name}");
        };
        let role = match process.role {
            Role::Node => "node",
            Role::Proxy => "proxy",
        };
        format!("{}'s {role} {name}", process.datacenter_name)
    }

    /// In the order that they are listed.
    pub fn names(&self, role: Role, datacenter: usize) -> Vec<String> {
        let processes = self.0.load();
        let wanted = processes.iter().filter(|p| p.role == role && p.datacenter == datacenter);
        wanted.map(|process| process.name.clone()).collect()
    }
}
