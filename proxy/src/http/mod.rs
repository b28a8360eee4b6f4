//! The HTTP vocabulary that the rest of the proxy shares. It knows no route and no shard.
//! Begin with [`RequestOptions`], which is what a request's headers ask for, and [`HttpReply`].
//!
//! A refusal gets its status in `problem.rs` alone. Tokens and cursors leave the proxy only through
//! a [`Seal`], which refuses those that are mangled or foreign when they come back.

mod access;
mod client;
mod connections;
mod encoding;
mod etag;
mod handler;
mod json;
mod options;
mod problem;
mod reply;
mod reply_budget;
mod seal;
mod socket;
mod stale;
mod token;

pub use access::{Access, Gate, Keys};
pub use client::{HttpClient, http_client};
pub use connections::{Activity, Connections, IDLE_LIMIT};
pub use encoding::{gunzip, is_gzip};
pub use etag::{check_read, etag};
pub use handler::{Handler, ResponseBody, drop_body};
pub use json::{ALWAYS_SERIALIZES, append_json, to_json};
pub use options::{Consistency, LONGEST_WAIT, RequestOptions, TOKEN};
pub use problem::{PROBLEM_TYPE, Problem, status_of};
pub use reply::{Body, CacheResult, HttpReply};
pub use reply_budget::{Charge, ReplyBudget, SMALL_REPLY_BYTES};
pub use seal::{Scope, Seal};
pub use socket::Socket;
pub use stale::{PREFERENCE_APPLIED, Stale};
pub use token::Token;
