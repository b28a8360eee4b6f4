//! What proxies, nodes and datacenters send each other. Whatever decodes must encode stably.

#![no_main]

use kidoku_model::codec::{Codec};
use kidoku_model::protocol::{Request, Response};
use kidoku_model::sites::{Frame, Greeting};

fn check<T: Codec>(bytes: &[u8]) {
    if let Ok(message) = T::decode(bytes) {
        let encoded = message.encode();
        assert_eq!(T::decode(&encoded).expect("it was just encoded").encode(), encoded);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check::<Request>(bytes);
    check::<Response>(bytes);
    check::<Greeting>(bytes);
    check::<Frame>(bytes);
});
