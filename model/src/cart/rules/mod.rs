//! What the home decides.

mod claim;
mod forget;
mod hold;
mod order;
mod overwrite;
mod supply;
mod timers;
mod transition;

pub use claim::{Claim, Claimed};
pub use forget::forgettable;
pub(crate) use forget::raise_watermark;
pub use hold::HoldMove;
pub use order::Order;
pub(crate) use overwrite::Overwrite;
pub use supply::ItemPatch;
pub(crate) use supply::Restock;
pub use transition::Transition;
