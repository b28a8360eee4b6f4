//! One replica's Raft log, as frames in the node's WAL.
//!
//! Memory holds eight bytes for each entry, its place in the WAL, and the newest entries whole.
//! That is what lets the same log keep gigabytes for an absent peer.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::io;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kidoku_model::Damage;
use openraft::storage::{IOFlushed, LogState, RaftLogReader, RaftLogStorage};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::halt::Halt;
use crate::raft_types::{Batch, LogEntry, LogId, ReplicaId, Types, Vote, decode, encode};
use crate::wal::{Lsn, Wal};

const SHORTEST_PIN: Duration = Duration::from_secs(10);

const CACHE_BYTES: usize = 1 << 20;
/// The most that one append to a follower carries, beyond its first entry.
const APPEND_BYTES: usize = 512 << 10;

/// The start of a WAL frame. An `Entry` is followed by the entry, which recovery need not decode.
#[derive(Serialize, Deserialize)]
pub(super) enum Record {
    Entry {
        index: u64,
    },
    /// Drops the entries from this index on.
    Truncate {
        from: u64,
    },
    HardState(HardState),
    /// Followed by an entry that is already in the log. It counts only once `Moved` names it.
    Copy,
    /// The log's last entries, from this index on, are now the copies at these places.
    Moved {
        from: u64,
        places: Vec<u64>,
    },
}

/// All that the log keeps besides entries. Written whole, so only the last one is needed.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct HardState {
    pub vote: Option<Vote>,
    pub purged: Option<LogId>,
}

/// Where in the WAL one replica's entries are, and its last hard state.
#[derive(Default)]
pub struct WalIndex {
    hard_state: HardState,
    hard_state_at: Option<Lsn>,
    first: u64,
    places: VecDeque<Lsn>,
    /// The last entries: at least those that the WAL has not written yet.
    cached: VecDeque<LogEntry>,
    cached_bytes: usize,
}

fn weight(entry: &LogEntry) -> usize {
    size_of::<LogEntry>() + Batch::of(entry).map_or(0, |batch| batch.as_bytes().len())
}

impl WalIndex {
    pub fn replay(&mut self, lsn: Lsn, payload: &[u8]) -> Result<(), Damage> {
        self.apply(lsn, &decode(payload)?)
    }

    fn apply(&mut self, lsn: Lsn, record: &Record) -> Result<(), Damage> {
        match *record {
            Record::Entry { index } => {
                if self.places.is_empty() {
                    self.first = index;
                }
                self.keep(0..index);
                if index != self.held().end {
                    return Err(Damage::Storage(format!(
                        "log entry {index} does not follow the last"
                    )));
                }
                self.places.push_back(lsn);
            }
            Record::Truncate { from } => self.keep(0..from),
            Record::HardState(hard_state) => {
                (self.hard_state, self.hard_state_at) = (hard_state, Some(lsn));
                self.keep(hard_state.purged.map_or(0, |purged| purged.index + 1)..u64::MAX);
            }
            Record::Copy => {}
            Record::Moved { from, ref places } => {
                (self.cached, self.cached_bytes) = Default::default();
                self.keep(0..from);
                if self.places.is_empty() {
                    self.first = from;
                }
                self.places.extend(places.iter().copied().map(Lsn));
            }
        }
        Ok(())
    }

    fn held(&self) -> Range<u64> {
        self.first..self.first + self.places.len() as u64
    }

    fn keep(&mut self, kept: Range<u64>) {
        self.places.truncate(kept.end.saturating_sub(self.first).min(usize::MAX as u64) as usize);
        let dropped = kept.start.saturating_sub(self.first).min(self.places.len() as u64);
        self.places.drain(..dropped as usize);
        self.first += dropped;
        let is_gone = |entry: &mut LogEntry| !kept.contains(&entry.log_id.index);
        while let Some(entry) =
            self.cached.pop_back_if(is_gone).or_else(|| self.cached.pop_front_if(is_gone))
        {
            self.cached_bytes -= weight(&entry);
        }
    }

    fn first_cached(&self) -> u64 {
        self.held().end - self.cached.len() as u64
    }

    pub fn purged(&self) -> Option<LogId> {
        self.hard_state.purged
    }

    /// Whether the entries that recovery found start where the purged ones end.
    pub fn is_whole(&self) -> bool {
        self.places.is_empty() || self.first == self.purged().map_or(0, |purged| purged.index + 1)
    }

