//! Drops the other half's rows from a split shard's files, as compactions come across them.

use std::sync::Mutex;

use kidoku_model::{ShardId, split};
use lsm_tree::compaction::filter::{CompactionFilter, Context, Factory, ItemAccessor, Verdict};

/// It keeps everything until it is told which half the tree is.
#[derive(Default)]
pub struct ForeignRows(Mutex<Option<ShardId>>);

struct Filter(Option<ShardId>);

impl ForeignRows {
    pub fn keep_only(&self, half: Option<ShardId>) {
        self.0.lock().into_iter().for_each(|mut kept| *kept = half);
    }
}

impl Factory for ForeignRows {
    fn name(&self) -> &str {
        "foreign rows"
    }

    fn make_filter(&self, _: &Context) -> Box<dyn CompactionFilter> {
        Box::new(Filter(self.0.lock().ok().and_then(|half| *half)))
    }
}

impl CompactionFilter for Filter {
    /// No tombstone is needed: should an older version of the row show again, no view sees that either.
    fn filter_item(&mut self, row: ItemAccessor<'_>, _: &Context) -> lsm_tree::Result<Verdict> {
        let is_own = self.0.is_none_or(|half| split::is_own_row(half, row.key()));
        Ok(if is_own { Verdict::Keep } else { Verdict::Destroy })
    }
}
