//! Tests of the real `kidoku` binary, as a user meets it: on loopback ports, over HTTP.
//!
//! They are one program so that they link once and can share a server.

#![allow(clippy::unwrap_used, reason = "the harness fails a test by panicking")]

mod access;
mod alerts;
mod backups;
mod batches;
mod budgets;
mod caching;
mod carts;
mod chats;
mod clocks;
mod connections;
mod conversations;
mod crashes;
mod damage;
mod datacenters;
mod devices;
mod events;
mod fan_out;
mod formats;
mod harness;
mod input;
mod insights;
mod lines;
mod logs;
mod manual;
mod operators;
mod orders;
mod placement;
mod preconditions;
mod protocols;
mod recovery;
mod reference;
mod removal;
mod replicas;
mod settings;
mod shapes;
mod signals;
mod splits;
mod tokens;
mod witness;
mod worker;