    /// Has a blank log begin after an entry that the tables reflect, as a snapshot would.
    pub async fn begin_after(&mut self, last: LogId, id: ReplicaId, wal: &Wal) -> io::Result<()> {
        let vote = Vote::new(last.leader_id.term, last.leader_id.node_id);
        let record = Record::HardState(HardState { vote: Some(vote), purged: Some(last) });
        self.apply(wal.append(id, &encode(&record)), &record).map_err(io::Error::other)?;
        wal.sync().await
    }

    /// Whether this replica may have answered a leader, and so have backed its lease.
    pub fn has_followed(&self) -> bool {
        let HardState { vote, purged } = self.hard_state;
        let is_as_forked = vote.zip(purged).is_some_and(|(vote, last)| {
            vote == Vote::new(last.leader_id.term, last.leader_id.node_id)
        });
        !(self.is_blank() || (is_as_forked && self.places.is_empty()))
    }

    /// Whether this replica has never voted or taken an entry.
    pub fn is_blank(&self) -> bool {
        self.hard_state_at.is_none() && self.places.is_empty()
    }
}

#[derive(Clone)]
pub struct Log {
    id: ReplicaId,
    wal: Arc<Wal>,
    index: Arc<Mutex<WalIndex>>,
    halt: Halt,
    /// Until when a follower that is sent a snapshot needs the entries that come after it.
    pinned_until: Arc<Mutex<Instant>>,
}

impl Log {
    pub fn new(id: ReplicaId, wal: Arc<Wal>, index: WalIndex, halt: Halt) -> Self {
        let pinned_until = Arc::new(Mutex::new(Instant::now()));
        Self { id, wal, index: Arc::new(Mutex::new(index)), halt, pinned_until }
    }

    /// A snapshot that `began` then has made progress. What is written meanwhile has to follow it from
    /// the log, or the follower would need another, and so on for ever. So the log is kept for as long again.
    pub fn pin_for_snapshot(&self, began: Instant) {
        let mut until = self.pinned_until.lock();
        *until = (Instant::now() + began.elapsed() + SHORTEST_PIN).max(*until);
    }

    pub fn is_pinned(&self) -> bool {
        Instant::now() < *self.pinned_until.lock()
    }

    /// The indexes of the entries that have not been purged.
    pub fn held(&self) -> Range<u64> {
        self.index.lock().held()
    }

    pub fn is_blank(&self) -> bool {
        self.index.lock().is_blank()
    }

    pub fn vote(&self) -> Option<Vote> {
        self.index.lock().hard_state.vote
    }

    pub fn purged(&self) -> Option<LogId> {
        self.index.lock().purged()
    }

    /// `None` if the log does not hold it. May read the disk.
    pub fn entry(&self, at: u64) -> Result<Option<LogEntry>, Damage> {
        let index = self.index.lock();
        if !index.held().contains(&at) {
            return Ok(None);
        }
        if let Some(offset) = at.checked_sub(index.first_cached()) {
            return Ok(index.cached.get(offset as usize).cloned());
        }
        let lsn = index.places[(at - index.first) as usize];
        drop(index);
        let payload = self.wal.read(lsn).map_err(|error| Damage::Storage(error.to_string()))?;
        payload.map(|payload| Ok(decode::<(Record, LogEntry)>(&payload)?.1)).transpose()
    }

    /// The last entry that lies before `lsn` in the WAL.
    pub fn last_before(&self, lsn: Lsn) -> Option<u64> {
        let index = self.index.lock();
        let before = index.places.partition_point(|place| *place < lsn) as u64;
        (before > 0).then(|| index.first + before - 1)
    }

    /// Writes the vote and the purge mark again if they lie before `lsn`.
    pub async fn carry_hard_state_past(&self, lsn: Lsn) -> io::Result<()> {
        if self.index.lock().hard_state_at.is_some_and(|at| at < lsn) {
            self.save_hard_state(|_| {})?;
        }
        self.wal.sync().await
    }

    /// Moves the entries after `applied` to the end of the WAL, unless the log changes meanwhile.
    /// One frame moves them all, so a crash loses none. Returns the bytes that it copied.
    pub async fn carry_entries_after(&self, applied: u64) -> Result<u64, Damage> {
        let extent = |index: &WalIndex| (index.held(), index.places.back().copied());
        let before = extent(&self.index.lock());
        let (from, end) = (before.0.start.max(applied + 1), before.0.end);
        let (mut places, mut bytes) = (Vec::new(), 0);
        let failed = |cause: io::Error| Damage::Storage(cause.to_string());
        loop {
            let next = from + places.len() as u64;
            let entries = self.entries(next..end, APPEND_BYTES).await.map_err(failed)?;
            if entries.is_empty() {
                break;
            }
            for entry in entries {
                let copy = encode(&(Record::Copy, entry));
                places.push(self.wal.append(self.id, &copy).0);
                bytes += copy.len() as u64;
            }
            self.wal.sync().await.map_err(failed)?;
        }
        let mut index = self.index.lock();
        if !places.is_empty() && extent(&index) == before {
            self.write(&mut index, &Record::Moved { from, places }, &()).map_err(failed)?;
        }
        Ok(bytes)
    }

