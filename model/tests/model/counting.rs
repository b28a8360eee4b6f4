//! Tables that count what is read from them, so that a cost is tested without a clock.

use std::cell::Cell;
use std::ops::Range;

use kidoku_model::tables::{Blob, Memo, MemoryTables, Order, Rows, Writes};
use kidoku_model::{Damage, Tables};

#[derive(Default)]
pub struct CountingTables {
    rows: MemoryTables,
    touched: Cell<usize>,
    memo: Memo,
}

/// A copy is another replica, which has worked nothing out yet.
impl Clone for CountingTables {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), ..Self::default() }
    }
}

impl CountingTables {
    pub fn commit(&mut self, writes: Writes) {
        self.touch(writes.len());
        self.rows.commit(writes);
    }

    /// Gets, seeks, scanned rows and written rows so far.
    pub fn touched(&self) -> usize {
        self.touched.get()
    }

    fn touch(&self, rows: usize) {
        self.touched.set(self.touched.get() + rows);
    }
}

impl Tables for CountingTables {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        self.touch(1);
        self.rows.get(key)
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        assert!(!range.is_empty(), "storage is never asked for an empty range");
        self.touch(1);
        Box::new(self.rows.scan(range, order).inspect(|_| self.touch(1)))
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.memo)
    }
}
