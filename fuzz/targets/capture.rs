//! A capture, as `kidoku-bench replay` reads it: raw, and after a first line and call that are valid.

#![no_main]

#[allow(dead_code)]
#[path = "../../bench/src/replay/capture/file.rs"]
mod file;

use file::Capture;

const START: &[u8] = br#"{"kidoku_capture":1}
{"method":"GET","route":"/v1/items","path":"/v1/items","status":200,"took":1,"at":1"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for bytes in [bytes, &[START, bytes].concat()] {
        if Capture::is_one(bytes)
            && let Ok(capture) = Capture::parse(bytes)
        {
            assert!(capture.calls.is_sorted_by_key(|call| call.at) && !capture.length().is_zero());
        }
    }
});
