//! Tables that count what is read from them, so that a cost is tested without a clock.

use std::cell::Cell;
use std::ops::Range;

use kidoku_model::tables::{Blob, Memo, MemoryTables, Order, Rows, Writes};
use kidoku_model::{Damage, ShardId, Tables, split};

#[derive(Default)]
pub struct CountingTables {
    rows: MemoryTables,
    /// After a split the other half's rows are still there, and hidden as a node hides them.
    pub half: Option<ShardId>,
    touched: Cell<usize>,
    memo: Memo,
}

/// A copy is another replica, which has worked nothing out yet.
impl Clone for CountingTables {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), half: self.half, ..Self::default() }
    }
}

impl CountingTables {
    pub fn commit(&mut self, writes: Writes) {
        for (key, _) in &writes {
            assert!(self.is_own(key), "{:?} writes the other half's row {key:?}", self.half);
        }
        self.touch(writes.len());
        self.rows.commit(writes);
    }

    /// Gets, seeks, scanned rows and written rows so far.
    pub fn touched(&self) -> usize {
        self.touched.get()
    }

    fn is_own(&self, key: &[u8]) -> bool {
        self.half.is_none_or(|half| split::is_own_row(half, key))
    }

    fn touch(&self, rows: usize) {
        self.touched.set(self.touched.get() + rows);
    }
}

impl Tables for CountingTables {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        self.touch(1);
        if self.is_own(key) { self.rows.get(key) } else { Ok(None) }
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        assert!(!range.is_empty(), "storage is never asked for an empty range");
        self.touch(1);
        let scan = |range| -> Rows<'_> {
            Box::new(self.rows.scan(range, order).inspect(|_| self.touch(1)))
        };
        match self.half {
            Some(half) => split::own_rows(half, range, scan),
            None => scan(range),
        }
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.memo)
    }
}
