//! What slow queries have worked out, kept so that the next one need not do it again.

use std::collections::HashMap;
use std::sync::Mutex;

use byteview::ByteView;

/// Slow queries are rare, so a full memo simply starts again.
const MOST_ENTRIES: usize = 4_096;

/// One replica's, in memory. An entry changes how long an answer takes, never the answer.
#[derive(Debug, Default)]
pub struct Memo(Mutex<HashMap<ByteView, ByteView>>);

impl Memo {
    pub(crate) fn get(&self, key: &ByteView) -> Option<ByteView> {
        self.0.lock().ok()?.get(key).cloned()
    }

    pub(crate) fn put(&self, key: ByteView, value: ByteView) {
        let Ok(mut entries) = self.0.lock() else { return };
        if entries.len() == MOST_ENTRIES {
            entries.clear();
        }
        entries.insert(key, value);
    }
}
