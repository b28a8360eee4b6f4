//! Values as bytes: a version, then validated, little-endian, unaligned rkyv.
//!
//! rkyv has no schema evolution. Changing a stored type means raising [`VERSION`], keeping the old
//! type, and converting it in [`Codec::decode`]; the golden-byte tests fail until that is done.

use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator, to_bytes_in};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Error;
use rkyv::ser::allocator::ArenaHandle;
pub use rkyv::{Archive, Deserialize as Decode, Serialize as Encode};

use crate::damage::Damage;

/// The first byte of every row, record and message.
pub const VERSION: u8 = 1;

pub trait Codec: Sized {
    /// Appends this value to `bytes`.
    fn encode_onto(&self, bytes: &mut Vec<u8>);

    fn decode(bytes: &[u8]) -> Result<Self, Damage>;

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(256);
        self.encode_onto(&mut bytes);
        bytes
    }
}

impl<T> Codec for T
where
    T: Archive + for<'a> Encode<HighSerializer<Vec<u8>, ArenaHandle<'a>, Error>>,
    T::Archived: for<'a> CheckBytes<HighValidator<'a, Error>> + Decode<T, HighDeserializer<Error>>,
{
    fn encode_onto(&self, bytes: &mut Vec<u8>) {
        bytes.push(VERSION);
        *bytes = to_bytes_in(self, std::mem::take(bytes))
            .expect("request limits keep every value far below rkyv's 2 GiB");
    }

    fn decode(bytes: &[u8]) -> Result<Self, Damage> {
        match bytes.split_first() {
            Some((&VERSION, archive)) => rkyv::from_bytes::<T, Error>(archive)
                .map_err(|_| Damage::Malformed(std::any::type_name::<T>())),
            Some((&version, _)) => Err(Damage::Version { found: version, reads: VERSION }),
            None => Err(Damage::Malformed(std::any::type_name::<T>())),
        }
    }
}
