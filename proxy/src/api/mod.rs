//! The HTTP interface: every route, and the way from a request to its handler and back.
//!
//! ```text
//! exchange ─▶ table ─▶ routes/* ─ Action ─▶ reader, writer
//! ```
//!
//! Begin with `table.rs`, which lists every route. **To add one**, write its handler in the file of
//! `routes/` for its subject, and give it a row in that table. The handler's signature says what it
//! takes, so parsing, access checks, batches, metrics and `/openapi.json` all follow from the row.
//! Then describe it, with an example, in `openapi/guide/`.
//!
//! A handler only checks its input and returns an [`Action`](action::Action). Nothing has happened
//! by then, which lets a batch group its writes by shard.

mod action;
mod exchange;
mod input;
mod openapi;
mod route;
mod router;
mod routes;
mod services;
mod table;
#[cfg(test)]
mod tests;

pub use exchange::RequestHandler;
pub use routes::admin::backup::Restoring;
pub use routes::insights::{Bots, Top, TopKey};
pub use services::Services;
pub use table::{ROUTER, openapi_document};
