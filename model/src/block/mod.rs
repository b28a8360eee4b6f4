//! Sources whose cart requests are refused. Blocks live on the first shard; the later write wins.
//!
//! Begin with `row.rs`. `swept.rs` removes the blocks that have ended, and `journal.rs` lets a
//! proxy keep its copy current without loading it again.

mod journal;
mod row;
mod swept;

pub use journal::BlockChanges;
pub(crate) use journal::changes;
pub use row::{Block, BlockView};
pub(crate) use row::{apply, in_force};
pub use swept::Swept;
pub(crate) use swept::{ended, sweep};
