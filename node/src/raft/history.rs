//! A replica's applied entries, as far back as this node has them.
//!
//! A right half's own log begins after its split. What came before is in the log of the replica that
//! it was forked from, under the same indexes, and is read from there. Raft never sees those entries.

use std::sync::Arc;

use kidoku_model::Damage;
use parking_lot::Mutex;

use super::log::Log;
use crate::raft_types::{LogEntry, LogId};
use crate::wal::Lsn;

#[derive(Clone)]
pub struct History {
    own: Log,
    inherited: Arc<Mutex<Option<Inherited>>>,
}

#[derive(Clone)]
struct Inherited {
    parent: History,
    /// Earlier entries have left the WAL. A parent that has moved away no longer keeps track of that.
    from: u64,
    split: LogId,
}

impl History {
    /// It inherits from `parent` only if that holds the very entry after which `own` begins.
    pub fn new(own: Log, parent: Option<History>) -> Result<Self, Damage> {
        let mut inherited = None;
        if let Some((parent, split)) = parent.zip(own.purged())
            && parent.entry(split.index)?.is_some_and(|entry| entry.log_id == split)
        {
            inherited = Some(Inherited { parent, from: 0, split });
        }
        Ok(Self { own, inherited: Arc::new(inherited.into()) })
    }

    /// `None` once a purge or a snapshot has parted the two logs.
    fn inherited(&self) -> Option<Inherited> {
        let mut inherited = self.inherited.lock();
        inherited.take_if(|inherited| self.own.purged() != Some(inherited.split));
        inherited.clone()
    }

    /// The index of the first entry.
    pub fn start(&self) -> u64 {
        let own = || self.own.held().start.max(self.own.purged().map_or(0, |at| at.index + 1));
        self.inherited().map_or_else(own, |Inherited { parent, from, split }| {
            parent.start().max(from).min(split.index + 1)
        })
    }

    /// `None` if it is not held. May read the disk.
    pub fn entry(&self, at: u64) -> Result<Option<LogEntry>, Damage> {
        if let Some(own) = self.own.entry(at)? {
            return Ok(Some(own));
        }
        let inherited = self.inherited().filter(|inherited| at <= inherited.split.index);
        inherited.map_or(Ok(None), |inherited| inherited.parent.entry(at))
    }

    /// The last entry that lies before `lsn` in the WAL.
    pub fn last_before(&self, lsn: Lsn) -> Option<u64> {
        self.own.last_before(lsn).or_else(|| {
            let Inherited { parent, from, split } = self.inherited()?;
            Some(parent.last_before(lsn)?.min(split.index)).filter(|last| *last >= from)
        })
    }

    /// Lets go of the inherited entries up to `index`. Raft purges its own.
    pub fn forget_inherited_through(&self, index: u64) {
        self.inherited.lock().iter_mut().for_each(|it| it.from = it.from.max(index + 1));
    }
}
