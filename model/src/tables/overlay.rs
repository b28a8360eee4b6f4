//! A batch's writes, laid over the tables until the batch commits.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::read::{Blob, Order, Rows, Tables};
use crate::codec::{Stored, ToBytes};
use crate::damage::Damage;

/// New values by key, in no order; `None` deletes.
pub type Writes = Vec<(Blob, Option<Blob>)>;

#[derive(Default)]
struct Cached {
    value: Option<Blob>,
    is_written: bool,
}

pub struct Overlay<'a> {
    base: &'a dyn Tables,
    /// What the batch has written, and also what it has read: `apply` asks again for most of the
    /// rows that `decide` did, and a rush asks for the same few throughout.
    cached: RefCell<foldhash::HashMap<Blob, Cached>>,
    /// The written keys. Most batches never scan, so they are put in order only when one does.
    unsorted: RefCell<Vec<Blob>>,
    sorted: RefCell<BTreeSet<Blob>>,
    scratch: Vec<u8>,
}

impl<'a> Overlay<'a> {
    pub(crate) fn new(base: &'a dyn Tables) -> Self {
        let (cached, unsorted, sorted, scratch) = Default::default();
        Self { base, cached, unsorted, sorted, scratch }
    }

    pub(crate) fn put(&mut self, key: Blob, value: &(impl Stored + ToBytes)) {
        self.scratch.clear();
        value.encode_onto(&mut self.scratch);
        self.write(key, Some(Blob::new(&self.scratch)));
    }

    pub(crate) fn delete(&mut self, key: Blob) {
        self.write(key, None);
    }

    pub(crate) fn set(&mut self, key: Blob, value: Option<&(impl Stored + ToBytes)>) {
        match value {
            Some(value) => self.put(key, value),
            None => self.delete(key),
        }
    }

    /// For a [single-delete](super::Table::is_single_delete) table: adds a row that is absent, or
    /// with `None` deletes one that is present. A key always comes with the same value, so two
    /// calls in one batch cancel out, and storage sees puts and deletes strictly alternate.
    pub(crate) fn toggle(&mut self, key: Blob, value: Option<&(impl Stored + ToBytes)>) {
        match self.cached.get_mut().get_mut(&key).filter(|cached| cached.is_written) {
            Some(cached) => {
                *cached = Cached { value: value.map(|it| it.encode().into()), is_written: false };
            }
            None => self.set(key, value),
        }
    }

    pub(crate) fn has_written(&self, key: &Blob) -> bool {
        self.cached.borrow().get(key).is_some_and(|cached| cached.is_written)
    }

    /// How many rows the batch has written or looked up.
    pub(crate) fn touched(&self) -> usize {
        self.cached.borrow().len()
    }

    fn write(&mut self, key: Blob, value: Option<Blob>) {
        let cached = self.cached.get_mut().entry(key.clone()).or_default();
        if !std::mem::replace(cached, Cached { value, is_written: true }).is_written {
            self.unsorted.get_mut().push(key);
        }
    }

    pub(crate) fn into_writes(self) -> Writes {
        let written = self.cached.into_inner().into_iter().filter(|(_, cached)| cached.is_written);
        written.map(|(key, cached)| (key, cached.value)).collect()
    }
}

impl Tables for Overlay<'_> {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        if let Some(cached) = self.cached.borrow().get(key) {
            return Ok(cached.value.clone());
        }
        let value = self.base.get(key)?;
        self.cached
            .borrow_mut()
            .insert(key.clone(), Cached { value: value.clone(), is_written: false });
        Ok(value)
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        self.sorted.borrow_mut().extend(self.unsorted.borrow_mut().drain(..));
        let mut rest = range.clone();
        let newer = std::iter::from_fn(move || {
            let sorted = self.sorted.borrow();
            let mut keys = sorted.range(rest.clone());
            let key = match order {
                Order::Ascending => keys.next().inspect(|key| rest.start = Blob::fused(key, &[0])),
                Order::Descending => keys.next_back().inspect(|key| rest.end = Blob::clone(key)),
            }?;
            Some((key.clone(), self.cached.borrow().get(key)?.value.clone()))
        });
        shadow(newer, self.base.scan(range, order), order)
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
