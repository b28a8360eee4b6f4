//! How Kidoku's processes reach each other: QUIC with mutual TLS, carrying frames and calls.
//!
//! A process has one [`Endpoint`], and one connection to each peer that it talks to. A long
//! transfer gets a [`Stream`] of its own; short calls share one, through a [`Caller`], because a
//! stream for each would cost twice as much. What the bytes mean is up to the other crates,
//! but for [`Caller::call_node`], which three of them share.
//!
//! Invariants:
//!
//! - Both ends of a connection have shown a certificate from the cluster's authority, for a name
//!   that the other's file lists. It is closed when either ceases to hold.
//! - No stream is opened or served until both ends have sent a [`Hello`], and the two match.
//! - A peer is served only the streams that its role has a use for; see [`Purpose`].
//! - A failed call says whether the peer can have started it; see [`CallError`].
//! - Every queue has a bound, so a peer that stops reading holds up only its own stream.
//!
//! Begin at `endpoint.rs`, and then `calls.rs`. In `clock/`, processes compare their clocks.

mod authority;
mod calls;
pub mod clock;
mod congestion;
mod directory;
mod endpoint;
mod error;
mod hello;
mod node_call;
mod pulse;
mod purpose;
mod refusals;
mod stream;
mod text_file;
mod tls;
mod transport;
mod warnings;

pub use authority::{Authority, Identity};
pub use calls::{CallError, CallReply, Caller, Callers, serve_calls};
pub use clock::Clock;
pub use directory::{Directory, Listing, Process, Role};
pub use endpoint::Endpoint;
pub use error::Error;
pub use hello::{Hello, PROTOCOL, Shape};
pub use purpose::Purpose;
pub use stream::{Receiver, Sender, Stream};
pub use text_file::read_text;
pub use tls::{Credentials, certificates, private_key, provider};
