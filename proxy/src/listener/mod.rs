//! Serving HTTP on a socket: a proxy's API, or a node's own health and metrics. Begin with `socket.rs`.

mod node;
mod socket;

pub use node::NodeListener;
pub use socket::Listener;
