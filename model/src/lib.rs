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
mod json;
mod latest;
mod ledger;
pub mod link;
mod name;
pub mod protocol;
mod query;
mod slot;
mod stamp;
mod state;
pub mod tables;
mod time;

pub use decider::{Command, Decider, Policy, Step};
pub use entry::Entry;
pub use error::{Code, Damage, Error, Refusal};
pub use fact::{Change, Fact};
pub use json::{Json, nesting};
pub use latest::Latest;
pub use ledger::{Effects, Ledger, Touched};
pub use name::{Name, User};
pub use query::{Listing, Query, Reply};
pub use slot::{ShardId, Slot, Topic, Uid};
pub use stamp::{ByOrigin, Origin, Position, Stamp, Tally};
pub use state::ShardState;
pub use tables::Tables;
pub use time::{Span, Timestamp};
