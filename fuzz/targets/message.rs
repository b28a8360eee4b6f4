//! What proxies, nodes and datacenters send each other. Whatever decodes must encode stably.

#![no_main]

use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_model::protocol::{Request, Response};
use kidoku_model::sites::{Frame, Greeting};

fn check<T: FromBytes + ToBytes>(bytes: &[u8]) {
    if let Ok(message) = T::from_bytes(bytes) {
        let encoded = message.to_bytes();
        assert_eq!(T::from_bytes(&encoded).expect("it was just encoded").to_bytes(), encoded);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check::<Request>(bytes);
    check::<Response>(bytes);
    check::<Greeting>(bytes);
    check::<Frame>(bytes);
});
