//! A backup file: as raw bytes, and with those bytes behind a valid header and checksum.

#![no_main]

use kidoku_model::export::{BackupReader, BackupWriter};
use xxhash_rust::xxh3::xxh3_64_with_seed;

fn read(file: &[u8]) {
    if let Ok(mut reader) = BackupReader::open(file) {
        while let Ok(Some(_)) = reader.frame() {}
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let header = BackupWriter::header();
    let length = (bytes.len() as u32).to_le_bytes();
    read(bytes);
    read(&[&header, bytes].concat());
    read(&[&header[..], &length, &xxh3_64_with_seed(bytes, 0).to_le_bytes(), bytes].concat());
});
