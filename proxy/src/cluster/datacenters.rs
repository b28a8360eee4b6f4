//! The cluster's one or two datacenters, and which of them this proxy is in.

use kidoku_model::{Origin, Refusal};

pub struct Datacenters {
    /// In the order of [`Origin`].
    pub names: Vec<String>,
    pub local: Origin,
}

impl Datacenters {
    pub fn name(&self, origin: Origin) -> &str {
        self.names.get(origin as usize).map_or("", String::as_str)
    }

    /// The other datacenter, or a refusal if there is none.
    pub fn peer(&self) -> Result<Origin, Refusal> {
        match self.names.len() {
            1 => Err(Refusal::invalid("this cluster has one datacenter, and so no link")),
            _ => Ok(self.local.other()),
        }
    }
}
