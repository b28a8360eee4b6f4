//! A fixed table of weak pointers to the entries that were read last, which spares most hits a
//! call to moka.
//!
//! moka's `get` logs each read in a channel, and every 64 reads a caller stops to replay that log
//! into the eviction order. Following a shortcut is one uncontended lock. The
//! pointers are weak, so moka alone decides how long an answer stays in memory.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// After this many uses a shortcut lapses, so that moka sees a read and keeps a busy entry.
const USES: u8 = 64;
/// Bounds the table, and the small shells of dropped entries that weak pointers keep allocated.
const MOST_SHORTCUTS: usize = 1 << 17;

pub struct Shortcuts<T> {
    table: Box<[Shortcut<T>]>,
}

/// An entry, and how many more times it may be reached this way.
pub struct Shortcut<T>(Mutex<(Weak<T>, u8)>);

impl<T> Shortcuts<T> {
    pub fn new(count: usize) -> Self {
        let count = count.clamp(1, MOST_SHORTCUTS).next_power_of_two();
        let table = (0..count).map(|_| Shortcut(Mutex::default())).collect();
        Self { table }
    }

    /// The shortcut for a key with this hash. Other keys share it, so the caller checks what it leads to.
    pub fn of(&self, hash: u64) -> &Shortcut<T> {
        &self.table[hash as usize & (self.table.len() - 1)]
    }
}

impl<T> Shortcut<T> {
    pub fn follow(&self) -> Option<Arc<T>> {
        let (entry, uses_left) = &mut *self.0.lock();
        *uses_left = uses_left.checked_sub(1)?;
        entry.upgrade()
    }

    pub fn point_at(&self, entry: &Arc<T>) {
        *self.0.lock() = (Arc::downgrade(entry), USES);
    }
}
