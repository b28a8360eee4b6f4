//! What Kidoku means, with no I/O, runtime or clock.
//!
//! A [`Command`] is a wish that may be refused; a [`Fact`] is what was decided. A shard's leader
//! runs commands through a [`Decider`], which writes facts into a log [`Entry`]. Every replica, in
//! both datacenters, then runs those facts through the same [`Ledger`]. A [`Query`] reads the
//! resulting [`Tables`].

pub mod block;
pub mod cart;
pub mod chat;
pub mod codec;
pub mod conflict;
mod engine;
mod error;
pub mod export;
pub mod protocol;
mod shard;
pub mod sites;
pub mod tables;
mod value;

pub use engine::{
    Agenda, Change, Command, Decider, Effects, Entry, Fact, Kind, Ledger, Listing, Policy, Query,
    Record, Records, Reply, Step, Touched,
};
pub use error::{Code, Damage, Error, Refusal};
pub use shard::{Home, Homes, Role, ShardState};
pub use tables::Tables;
pub use value::{
    ByOrigin, Json, Latest, Name, Origin, Position, ShardId, Slot, Span, Stamp, Tally, Timestamp,
    Topic, Uid, User, nesting,
};
