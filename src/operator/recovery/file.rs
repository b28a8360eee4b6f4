//! One file of a followed backup. It is written as a draft, and never changes once it has its name.
//!
//! ```text
//! file:   "KIDOKU-FOLLOWED" | frame... | a frame with no content | label | its length | its checksum
//! frame:  as in a backup file, but of a `Portion`
//! ```
//!
//! The label comes last since only then is it known, and can be read without the frames.

use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Take, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kidoku_model::Records;
use kidoku_model::codec::Stored;
use kidoku_model::export::{BackupReader, BackupWriter};
use kidoku_model::follow::{Label, Part, Portion, SlotRange, Source};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

pub const DRAFT_PREFIX: &str = ".draft-";
const MAGIC: &[u8] = b"KIDOKU-FOLLOWED";
const FOOTER_BYTES: u64 = 4 + 8;
/// Many times a label with a position for every slot.
const MAX_LABEL_BYTES: u64 = 1 << 20;
/// With the largest fact on top, a portion still fits in a frame and in a request.
const PORTION_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Base,
    Log,
}

/// Names sort in the order that a restore reads the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub number: u64,
    pub kind: Kind,
}

impl Name {
    pub fn base(number: u64) -> Self {
        Self { number, kind: Kind::Base }
    }

    pub fn log(number: u64) -> Self {
        Self { number, kind: Kind::Log }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let number = text.get(..12)?.parse().ok()?;
        [Self::base(number), Self::log(number)].into_iter().find(|name| name.to_string() == text)
    }

    fn of(label: &Label) -> Self {
        match label.part {
            Part::Base(_) => Self::base(label.number),
            Part::Log(_) => Self::log(label.number),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extension = match self.kind {
            Kind::Base => "base",
            Kind::Log => "log",
        };
        write!(formatter, "{:012}.{extension}", self.number)
    }
}

/// Only its owner can read it, and dropping it removes it.
pub struct Draft {
    file: NamedTempFile,
    end: Mark,
}

/// A place between two frames.
#[derive(Clone, Copy)]
pub struct Mark {
    bytes: u64,
    frames: BackupWriter,
}

impl Draft {
    pub fn create(folder: &Path) -> Result<Self> {
        let file = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder)?;
        let mut draft = Self { file, end: Mark { bytes: 0, frames: BackupWriter::default() } };
        draft.write(MAGIC)?;
        Ok(draft)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.as_file().write_all(bytes)?;
        self.end.bytes += bytes.len() as u64;
        Ok(())
    }

