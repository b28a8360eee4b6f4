//! What a shard remembers about its link to the other datacenter. `sites/` has the rules.

use std::ops::Range;

use super::home::Home;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Position, Stamp, Tally, Timestamp};

/// This datacenter's side of the link, replicated among its own nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct LinkState {
    /// Whether the peer has ever answered. Until then an empty shard may be a wiped one.
    pub has_met_peer: bool,
    /// Our last stamp when the shard last started with no running replica to vouch for its data.
    /// It is cleared once the peer's greeting shows that it has seen nothing newer from us.
    pub stamp_at_cold_start: Option<Stamp>,
    /// An operator told this side to go on alone since that cold start.
    pub forced: bool,
    /// This side was wiped or rolled back, and serves nothing until it has been reseeded.
    pub wants_reseed: bool,
    /// How much of our origin the peer is known to hold.
    pub confirmed: Tally,
    /// Our facts up to this stamp are not all in our log: only a reseed can deliver them.
    pub log_from: Stamp,
    /// Events up to here cannot be replayed, since a reseed brought facts without them.
    pub events_from: Position,
    /// How far the peer's exports reached. A reseed that is cut short leaves facts here that our
    /// position does not account for, and that the peer may go on to lose. So does a greeting that
    /// tells of a takeover.
    pub seen_in_exports: Position,
    /// The home that the peer last spoke of. It can fall: a rolled-back peer may lose a home fact
    /// that it never shipped, and this side must not wait for it.
    pub peer_home: Home,
    /// This side neither dials nor answers until then.
    pub cut_until: Timestamp,
}

/// How much of one of the peer's exports this shard has committed. It is written with each chunk, so
/// it stays true through a change of leader, a restart or a return to an old copy.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct ReseedProgress {
    /// The sender's random name for the export.
    pub export: u64,
    pub last_key: Vec<u8>,
}

/// The keys of the frames in [`Table::Tail`] that end after `stamp`.
pub(crate) fn tail_after(stamp: Stamp) -> Range<Blob> {
    Table::Tail.key().after(Some(stamp), |key, stamp| key.number(stamp.0))
}
