//! Offering load and timing it, knowing nothing of what the calls mean.
//!
//! [`run`] drives [`Worker`]s by a [`Plan`]; [`each`] spreads a fixed list of jobs over
//! connections, for setting up and checking; a [`Recorder`] turns outcomes into measurements.
//!
//! At a fixed rate a call is timed from when it was due, so a stalled server cannot hide the calls
//! that it held up. Begin with `plan.rs`, then `driver.rs`.

mod driver;
mod each;
mod interrupt;
mod keys;
mod plan;
pub mod progress;
mod recorder;

pub use driver::{Worker, run};
pub use each::each;
pub use interrupt::{Interrupted, fill_report, interruptible, unless_interrupted};
pub use keys::{Keys, Spread};
pub use plan::{Pace, Plan, Stop, Until};
pub use recorder::{Outcome, Recorder};
