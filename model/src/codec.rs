//! Values as bytes: validated, little-endian, unaligned rkyv.
//!
//! What one process says to another is bare ([`ToBytes`], [`FromBytes`]), since processes that talk
//! have agreed on one protocol. What outlives a process is [`Stored`]: it starts with a version of
//! its own, and is converted on reading. `format/` lists those types.

use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator, to_bytes_in};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Error;
use rkyv::ser::allocator::ArenaHandle;
pub use rkyv::{Archive, Deserialize as Decode, Serialize as Encode};

use crate::damage::Damage;

/// The format of data folders and backups: it rises with each release that stores anything new.
pub const FORMAT: u8 = 2;

pub trait ToBytes {
    fn append_to(&self, bytes: &mut Vec<u8>);

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(256);
        self.append_to(&mut bytes);
        bytes
    }
}

impl<T: for<'a> Encode<HighSerializer<Vec<u8>, ArenaHandle<'a>, Error>>> ToBytes for T {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        *bytes = to_bytes_in(self, std::mem::take(bytes))
            .expect("request limits keep every value far below rkyv's 2 GiB");
    }
}

pub trait FromBytes: Sized {
    fn from_bytes(bytes: &[u8]) -> Result<Self, Damage>;
}

impl<T: Archive> FromBytes for T
where
    T::Archived: for<'a> CheckBytes<HighValidator<'a, Error>> + Decode<T, HighDeserializer<Error>>,
{
    fn from_bytes(bytes: &[u8]) -> Result<Self, Damage> {
        rkyv::from_bytes::<T, Error>(bytes).map_err(|_| malformed::<T>())
    }
}

/// A row, a log record or a cursor: one byte of version, then the value.
///
/// rkyv has no schema evolution, so any change to such a type, or to one inside it, needs a new
/// version. The old type is then frozen and named as `Previous`. A frozen type does not derive
/// [`Encode`], so nothing can write it.
pub trait Stored: FromBytes {
    /// The version before this one, which converts into it; or [`NoPrevious`].
    type Previous: Predecessor<Self>;

    const VERSION: u8 = Self::Previous::VERSION + 1;

    fn decode(bytes: &[u8]) -> Result<Self, Damage> {
        let (&found, value) = bytes.split_first().ok_or_else(malformed::<Self>)?;
        match found.cmp(&Self::VERSION) {
            std::cmp::Ordering::Equal => Self::from_bytes(value),
            std::cmp::Ordering::Less => Self::Previous::convert(bytes),
            std::cmp::Ordering::Greater => Err(Damage::Version { found, reads: Self::VERSION }),
        }
    }

    /// Appends this value to `bytes`.
    fn encode_onto(&self, bytes: &mut Vec<u8>)
    where
        Self: ToBytes,
    {
        bytes.push(Self::VERSION);
        self.append_to(bytes);
    }

    fn encode(&self) -> Vec<u8>
    where
        Self: ToBytes,
    {
        let mut bytes = Vec::with_capacity(256);
        self.encode_onto(&mut bytes);
        bytes
    }
}

/// Reads what was stored before `T`'s version, as a `T`.
pub trait Predecessor<T> {
    const VERSION: u8;

    fn convert(bytes: &[u8]) -> Result<T, Damage>;
}

impl<Old: Stored, T: From<Old>> Predecessor<T> for Old {
    const VERSION: u8 = <Old as Stored>::VERSION;

    fn convert(bytes: &[u8]) -> Result<T, Damage> {
        Old::decode(bytes).map(T::from)
    }
}

/// What comes before version 1.
pub enum NoPrevious {}

impl<T> Predecessor<T> for NoPrevious {
    const VERSION: u8 = 0;

    fn convert(_: &[u8]) -> Result<T, Damage> {
        Err(malformed::<T>())
    }
}

fn malformed<T>() -> Damage {
    Damage::Malformed(std::any::type_name::<T>())
}
