//! A log entry, down to each of its facts.

#![no_main]

use kidoku_model::Entry;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(entry) = Entry::parse(bytes.to_vec().into()) {
        std::hint::black_box((entry.before(), entry.position()));
        entry.records().flatten().for_each(|record| drop(record.fact()));
    }
});
