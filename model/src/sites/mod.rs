//! The rules between the two datacenters: the link that ships facts, and the home that decides stock.
//!
//! Each direction of the link is a session: the two leaders exchange a [`Greeting`], then the sender
//! follows its [`Plan`]. The sockets are in the `kidoku-replication` crate; the simulation drives
//! these same functions.
//!
//! - A [`Frame`] is committed only if it starts exactly where the shard stands, so delivery is in
//!   order and exactly once, whoever crashes. A gap means a reseed, never a skip.
//! - A side that finds that it lost data serves nothing until it has been reseeded.
//! - A planned failover is the old home's last cart fact, so two homes never overlap. Only a forced
//!   one can. `sync/` keeps the standby in step, and lets it take over where there is a witness.
//!
//! Begin with `greeting.rs`. `docs/design/link.md` and `docs/design/home.md` give the reasons.

mod failover;
mod frame;
mod greeting;
mod home;
mod link;
mod merge;
mod reseed;
mod restore;
pub mod sync;
mod void;

pub use failover::{hand_over, take_over};
pub(crate) use frame::TailRow;
pub use frame::{Frame, accept};
pub use greeting::{Greeting, Plan, check_session, greet};
pub use link::{confirm, cut, start_cold};
pub use reseed::{continue_reseed, finish_reseed, import, may_resume, reseed_progress};
pub use restore::{RestoreStep, restore};
pub use void::Void;

pub use crate::shard::ReseedProgress;
