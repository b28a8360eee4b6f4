//! Joins the subjects into one state machine: commands in, facts and log entries out, rows updated.
//!
//! ```text
//! Command ─ decide ─▶ Fact ─▶ Entry (Raft, then the link) ─ Ledger::apply ─▶ rows ─ Query ─▶ Reply
//! ```
//!
//! - Only a leader decides. `apply` neither refuses nor looks at the time.
//! - Every replica applies, and reaches the same rows whatever the order of the facts: see [`Fact`].
//! - No batch does more than a bounded step of work. What is larger is a chore.
//!
//! Begin with `decide.rs`, then `ledger.rs`. `chats.rs` and `carts.rs` lead to each rule.

mod agenda;
mod backfill;
mod carts;
mod chats;
mod chore;
mod command;
mod decide;
mod decider;
mod entry;
mod erasure;
mod event;
mod fact;
mod forget;
mod ledger;
mod note;
mod query;
mod reply;

pub use agenda::{Agenda, Backlog};
pub(crate) use chore::{begin_follow_ups, postpone_follow_ups};
pub use command::{Command, Step};
pub use decide::{decide, shown_by, tick};
pub use decider::Decider;
pub use entry::{Entry, Kind, Record, Records};
pub(crate) use erasure::hear_of_erasure;
pub use event::AnyEvent;
pub use fact::{Change, Fact};
pub use forget::{Round, forget};
pub use ledger::Ledger;
pub(crate) use note::{Chore, Note};
pub use query::Query;
pub use reply::Reply;
