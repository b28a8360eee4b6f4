//! Commands, facts and queries.

mod agenda;
mod chore;
mod decider;
mod entry;
mod fact;
mod ledger;
mod query;

pub use agenda::Agenda;
pub(crate) use agenda::Timers;
pub(crate) use chore::Chore;
pub use decider::{Command, Decider, Policy, Step};
pub(crate) use entry::Note;
pub use entry::{Entry, Kind, Record, Records};
pub use fact::{Change, Fact};
pub use ledger::{Effects, Ledger, Touched};
pub use query::{Listing, Query, Reply};
