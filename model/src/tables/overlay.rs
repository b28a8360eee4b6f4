//! A batch's writes, laid over the tables until the batch commits.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::read::{Blob, Order, Rows, Tables};
use crate::codec::{Stored, ToBytes};
use crate::damage::Damage;

/// New values by key, in no order; `None` deletes.
pub type Writes = Vec<(Blob, Option<Blob>)>;

struct Cached {
    value: Option<Blob>,
    is_written: bool,
}

/// Each scan puts in order those that were written since the last.
struct WrittenKeys {
    sorted: BTreeSet<Blob>,
    unsorted: Vec<Blob>,
}

pub struct Overlay<'a> {
    base: &'a dyn Tables,
    /// What the batch has written, and also what it has read: `apply` asks again for most of the
    /// rows that `decide` did, and a rush asks for the same few throughout.
    cached: RefCell<foldhash::HashMap<Blob, Cached>>,
    /// The written keys. Most batches never scan, so they are listed only once one does.
    listed: RefCell<Option<WrittenKeys>>,
    scratch: Vec<u8>,
}

impl<'a> Overlay<'a> {
    pub(crate) fn new(base: &'a dyn Tables) -> Self {
        let (cached, listed, scratch) = Default::default();
        Self { base, cached, listed, scratch }
    }

    /// Makes room for touching so many rows, since growing hashes every key again.
    pub(crate) fn reserve(&mut self, rows: usize) {
        self.cached.get_mut().reserve(rows);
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
        let listed = self.listed.get_mut().as_mut().map(|listed| (listed, key.clone()));
        let old = self.cached.get_mut().insert(key, Cached { value, is_written: true });
        if let Some((listed, key)) = listed.filter(|_| old.is_none_or(|old| !old.is_written)) {
            listed.unsorted.push(key);
        }
    }

    fn sort_written_keys(&self) {
        let mut listed = self.listed.borrow_mut();
        let WrittenKeys { sorted, unsorted } = listed.get_or_insert_with(|| {
            let cached = self.cached.borrow();
            let written = cached.iter().filter(|(_, cached)| cached.is_written);
            WrittenKeys {
                sorted: written.map(|(key, _)| key.clone()).collect(),
                unsorted: Vec::new(),
            }
        });
        sorted.extend(unsorted.drain(..));
    }

    pub(crate) fn into_writes(self) -> Writes {
        let mut writes = Vec::with_capacity(self.touched());
        let written = self.cached.into_inner().into_iter().filter(|(_, cached)| cached.is_written);
        writes.extend(written.map(|(key, cached)| (key, cached.value)));
        writes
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
        self.sort_written_keys();
        let mut rest = range.clone();
        let newer = std::iter::from_fn(move || {
            let listed = self.listed.borrow();
            let mut keys = listed.as_ref()?.sorted.range(rest.clone());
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
