//! HTTP/1.1 and HTTP/2 at the edge: sockets, bodies, and replies as they go on the wire.

pub mod access;
mod client;
pub mod connections;
pub mod options;
mod problem;
mod reply;
pub mod seal;

pub use crate::listener::StartError;
pub use client::{HttpClient, http_client};
pub use problem::{PROBLEM_TYPE, Problem, status_of};
pub use reply::{Body, CacheResult, Served};
