//! Writing a value as the JSON body of a reply.

use bytes::Bytes;
use serde::Serialize;

/// Holds most messages, members and requests. A larger reply gives its spare room back, since the
/// cache may keep it.
const SMALL_REPLY: usize = 320;

pub const ALWAYS_SERIALIZES: &str = "replies hold only what was checked on its way in";

pub fn append_json(bytes: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(bytes, value).expect(ALWAYS_SERIALIZES);
}

pub fn to_json(value: &impl Serialize) -> Bytes {
    let mut bytes = Vec::with_capacity(SMALL_REPLY);
    append_json(&mut bytes, value);
    if bytes.capacity() > 2 * SMALL_REPLY {
        bytes.shrink_to_fit();
    }
    bytes.into()
}
