//! The small values that everything else is made of: names, JSON, times, stamps, slots and shards.
//!
//! Each checks its own bounds when it is parsed, so the rest of the model can trust one that it is
//! handed. Begin with `stamp.rs`: stamps order all facts, and positions are made of them.

mod bounded;
mod json;
mod latest;
mod listing;
mod meta;
mod name;
mod probe;
mod shard;
mod slot;
mod stamp;
mod time;

pub use bounded::Bounded;
pub use json::{Json, nesting, replace_lone_surrogates};
pub use latest::Latest;
pub use listing::{Listing, PAGE_BYTES, Weight, share_of};
pub(crate) use meta::BadPatch;
pub use meta::Meta;
pub(crate) use name::parse_text_or_integer;
pub use name::{Name, User};
pub(crate) use probe::is_probe;
pub use probe::probe_names;
pub use shard::ShardId;
pub use slot::{Slot, Topic, Uid};
pub use stamp::{ByOrigin, Origin, Position, Stamp, Tally};
pub(crate) use time::{MaybeNumber, deserialize_millionths, serialize_millionths};
pub use time::{Span, Timestamp};
