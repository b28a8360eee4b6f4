//! What Kidoku means, with no I/O, runtime or clock.
//!
//! A [`Command`] is a wish that may be refused; a [`Fact`] is what was decided. A shard's leader
//! runs commands through a [`Decider`], which writes facts into a log [`Entry`]. Every replica, in
//! both datacenters, then runs those facts through the same [`Ledger`]. A [`Query`] reads the
//! resulting [`Tables`].

pub mod agenda;
pub mod audit;
pub mod backup;
pub mod block;
pub mod cart;
pub mod chat;
mod chore;
pub mod codec;
pub mod conflict;
mod decider;
pub mod entry;
mod error;
pub mod export;
mod fact;
pub mod home;
mod ledger;
pub mod link;
pub mod protocol;
mod query;
mod state;
pub mod tables;
mod value;

pub use decider::{Command, Decider, Policy, Step};
pub use entry::Entry;
pub use error::{Code, Damage, Error, Refusal};
pub use fact::{Change, Fact};
pub use ledger::{Effects, Ledger, Touched};
pub use query::{Listing, Query, Reply};
pub use state::ShardState;
pub use tables::Tables;
pub use value::{
    ByOrigin, Json, Latest, Name, Origin, Position, ShardId, Slot, Span, Stamp, Tally, Timestamp,
    Topic, Uid, User, nesting,
};
