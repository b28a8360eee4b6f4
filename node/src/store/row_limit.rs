//! A view that gives up after a number of rows, so that a query can be tried on a thread which
//! must not be held for long.

use std::cell::Cell;
use std::ops::Range;

use kidoku_model::tables::{Blob, Order, Rows};
use kidoku_model::{Damage, Tables};

pub struct RowLimit<'a> {
    tables: &'a dyn Tables,
    /// `None` once a row has been refused.
    rows: Cell<Option<usize>>,
}

impl<'a> RowLimit<'a> {
    /// What `read` returns, unless it wants more than `rows` rows.
    pub fn attempt<T>(
        tables: &'a dyn Tables,
        rows: usize,
        read: impl FnOnce(&dyn Tables) -> T,
    ) -> Option<T> {
        let limited = Self { tables, rows: Cell::new(Some(rows)) };
        let result = read(&limited);
        limited.rows.get().map(|_| result)
    }

    fn spend(&self) -> Result<(), Damage> {
        self.rows.set(self.rows.get().and_then(|rows| rows.checked_sub(1)));
        self.rows.get().map(drop).ok_or(Damage::Malformed("short query"))
    }
}

impl Tables for RowLimit<'_> {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        self.spend()?;
        self.tables.get(key)
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        Box::new(self.tables.scan(range, order).map(|row| self.spend().and(row)))
    }
}

#[cfg(test)]
mod tests {
    use kidoku_model::tables::MemoryTables;

    use super::*;

    #[test]
    fn a_read_that_wants_too_many_rows_is_given_up() {
        let mut tables = MemoryTables::default();
        tables.commit((0..3).map(|n| (Blob::from([1, n]), Some(Blob::from([n])))).collect());
        let count = |tables: &dyn Tables| {
            tables
                .scan(Blob::from([1])..Blob::from([2]), Order::Ascending)
                .map_while(Result::ok)
                .count()
        };
        assert_eq!(RowLimit::attempt(&tables, 3, count), Some(3));
        assert_eq!(RowLimit::attempt(&tables, 2, count), None);
    }
}