    pub fn append(&mut self, slots: SlotRange, facts: &Records) -> Result<()> {
        let (mut records, mut portion) = (facts.iter().peekable(), Records::default());
        while let Some(record) = records.next().transpose()? {
            portion.copy(record.kind, record);
            if portion.bytes() >= PORTION_BYTES || records.peek().is_none() {
                let portion = Portion { slots, facts: std::mem::take(&mut portion) };
                let frame = self.end.frames.frame_of(&portion.encode());
                self.write(&frame)?;
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.end.bytes
    }

    pub fn mark(&self) -> Mark {
        self.end
    }

    /// Takes back all that was appended since.
    pub fn cut_to(&mut self, mark: Mark) -> Result<()> {
        self.file.as_file().set_len(mark.bytes)?;
        self.file.seek(SeekFrom::Start(mark.bytes))?;
        self.end = mark;
        Ok(())
    }

    /// Labels and syncs the file, reads it back, and gives it its name. Returns its size.
    pub fn complete(mut self, source: Source, number: u64, series: u64, part: Part) -> Result<u64> {
        let last = self.end.frames.frame_of(&[]);
        let label = Label { source, number, series, checksum: self.end.frames.checksum(), part };
        let (name, label) = (Name::of(&label), label.encode());
        // No reader would see it. Only a stray file with a very high number leads here.
        ensure!(
            Name::parse(&name.to_string()).is_some(),
            "its files' numbers have run out; use a new folder"
        );
        let (length, checksum) = (label.len() as u32, xxh3_64(&label));
        self.write(&[&last[..], &label, &length.to_le_bytes(), &checksum.to_le_bytes()].concat())?;
        self.file.as_file().sync_all()?;
        Saved::of(self.file.reopen()?, name)?.verify().context("reading it back")?;
        let path = self.file.path().with_file_name(name.to_string());
        self.file.persist_noclobber(&path).map_err(|failed| failed.error)?;
        File::open(path.parent().unwrap_or(&path))?.sync_all()?;
        Ok(self.end.bytes)
    }
}

/// A file whose label is sound. Its frames are checked as they are read.
pub struct Saved {
    pub label: Label,
    pub bytes: u64,
    file: File,
    frames_end: u64,
}

impl Saved {
    pub fn open(folder: &Path, name: Name) -> Result<Self> {
        let path = folder.join(name.to_string());
        // Opening a pipe would wait for good.
        ensure!(path.metadata()?.is_file(), "it is not a plain file");
        Self::of(File::open(path)?, name)
    }

    fn of(file: File, name: Name) -> Result<Self> {
        const CUT: &str = "it is cut short, or damaged at its end";
        let bytes = file.metadata()?.len();
        let room = bytes.checked_sub(MAGIC.len() as u64 + FOOTER_BYTES).context(CUT)?;
        let (mut magic, mut length, mut checksum) = ([0; MAGIC.len()], [0; 4], [0; 8]);
        file.read_exact_at(&mut magic, 0)?;
        ensure!(magic == MAGIC, "it is damaged at its start, or not Kidoku's");
        file.read_exact_at(&mut length, bytes - FOOTER_BYTES)?;
        file.read_exact_at(&mut checksum, bytes - 8)?;
        let length = u64::from(u32::from_le_bytes(length));
        ensure!(length <= room.min(MAX_LABEL_BYTES), CUT);
        let (frames_end, mut label) = (bytes - FOOTER_BYTES - length, vec![0; length as usize]);
        file.read_exact_at(&mut label, frames_end)?;
        ensure!(xxh3_64(&label) == u64::from_le_bytes(checksum), CUT);
        let label = Label::decode(&label)?;
        ensure!(Name::of(&label) == name, "it was written as {}", Name::of(&label));
        Ok(Self { label, bytes, file, frames_end })
    }

    pub fn portions(mut self) -> Result<Portions> {
        let start = self.file.seek(SeekFrom::Start(MAGIC.len() as u64))?;
        let frames = BufReader::new(self.file.take(self.frames_end - start));
        Ok(Portions {
            frames: BackupReader::past_header(frames, start),
            checksum: self.label.checksum,
        })
    }

    /// Checks every byte against its checksum.
    pub fn verify(self) -> Result<()> {
        let mut portions = self.portions()?;
        while portions.next()?.is_some() {}
        Ok(())
    }
}

pub struct Portions {
    frames: BackupReader<BufReader<Take<File>>>,
    checksum: u64,
}

impl Portions {
    pub fn next(&mut self) -> Result<Option<Portion>> {
        let Some(content) = self.frames.content()? else {
            ensure!(self.frames.checksum() == self.checksum, "its label is another file's");
            return Ok(None);
        };
        Ok(Some(Portion::decode(&content)?))
    }

    /// How much of the file has been read.
    pub fn offset(&self) -> u64 {
        self.frames.offset()
    }
}

#[cfg(test)]
mod tests {
    use kidoku_model::follow::BaseLabel;
    use kidoku_model::{Change, Stamp, Timestamp};

    use super::*;

    #[test]
    fn a_file_that_is_cut_changed_or_renamed_anywhere_is_refused() {
        let (folder, name, mut facts) =
            (tempfile::tempdir().unwrap(), Name::base(7), Records::default());
        facts.push(kidoku_model::Kind::Own, Stamp(2), &Change::Nothing);
        let mut draft = Draft::create(folder.path()).unwrap();
        draft.append([0, 9], &facts).unwrap();
        let mark = draft.mark();
        draft.append([10, 19], &facts).unwrap();
        draft.cut_to(mark).unwrap();
        let part = Part::Base(BaseLabel { log: 1, from: Timestamp(1) });
        draft.complete(Source::default(), name.number, 1, part).unwrap();
        let mut portions = Saved::open(folder.path(), name).unwrap().portions().unwrap();
        assert_eq!(portions.next().unwrap().unwrap().facts, facts);
        assert!(portions.next().unwrap().is_none());

        let whole = std::fs::read(folder.path().join(name.to_string())).unwrap();
        let is_refused = |name: Name, bytes: &[u8]| {
            std::fs::write(folder.path().join(name.to_string()), bytes).unwrap();
            Saved::open(folder.path(), name).and_then(Saved::verify).is_err()
        };
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(is_refused(name, &flipped) && is_refused(name, &whole[..at]), "at {at}");
        }
        assert!(is_refused(name, &[&whole[..], b"\n"].concat()));
        assert!(is_refused(Name::base(8), &whole) && is_refused(Name::log(7), &whole));
        assert!(!is_refused(name, &whole));
    }
}
