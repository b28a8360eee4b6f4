//! Tables held in memory, for tests and simulations.

use std::collections::BTreeMap;
use std::ops::Range;

use super::overlay::Writes;
use super::read::{Blob, Order, Rows, Tables};
use crate::damage::Damage;

#[derive(Clone, Debug, Default)]
pub struct MemoryTables(BTreeMap<Blob, Blob>);

impl MemoryTables {
    pub fn commit(&mut self, writes: Writes) {
        for (key, value) in writes {
            match value {
                Some(value) => self.0.insert(key, value),
                None => self.0.remove(&key),
            };
        }
    }
}

impl Tables for MemoryTables {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        Ok(self.0.get(key).cloned())
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        order.of(self.0.range(range).map(|(key, value)| Ok((key.clone(), value.clone()))))
    }
}
