//! A backup that follows the log, and so can restore any moment.
//!
//! Facts merge in any order and carry stamps, so the state at a time is a base from before it and
//! the facts stamped up to it. `run.rs` reads those from a shard, `parts.rs` has what is sent and kept,
//! and `rewind.rs` picks the facts for a moment. `docs/design/recovery.md` gives the reasons.

mod parts;
mod rewind;
mod run;

pub use parts::{BaseLabel, Content, Label, LogLabel, Part, Portion, Reading, SlotRange, Source};
pub use rewind::{Rewind, Selected};
pub use run::{Gap, Run, Vantage};
