//! What Kidoku means, with no I/O, runtime or clock.
//!
//! A [`Command`] is a wish that may be refused; a [`Fact`] is what was decided. A shard's leader
//! runs commands through [`decide`], which writes facts into a log [`Entry`]. Every replica, in
//! both datacenters, then runs those facts through the same [`Ledger`]. A [`Query`] reads the
//! resulting [`Tables`].
//!
//! The model is handed the time and the tables, so the same inputs always give the same result.
//! Each module uses only those to its left:
//!
//! ```text
//! damage < codec < value < error, tables < precondition, shard < chat, cart
//!        < block, conflict < engine < split < sites, export, placement < follow < format, protocol
//! ```
//!
//! Begin with `engine/decide.rs`; `tables/table.rs` lists every row.

pub mod block;
pub mod cart;
pub mod chat;
pub mod codec;
pub mod conflict;
mod damage;
mod engine;
mod error;
pub mod export;
pub mod follow;
mod format;
pub mod placement;
mod precondition;
pub mod protocol;
mod shard;
pub mod sites;
pub mod split;
pub mod tables;
mod value;

pub use damage::Damage;
pub use engine::{
    Agenda, AnyEvent, Backlog, Change, Command, Decider, Entry, Fact, Kind, Ledger, Query, Record,
    Records, Reply, Round, Step, decide, forget, shown_by, tick,
};
pub use error::{Code, Error, Refusal, Shown};
pub use precondition::{ETag, ETags, Precondition};
pub use shard::{
    CartPolicy, Effects, Fate, Grant, Home, Homes, Lineage, LinkState, Policy, Recount, Restore,
    Role, ShardState, SyncMode, SyncState, Touched, Unconfirmed,
};
pub use tables::Tables;
pub use value::{
    Bounded, ByOrigin, Json, Latest, Listing, Name, Origin, PAGE_BYTES, Position, ShardId, Slot,
    Span, Stamp, Tally, Timestamp, Topic, Uid, User, Weight, nesting, probe_names,
    replace_lone_surrogates, share_of,
};
