//! Tokens and cursors: as raw text, and forged with a valid checksum, which is no secret.

#![no_main]

#[allow(dead_code)]
#[path = "../../proxy/src/http/seal.rs"]
mod seal;

use kidoku_model::codec::Codec;
use kidoku_model::{Damage, Name, Position, Stamp, Timestamp, Uid, User};
use seal::{Scope, Seal};

/// Encodes as its own bytes, so that they can be sealed.
struct Raw(Vec<u8>);

impl Codec for Raw {
    fn encode_onto(&self, bytes: &mut Vec<u8>) {
        bytes.extend(&self.0);
    }

    fn decode(bytes: &[u8]) -> Result<Self, Damage> {
        Ok(Self(bytes.to_vec()))
    }
}

fn cursor<T: Codec>(seal: &Seal, text: &str) {
    drop(seal.read_cursor::<T>(Scope::TOKEN, "cursor", Some(text)));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (seal, scope) = (Seal::new("cluster", 16), Scope::TOKEN);
    for text in [&*String::from_utf8_lossy(bytes), &seal.cursor(scope, &Raw(bytes.to_vec()))] {
        if let Ok(token) = seal.read_token(scope, text.as_bytes()) {
            let again = seal.read_token(scope, seal.token(scope, &token).as_bytes());
            assert_eq!(again.ok(), Some(token));
        }
        cursor::<Name>(&seal, text);
        cursor::<User>(&seal, text);
        cursor::<Position>(&seal, text);
        cursor::<(Stamp, Uid)>(&seal, text);
        cursor::<(Timestamp, Name)>(&seal, text);
    }
});
