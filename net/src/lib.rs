//! How Kidoku's processes reach each other: QUIC with mutual TLS, carrying frames and calls.
//!
//! A process has one [`Endpoint`], and one connection to each peer that it talks to. A long
//! transfer gets a [`Stream`] of its own; short calls share one, through a [`Caller`], because a
//! stream for each would cost twice as much. What the bytes mean is up to the other crates,
//! but for [`Caller::call_node`], which three of them share.
//!
//! Invariants:
//!
//! - Both ends of a connection have shown a certificate from the cluster's authority.
//! - No stream is opened or served until both ends have sent a [`Hello`], and the two match.
//! - A failed call says whether the peer can have started it; see [`CallError`].
//! - Every queue has a bound, so a peer that stops reading holds up only its own stream.
//!
//! Begin at `endpoint.rs`, and then `calls.rs`. In `clock/`, processes compare their clocks.

mod authority;
mod calls;
pub mod clock;
mod directory;
mod endpoint;
mod error;
mod hello;
mod node_call;
mod refusals;
mod stream;
mod text_file;
mod tls;

pub use authority::{Authority, Identity};
pub use calls::{CallError, Caller, Callers, serve_calls};
pub use clock::Clock;
pub use directory::{Directory, Process, Role};
pub use endpoint::{Endpoint, Purpose};
pub use error::Error;
pub use hello::{Hello, PROTOCOL};
pub use stream::{Receiver, Sender, Stream};
pub use text_file::read_text;
pub use tls::{Credentials, certificates, private_key, provider};
