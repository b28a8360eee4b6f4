//! Every call and every fault, as lines of a file, and what the clients and the nemesis tell each
//! other.

use std::cell::{Cell, RefCell};
use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use tokio::sync::RwLock;
use tokio::time::Instant;

/// What clients went through since the last fault began.
#[derive(Clone, Copy, Default)]
pub struct Impact {
    pub failed_calls: u64,
    /// From a write's first attempt to its answer.
    pub longest_write: Duration,
}

pub struct History {
    began: Instant,
    file: RefCell<BufWriter<File>>,
    calls: Cell<(u64, u64)>,
    pub impact: Cell<Impact>,
    pub is_over: Cell<bool>,
    /// Whether writes wait for both sites. Each call holds the read lock, so taking the write lock
    /// waits for every call that is under way.
    pub remote_durability: RwLock<bool>,
    /// If so, only chat writes ever ask for that: carts have to be safe unasked.
    pub has_witness: bool,
}

impl History {
    pub fn create(folder: &Path, has_witness: bool) -> io::Result<Self> {
        Ok(Self {
            began: Instant::now(),
            file: RefCell::new(BufWriter::new(File::create(folder.join("history.log"))?)),
            calls: Cell::default(),
            impact: Cell::default(),
            is_over: Cell::default(),
            remote_durability: RwLock::default(),
            has_witness,
        })
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Lines start with the time of day, to be read beside the servers' logs.
    pub fn note(&self, line: Arguments<'_>) -> io::Result<()> {
        writeln!(self.file.borrow_mut(), "{:.3} {line}", jiff::Timestamp::now())
    }

    pub fn count_call(&self, failed: bool) {
        let failed = u64::from(failed);
        self.calls.update(|(calls, failures)| (calls + 1, failures + failed));
        self.impact
            .update(|impact| Impact { failed_calls: impact.failed_calls + failed, ..impact });
    }

    pub fn count_write(&self, took: Duration) {
        self.impact
            .update(|impact| Impact { longest_write: impact.longest_write.max(took), ..impact });
    }

    /// How many calls were made, and how many of them failed.
    pub fn calls(&self) -> (u64, u64) {
        self.calls.get()
    }
}