    fn save_hard_state(&self, change: impl FnOnce(&mut HardState)) -> io::Result<()> {
        let mut index = self.index.lock();
        let mut hard_state = index.hard_state;
        change(&mut hard_state);
        self.write(&mut index, &Record::HardState(hard_state), &())
    }

    fn write(
        &self,
        index: &mut WalIndex,
        record: &Record,
        rest: &impl Serialize,
    ) -> io::Result<()> {
        let lsn = self.wal.append(self.id, &encode(&(record, rest)));
        index.apply(lsn, record).map_err(|damage| self.halt.io_error(damage))
    }

    async fn entries(&self, range: Range<u64>, most_bytes: usize) -> io::Result<Vec<LogEntry>> {
        let (log, is_cached) = (self.clone(), range.start >= self.index.lock().first_cached());
        let read = move || {
            let (held, mut entries, mut bytes) = (log.held(), Vec::new(), 0);
            for at in range.start.max(held.start)..range.end.min(held.end) {
                entries.extend(log.entry(at).map_err(|damage| log.halt.io_error(damage))?);
                bytes += entries.last().map_or(0, weight);
                if bytes > most_bytes {
                    break;
                }
            }
            Ok(entries)
        };
        if is_cached { read() } else { tokio::task::spawn_blocking(read).await? }
    }
}

impl RaftLogReader<Types> for Log {
    async fn try_get_log_entries<R>(&mut self, range: R) -> io::Result<Vec<LogEntry>>
    where
        R: RangeBounds<u64> + Clone + Debug + Send,
    {
        let start = match range.start_bound() {
            Bound::Included(start) => *start,
            Bound::Excluded(before) => before + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(end) => *end,
            Bound::Unbounded => u64::MAX,
        };
        self.entries(start..end, usize::MAX).await
    }

    async fn limited_get_log_entries(&mut self, start: u64, end: u64) -> io::Result<Vec<LogEntry>> {
        self.entries(start..end, APPEND_BYTES).await
    }

    async fn read_vote(&mut self) -> io::Result<Option<Vote>> {
        Ok(self.vote())
    }
}

impl RaftLogStorage<Types> for Log {
    type LogReader = Self;

    async fn get_log_state(&mut self) -> io::Result<LogState<Types>> {
        let (end, purged) = (self.held().end, self.index.lock().hard_state.purged);
        let last = self.entries(end.saturating_sub(1)..end, 0).await?.pop();
        Ok(LogState {
            last_purged_log_id: purged,
            last_log_id: last.map(|entry| entry.log_id).or(purged),
        })
    }

    async fn get_log_reader(&mut self) -> Self {
        self.clone()
    }

    async fn save_vote(&mut self, vote: &Vote) -> io::Result<()> {
        self.save_hard_state(|hard_state| hard_state.vote = Some(*vote))?;
        self.wal.sync().await
    }

    async fn append<I>(&mut self, entries: I, flushed: IOFlushed<Types>) -> io::Result<()>
    where
        I: IntoIterator<Item = LogEntry> + Send,
    {
        let mut index = self.index.lock();
        for entry in entries {
            self.write(&mut index, &Record::Entry { index: entry.log_id.index }, &entry)?;
            index.cached_bytes += weight(&entry);
            index.cached.push_back(entry);
        }
        while index.cached_bytes > CACHE_BYTES
            && index.places[(index.first_cached() - index.first) as usize] < self.wal.synced()
        {
            index.cached_bytes -= index.cached.pop_front().as_ref().map_or(0, weight);
        }
        drop(index);
        self.wal.when_synced(|result| flushed.io_completed(result));
        Ok(())
    }

    async fn truncate_after(&mut self, last: Option<LogId>) -> io::Result<()> {
        let from = last.map_or(0, |last| last.index + 1);
        self.write(&mut self.index.lock(), &Record::Truncate { from }, &())?;
        self.wal.sync().await
    }

    /// Synced by whoever deletes a segment on the strength of it.
    async fn purge(&mut self, through: LogId) -> io::Result<()> {
        self.save_hard_state(|hard_state| hard_state.purged = Some(through))
    }
}
