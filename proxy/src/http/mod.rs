//! HTTP/1.1 and HTTP/2 at the edge: sockets, bodies, and replies as they go on the wire.

mod client;
mod connections;
mod exchange;
mod listener;
mod problem;
mod served;

pub use client::{HttpClient, http_client};
pub use listener::{Listener, StartError};
pub use problem::{PROBLEM_TYPE, Problem, status_of};
pub use served::{Body, CacheResult, Served};
