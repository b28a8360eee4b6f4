//! An endpoint with which a test takes the place of one of a cluster's processes.

use std::time::Duration;

use kidoku_net::{Credentials, Directory, Endpoint, Hello, Process, Role, Shape};
use serde_json::Value;

use super::{Cluster, text};

impl Cluster {
    /// Binds the address of the process `name`, with its certificate. Needs a runtime.
    pub fn mock(&self, name: &str, protocol: u8) -> Endpoint {
        let file =
            config::Config::builder().add_source(config::File::from(self.path("cluster.toml")));
        let file: Value = file.build().unwrap().try_deserialize().unwrap();
        let shape = Shape {
            id: text(&file["cluster"]["id"]).to_owned(),
            datacenters: serde_json::from_value(file["cluster"]["datacenters"].clone()).unwrap(),
            shards: serde_json::from_value(file["cluster"]["shards"].clone()).unwrap(),
            witness: None,
        };
        let mut processes = Vec::new();
        for (list, role) in [("nodes", Role::Node), ("proxies", Role::Proxy)] {
            processes.extend(file[list].as_array().unwrap().iter().map(|entry| {
                let [name, datacenter_name, address] =
                    ["name", "datacenter", "address"].map(|field| text(&entry[field]).to_owned());
                let datacenter = usize::from(datacenter_name != shape.datacenters[0]);
                Process { name, role, datacenter, datacenter_name, address }
            }));
        }
        let own = processes.iter().find(|process| process.name == name).unwrap().clone();
        let credentials = Credentials {
            authorities: vec![self.path("certs/ca.pem")],
            certificate: self.path(&format!("certs/{name}.pem")),
            key: self.path(&format!("certs/{name}.key")),
        };
        let hello = Hello { protocol, shape, speaker: own.listing() };
        Endpoint::bind(&own.address, &credentials, Directory::new(processes), hello, Duration::ZERO)
            .unwrap()
    }
}
