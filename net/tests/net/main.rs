//! Tests of real endpoints on loopback.

#![allow(clippy::unwrap_used, reason = "the harness fails a test by panicking")]

mod calls;
mod hello;
mod identities;
mod lines;
mod network;
mod ports;
mod relay;
