//! A small HTTP/1.1 client: one keep-alive connection, one call at a time.
//!
//! The generator often shares its cores with the server, so whatever it spends is taken from the
//! figure that it measures. Hence no pool, no task for each connection and no header map. It
//! leaves out TLS, HTTP/2 and streamed replies.
//!
//! A call is sent again only if its caller asks for that. Begin with [`Connection::call`].

mod call;
mod connection;
#[cfg(test)]
pub(crate) mod mock;
mod reply;
pub(crate) mod socket;
mod target;

pub use call::{Call, Consistency, segment};
pub use connection::Connection;
pub use reply::Reply;
pub use target::Target;
