mod feed;
mod folder;
mod memtable;
mod row_limit;
#[cfg(test)]
mod tests;
mod tree;
mod versions;
mod view;

pub use feed::Feed;
pub use folder::ShardFolder;
pub use row_limit::Allowance;
pub use tree::{Compaction, Tree};
pub use versions::{Applied, Store};
pub use view::View;
