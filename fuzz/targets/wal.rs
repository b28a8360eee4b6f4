//! Recovery from any bytes ends in an error or in a log that recovers the same way again.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../node/src/wal/mod.rs"]
mod wal;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use wal::disk::{Disk, File};
use wal::{Lsn, Tail, Wal};

#[derive(Default)]
struct MemoryDisk(Mutex<BTreeMap<String, Arc<MemoryFile>>>);

#[derive(Default)]
struct MemoryFile(Mutex<Vec<u8>>);

impl Disk for MemoryDisk {
    fn path(&self) -> &Path {
        Path::new("memory")
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.0.lock().keys().cloned().collect())
    }

    fn open(&self, name: &str) -> io::Result<Arc<dyn File>> {
        Ok(self.0.lock().entry(name.to_owned()).or_default().clone())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let mut files = self.0.lock();
        let file = files.remove(from).ok_or(io::ErrorKind::NotFound)?;
        files.insert(to.to_owned(), file);
        Ok(())
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.0.lock().remove(name).map(drop).ok_or(io::ErrorKind::NotFound.into())
    }

    fn sync(&self) -> io::Result<()> {
        Ok(())
    }
}

impl File for MemoryFile {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.lock().len() as u64)
    }

    fn read(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        io::Read::read_exact(&mut self.0.lock().get(offset as usize..).unwrap_or_default(), buffer)
    }

    fn write(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let mut content = self.0.lock();
        let mut cursor = io::Cursor::new(&mut *content);
        cursor.set_position(offset);
        io::Write::write_all(&mut cursor, bytes)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.0.lock().resize(size as usize, 0);
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        Ok(())
    }
}

type Frames = Vec<(Lsn, Vec<u8>)>;

fn open(disk: &Arc<MemoryDisk>) -> Option<(Wal, Frames)> {
    let mut frames = Vec::new();
    let visit = |lsn, _, payload: &[u8]| {
        frames.push((lsn, payload.to_vec()));
        Ok(())
    };
    let wal = Wal::open(disk.clone(), 256, Tail::Padded, visit, |error| panic!("{error}")).ok()?;
    Some((wal, frames))
}

// A fuzzer cannot guess checksums, so it writes a real log, and then overwrites parts of its files.
libfuzzer_sys::fuzz_target!(|input: (Vec<&[u8]>, Vec<(u8, u8, bool, &[u8])>)| {
    let ((payloads, damage), disk) = (input, Arc::default());
    let (wal, _) = open(&disk).expect("an empty disk opens");
    for payload in payloads.iter().take(8) {
        let (done, synced) = std::sync::mpsc::sync_channel(1);
        wal.append(1, payload);
        wal.when_synced(move |result| drop(done.send(result)));
        synced.recv().expect("the writer answers").expect("memory does not fail");
    }
    drop(wal);

    let files: Vec<_> = disk.0.lock().values().cloned().collect();
    for (file, offset, cuts, bytes) in damage {
        let file = &files[usize::from(file) % files.len()];
        if cuts {
            file.truncate(offset.into()).expect("memory does not fail");
        }
        file.write(bytes, offset.into()).expect("memory does not fail");
    }
    if let Some((wal, frames)) = open(&disk) {
        drop(wal);
        assert_eq!(open(&disk).expect("what opened once opens again").1, frames);
    }
});
