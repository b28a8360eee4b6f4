//! `crc | length | flag | owner | payload`, little-endian.
//!
//! The checksum is seeded with the frame's place in the log, so a frame is valid only where it
//! was written. The flag marks the first frame of each write: since the writer syncs one write
//! before it makes the next, such a frame proves that all before it was once safely on disk.

use bytes::{Buf, BufMut};

use super::lsn::Lsn;

pub const HEADER: usize = 4 + 4 + 1 + 8;
/// A frame of the log's own: empty, or holding the place before which the log may be trimmed.
pub const NO_OWNER: u64 = 0;
const FLAG_AT: usize = 8;
const CONTINUES: u8 = 0xA0;
const FOLLOWS_SYNC: u8 = 0xA1;

pub struct Frame<'a> {
    pub owner: u64,
    pub payload: &'a [u8],
}

fn checksum(lsn: Lsn, covered: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&lsn.0.to_le_bytes());
    hasher.update(covered);
    hasher.finalize()
}

impl<'a> Frame<'a> {
    /// Follows a segment's last frame once the next segment exists, and takes no place in the log.
    /// Without it, losing the newest file would leave a log that is shorter but looks whole.
    pub const CONTINUED: Self = Self { owner: u64::MAX, payload: &[] };

    /// Adds this frame to the bytes of one write.
    pub fn put(&self, write: &mut Vec<u8>, lsn: Lsn) {
        let start = write.len();
        write.put_u32_le(0);
        write.put_u32_le(self.payload.len() as u32);
        write.put_u8(if start == 0 { FOLLOWS_SYNC } else { CONTINUES });
        write.put_u64_le(self.owner);
        write.extend_from_slice(self.payload);
        let (crc, covered) = write[start..].split_at_mut(4);
        crc.copy_from_slice(&checksum(lsn, covered).to_le_bytes());
    }

    /// The size of the frame that starts with `header`, if that is to be believed.
    pub fn claimed_size(header: &[u8]) -> Option<usize> {
        let mut header = header.get(4..HEADER)?;
        let length = header.get_u32_le() as usize;
        [CONTINUES, FOLLOWS_SYNC].contains(&header.get_u8()).then_some(HEADER + length)
    }

    pub fn parse(bytes: &'a [u8], lsn: Lsn) -> Option<Self> {
        let (mut crc, covered) = bytes.get(..Self::claimed_size(bytes)?)?.split_at(4);
        let (mut owner, payload) = covered[4 + 1..].split_at(8);
        (crc.get_u32_le() == checksum(lsn, covered))
            .then(|| Self { owner: owner.get_u64_le(), payload })
    }

    pub fn size(&self) -> usize {
        HEADER + self.payload.len()
    }
}

/// Whether the frame that `bytes` start with is the first of its write.
pub fn begins_write(bytes: &[u8]) -> bool {
    bytes.get(FLAG_AT) == Some(&FOLLOWS_SYNC)
}

/// Whether `rest`, which follows the last whole frame, lacks the room that a writer leaves. A torn
/// header lies over zeros, so it never claims more than was being written.
pub fn is_cut_short(rest: &[u8]) -> bool {
    rest.len() < Frame::claimed_size(rest).unwrap_or(0) + HEADER
}

/// Whether anything in `rest`, which starts with a bad frame, proves that frame was once synced.
pub fn was_synced(rest: &[u8], lsn: Lsn) -> bool {
    let flags = rest.iter().skip(FLAG_AT).enumerate().skip(1);
    flags
        .filter(|(_, flag)| **flag == FOLLOWS_SYNC)
        .any(|(at, _)| Frame::parse(&rest[at..], Lsn(lsn.0 + at as u64)).is_some())
}
