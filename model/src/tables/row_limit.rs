//! Tables that can give up between any two rows, so that a read takes no longer than it may.

use std::cell::Cell;
use std::ops::Range;

use super::memo::Memo;
use super::read::{Blob, Order, Row, Rows, Tables};
use crate::damage::Damage;

pub struct RowLimit<'a> {
    tables: &'a dyn Tables,
    allows: &'a dyn Fn(Spent) -> bool,
    /// `None` once a row has been refused.
    spent: Cell<Option<Spent>>,
}

/// What a read has taken so far.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub rows: usize,
    pub bytes: usize,
}

impl<'a> RowLimit<'a> {
    /// What `read` returns, unless it wants a row that `allows` refuses.
    pub fn attempt<T>(
        tables: &'a dyn Tables,
        allows: &'a dyn Fn(Spent) -> bool,
        read: impl FnOnce(&dyn Tables) -> T,
    ) -> Option<T> {
        let limited = Self { tables, allows, spent: Cell::new(Some(Spent::default())) };
        let result = read(&limited);
        limited.spent.get().map(|_| result)
    }

    fn spend(&self, bytes: usize) -> Result<(), Damage> {
        let more = |spent: Spent| Spent { rows: spent.rows + 1, bytes: spent.bytes + bytes };
        self.spent.set(self.spent.get().map(more).filter(|spent| (self.allows)(*spent)));
        self.spent.get().map(drop).ok_or(Damage::Malformed("short query"))
    }
}

impl Tables for RowLimit<'_> {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        let value = self.tables.get(key)?;
        self.spend(value.as_ref().map_or(0, |value| value.len())).map(|()| value)
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        let spend = |row: Row| self.spend(row.1.len()).map(|()| row);
        Box::new(self.tables.scan(range, order).map(move |row| row.and_then(spend)))
    }

    fn memo(&self) -> Option<&Memo> {
        self.tables.memo()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tables::MemoryTables;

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
        assert_eq!(RowLimit::attempt(&tables, &|spent| spent.rows <= 3, count), Some(3));
        assert_eq!(RowLimit::attempt(&tables, &|spent| spent.rows <= 2, count), None);
    }
}
