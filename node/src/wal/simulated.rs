//! A disk in memory that knows what was synced, and so what a power cut may leave behind.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use parking_lot::Mutex;

use super::disk::{Disk, File};

/// What a device writes whole or not at all. Small, so that short frames tear too.
const SECTOR: usize = 16;

pub type Files = BTreeMap<String, Vec<u8>>;
type Names = BTreeMap<String, usize>;

#[derive(Clone, Default)]
struct Inode {
    durable: Vec<u8>,
    cached: Vec<u8>,
    /// What the next sync writes. As on Linux, one that fails forgets this all the same.
    dirty: Vec<Range<usize>>,
}

impl Inode {
    fn synced(bytes: Vec<u8>) -> Self {
        Self { durable: bytes.clone(), cached: bytes, dirty: Vec::new() }
    }

    fn sync(&mut self) {
        self.durable.resize(self.cached.len(), 0);
        for range in self.dirty.drain(..) {
            for at in range.start..range.end.min(self.cached.len()) {
                self.durable[at] = self.cached[at];
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct State {
    inodes: Vec<Inode>,
    names: Names,
    /// The folder as it was last synced and after each change since, the present aside.
    earlier_names: Vec<Names>,
    /// How many frames the test has been promised.
    pub acknowledged: usize,
}

impl State {
    /// What a killed process leaves: everything, synced or not.
    pub fn files(&self) -> Files {
        self.names
            .iter()
            .map(|(name, at)| (name.clone(), self.inodes[*at].cached.clone()))
            .collect()
    }

    /// Any of the unsynced sectors, and any prefix of the folder's unsynced changes.
    pub fn after_power_cut(&self, random: &mut Rng) -> Files {
        let names = self.earlier_names.get(random.usize(..=self.earlier_names.len()));
        let share_kept = [0.0, 0.5, 0.9][random.usize(..3)];
        let torn = |(name, at): (&String, &usize)| {
            let Inode { durable, cached, .. } = &self.inodes[*at];
            let mut bytes = durable.clone();
            if random.f64() < share_kept {
                bytes.resize(cached.len(), 0);
            }
            for (old, new) in bytes.chunks_mut(SECTOR).zip(cached.chunks(SECTOR)) {
                if random.f64() < share_kept {
                    old.iter_mut().zip(new).for_each(|(old, new)| *old = *new);
                }
            }
            (name.clone(), bytes)
        };
        names.unwrap_or(&self.names).iter().map(torn).collect()
    }

    fn names_mut(&mut self) -> &mut Names {
        self.earlier_names.push(self.names.clone());
        &mut self.names
    }
}

#[derive(Default)]
pub struct Device {
    pub state: State,
    /// The state before each change.
    pub moments: Vec<State>,
    pub write_error: Option<io::ErrorKind>,
    pub sync_error: Option<io::ErrorKind>,
}

#[derive(Clone, Default)]
pub struct SimulatedDisk(pub Arc<Mutex<Device>>);

impl SimulatedDisk {
    pub fn holding(files: Files) -> Self {
        let names = files.keys().cloned().zip(0..).collect();
        let inodes = files.into_values().map(Inode::synced);
        Self::resuming(State { inodes: inodes.collect(), names, ..State::default() })
    }

    /// For a process that starts after a kill, with the page cache as it was.
    pub fn resuming(state: State) -> Self {
        Self(Arc::new(Mutex::new(Device { state, ..Device::default() })))
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> io::Result<T> {
        let device = &mut *self.0.lock();
        device.moments.push(device.state.clone());
        Ok(change(&mut device.state))
    }
}

impl Disk for SimulatedDisk {
    fn path(&self) -> &Path {
        Path::new("wal")
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.0.lock().state.names.keys().cloned().collect())
    }

    fn open(&self, name: &str) -> io::Result<Arc<dyn File>> {
        let inode = self.change(|state| {
            let unused = state.inodes.len();
            state.inodes.push(Inode::default());
            *state.names_mut().entry(name.to_owned()).or_insert(unused)
        })?;
        Ok(Arc::new(Handle { disk: self.clone(), inode }))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.change(|state| {
            let names = state.names_mut();
            let inode = names.remove(from).unwrap();
            names.insert(to.to_owned(), inode);
        })
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.change(|state| state.names_mut().retain(|other, _| other != name))
    }

    fn sync(&self) -> io::Result<()> {
        self.change(|state| state.earlier_names.clear())
    }
}

struct Handle {
    disk: SimulatedDisk,
    inode: usize,
}

impl Handle {
    fn change(&self, change: impl FnOnce(&mut Inode)) -> io::Result<()> {
        self.disk.change(|state| change(&mut state.inodes[self.inode]))
    }
}

impl File for Handle {
    fn size(&self) -> io::Result<u64> {
        Ok(self.disk.0.lock().state.inodes[self.inode].cached.len() as u64)
    }

    fn read(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let device = self.disk.0.lock();
        let range = offset as usize..offset as usize + buffer.len();
        let bytes = device.state.inodes[self.inode].cached.get(range);
        buffer.copy_from_slice(bytes.ok_or(io::ErrorKind::UnexpectedEof)?);
        Ok(())
    }

    fn write(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.disk.0.lock().write_error.map_or(Ok(()), Err)?;
        let range = offset as usize..offset as usize + bytes.len();
        self.change(|inode| {
            inode.cached.resize(inode.cached.len().max(range.end), 0);
            inode.cached[range.clone()].copy_from_slice(bytes);
            inode.dirty.push(range);
        })
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.change(|inode| {
            inode.dirty.push(size as usize..inode.cached.len());
            inode.cached.resize(size as usize, 0);
        })
    }

    fn sync(&self) -> io::Result<()> {
        let error = self.disk.0.lock().sync_error;
        let Some(error) = error else { return self.change(Inode::sync) };
        self.change(|inode| inode.dirty.clear())?;
        Err(error.into())
    }
}
