pub mod folder;
mod node;

pub use node::Node;
pub(crate) use node::Replicas;
