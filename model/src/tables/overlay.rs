//! A batch's writes, laid over the tables until the batch commits.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Blob, Order, Rows, Tables};
use crate::Damage;
use crate::codec::Codec;

/// New values by key; `None` deletes.
pub type Writes = BTreeMap<Blob, Option<Blob>>;

pub struct Overlay<'a> {
    base: &'a dyn Tables,
    writes: Writes,
    scratch: Vec<u8>,
}

impl<'a> Overlay<'a> {
    pub(crate) fn new(base: &'a dyn Tables) -> Self {
        Self { base, writes: Writes::new(), scratch: Vec::new() }
    }

    pub(crate) fn put(&mut self, key: Blob, value: &impl Codec) {
        self.scratch.clear();
        value.encode_onto(&mut self.scratch);
        self.writes.insert(key, Some(Blob::new(&self.scratch)));
    }

    pub(crate) fn delete(&mut self, key: Blob) {
        self.writes.insert(key, None);
    }

    pub(crate) fn set(&mut self, key: Blob, value: Option<&impl Codec>) {
        match value {
            Some(value) => self.put(key, value),
            None => self.delete(key),
        }
    }

    pub(crate) fn into_writes(self) -> Writes {
        self.writes
    }
}

impl Tables for Overlay<'_> {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        match self.writes.get(key) {
            Some(value) => Ok(value.clone()),
            None => self.base.get(key),
        }
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        let newer = self.writes.range(range.clone()).map(|(k, v)| (k.clone(), v.clone()));
        shadow(order.of(newer), self.base.scan(range, order), order)
    }
}

/// The rows of `older`, as replaced, added to and deleted by `newer`. Both run in `order`.
pub fn shadow<'a>(
    newer: impl Iterator<Item = (Blob, Option<Blob>)> + 'a,
    older: Rows<'a>,
    order: Order,
) -> Rows<'a> {
    let (mut newer, mut older) = (newer.peekable(), older.peekable());
    Box::new(std::iter::from_fn(move || {
        loop {
            let Some((key, _)) = newer.peek() else { return older.next() };
            match older.peek() {
                Some(Err(_)) => return older.next(),
                Some(Ok((old, _))) if order.precedes(old, key) => return older.next(),
                Some(Ok((old, _))) if old == key => drop(older.next()),
                _ => {}
            }
            if let (key, Some(value)) = newer.next()? {
                return Some(Ok((key, value)));
            }
        }
    }))
}
