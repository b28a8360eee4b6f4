//! Tokens and cursors: as raw text, and forged with a valid checksum, which is no secret.

#![no_main]

#[allow(dead_code)]
#[path = "../../proxy/src/http/seal.rs"]
mod seal;

use kidoku_model::cart::Place;
use kidoku_model::chat::{ChangesCursor, InboxKey};
use kidoku_model::codec::{FromBytes, NoPrevious, Stored, ToBytes};
use kidoku_model::{Bounded, Damage, Name, User};
use seal::{Scope, Seal};

/// Is its own bytes, so that they can be sealed.
struct Raw(Vec<u8>);

impl ToBytes for Raw {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend(&self.0);
    }
}

impl FromBytes for Raw {
    fn from_bytes(bytes: &[u8]) -> Result<Self, Damage> {
        Ok(Self(bytes.to_vec()))
    }
}

impl Stored for Raw {
    type Previous = NoPrevious;
}

fn cursor<T: Stored + Bounded>(seal: &Seal, text: &str) {
    drop(seal.read_cursor::<T>(Scope::TOKEN, "cursor", Some(text)));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (seal, scope) = (Seal::new("cluster", 16), Scope::TOKEN);
    for text in [&*String::from_utf8_lossy(bytes), &seal.cursor(scope, &Raw(bytes.to_vec()))] {
        if let Ok(token) = seal.read_token(scope, "token", text.as_bytes()) {
            let again = seal.read_token(scope, "token", seal.token(scope, &token).as_bytes());
            assert_eq!(again.ok(), Some(token));
        }
        cursor::<Name>(&seal, text);
        cursor::<User>(&seal, text);
        cursor::<ChangesCursor>(&seal, text);
        cursor::<Place>(&seal, text);
        cursor::<InboxKey>(&seal, text);
    }
});
