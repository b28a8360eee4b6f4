//! The HTTP interface.

pub mod exchange;
pub mod input;
pub mod openapi;
pub mod route;
pub mod routes;
pub mod table;

pub use input::Call;
pub use route::{Found, Route};
pub use table::Table;
