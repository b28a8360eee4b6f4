//! Keeping the standby in sync with the cart home, and failing over with a witness.
//!
//! This is database mirroring. While the home [waits](crate::SyncMode), nothing about a cart leaves it
//! until the standby has confirmed it. The [`Witness`] holds one [`Record`] for each shard, which
//! says who holds all that was shown, and is changed by compare-and-set.
//!
//! - A site goes on alone, or takes over, only once it has made the record name it alone. It may do
//!   that only if the record says that it holds all that was shown.
//! - The record says both again only if the home has since resumed waiting, and the standby has
//!   confirmed a fact that was made after that version of the record was read.
//! - A standby acts on a grant only if it has received nothing since it asked. So that confirmation
//!   also cancels a grant whose reply is still on its way.
//! - The new home takes nothing from the old one until that has undone its cart facts past the cut.
//!   The old home does that before it takes anything from the new one.
//! - After either site has lost data, the home decides nothing until the record shows that the other
//!   held all that was shown. If it does not, a forced home puts unfinished work in doubt.
//!
//! Time decides only when to try; no rule rests on it. Begin with `mirror.rs`, which is handed the
//! time and the replies. `docs/design/witness.md` gives the reasons.

mod mirror;
mod step;
mod watchdog;
mod witness;

pub use mirror::{Action, Ask, Contact, Mirror};
pub use step::SyncStep;
pub use witness::{Holders, Record, Records, Witness, WitnessCall, WitnessReply};
