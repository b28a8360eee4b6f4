//! A shard's data is one sorted map of keys to values, divided into tables by each key's first byte.
//!
//! The model reads it through [`Tables`], which a node implements on its LSM tree, and never writes to
//! it: a batch collects its changes in an [`Overlay`], and the node commits them together.
//!
//! Begin with `table.rs`, which lists every table and what its rows hold.

pub mod key;
mod memo;
mod memory;
mod overlay;
mod read;
mod row_limit;
mod table;

pub use memo::Memo;
pub use memory::MemoryTables;
pub use overlay::{Overlay, Writes, shadow};
pub(crate) use read::Stretch;
pub use read::{Blob, Order, Row, Rows, Tables};
pub use row_limit::{RowLimit, Spent};
pub use table::{Class, Replicated, Table};
