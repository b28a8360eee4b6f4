//! A backup file: the export of every shard, in checksummed frames.
//!
//! ```text
//! file:   "KIDOKU-BACKUP" | version | frame... | a frame with no content
//! frame:  length | checksum | an encoded `Records`
//! ```
//!
//! Each checksum is seeded with the one before, so a frame that is lost, repeated or moved shows
//! as plainly as a flipped bit.

use std::io::{self, Read};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::headroom::{NoHeadroom, check_headroom};
use crate::codec::{FORMAT, Stored};
use crate::damage::Damage;
use crate::engine::Records;

/// Rises with the format, so that an older Kidoku refuses the file at its first bytes.
/// The frames have not changed, and each fact in them is converted as it is read.
const FILE_VERSION: u8 = FORMAT;
const MAGIC: &[u8] = b"KIDOKU-BACKUP";
/// Well above an export's chunk with its largest row, and within the limit on a request.
const MAX_FRAME_BYTES: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("it is not a Kidoku backup")]
    Foreign,
    #[error("it is cut short, in the part that starts at byte {0}")]
    Truncated(u64),
    #[error("it is damaged in the frame at byte {0}")]
    Damaged(u64),
    #[error(transparent)]
    Unreadable(#[from] Damage),
    #[error(transparent)]
    NoHeadroom(#[from] NoHeadroom),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy, Default)]
pub struct BackupWriter {
    checksum: u64,
}

impl BackupWriter {
    pub fn header() -> Vec<u8> {
        [MAGIC, &[FILE_VERSION]].concat()
    }

    /// `None` makes the last frame.
    pub fn frame(&mut self, facts: Option<&Records>) -> Vec<u8> {
        self.frame_of(&facts.map(Stored::encode).unwrap_or_default())
    }

    pub fn frame_of(&mut self, content: &[u8]) -> Vec<u8> {
        self.checksum = xxh3_64_with_seed(content, self.checksum);
        [&(content.len() as u32).to_le_bytes()[..], &self.checksum.to_le_bytes(), content].concat()
    }

    pub fn checksum(&self) -> u64 {
        self.checksum
    }
}

pub struct BackupReader<R> {
    file: R,
    checksum: u64,
    offset: u64,
}

impl<R: Read> BackupReader<R> {
    pub fn open(file: R) -> Result<Self, BackupError> {
        let mut reader = Self::past_header(file, 0);
        let mut header = [0; MAGIC.len() + 1];
        reader.fill(&mut header)?;
        match header.strip_prefix(MAGIC) {
            Some([1..=FILE_VERSION]) => Ok(reader),
            Some(&[version]) => Err(Damage::Version { found: version, reads: FILE_VERSION }.into()),
            _ => Err(BackupError::Foreign),
        }
    }

    /// For another kind of file with such frames, whose header ends at `offset`.
    pub fn past_header(file: R, offset: u64) -> Self {
        Self { file, checksum: 0, offset }
    }

    fn fill(&mut self, buffer: &mut [u8]) -> Result<(), BackupError> {
        self.file.read_exact(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => BackupError::Truncated(self.offset),
            _ => error.into(),
        })?;
        self.offset += buffer.len() as u64;
        Ok(())
    }

    /// The next facts, each of them checked; `None` at the proper end of the file.
    pub fn frame(&mut self) -> Result<Option<Records>, BackupError> {
        let Some(content) = self.content()? else { return Ok(None) };
        let facts = Records::decode(&content)?;
        check_headroom(&facts)?;
        Ok(Some(facts))
    }

    /// What the next frame holds, if that matches its checksum.
    pub fn content(&mut self) -> Result<Option<Vec<u8>>, BackupError> {
        let damaged = BackupError::Damaged(self.offset);
        let (mut length, mut checksum) = ([0; 4], [0; 8]);
        self.fill(&mut length)?;
        self.fill(&mut checksum)?;
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_FRAME_BYTES {
            return Err(damaged);
        }
        let mut content = vec![0; length];
        self.fill(&mut content)?;
        self.checksum = xxh3_64_with_seed(&content, self.checksum);
        if self.checksum != u64::from_le_bytes(checksum) {
            return Err(damaged);
        }
        if content.is_empty() {
            return if self.file.read(&mut [0])? == 0 { Ok(None) } else { Err(damaged) };
        }
        Ok(Some(content))
    }

    /// Of all frames so far. At the end, it tells this backup from any other.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }
}
