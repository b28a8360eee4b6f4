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
pub struct Harm {
    pub failed_calls: u64,
    /// From a write's first attempt to its answer.
    pub longest_write: Duration,
}

pub struct History {
    began: Instant,
    file: RefCell<BufWriter<File>>,
    calls: Cell<(u64, u64)>,
    pub harm: Cell<Harm>,
    pub is_over: Cell<bool>,
    /// Whether writes wait for both sites. Held during each call, so a change outwaits them all.
    pub remote: RwLock<bool>,
}

impl History {
    pub fn create(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            began: Instant::now(),
            file: RefCell::new(BufWriter::new(File::create(folder.join("history.log"))?)),
            calls: Cell::default(),
            harm: Cell::default(),
            is_over: Cell::default(),
            remote: RwLock::default(),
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
        self.harm.update(|harm| Harm { failed_calls: harm.failed_calls + failed, ..harm });
    }

    pub fn count_write(&self, took: Duration) {
        self.harm.update(|harm| Harm { longest_write: harm.longest_write.max(took), ..harm });
    }

    /// All of them, and those that failed.
    pub fn calls(&self) -> (u64, u64) {
        self.calls.get()
    }
}
