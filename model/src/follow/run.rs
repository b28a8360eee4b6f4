//! A stretch of a shard's log, as a backup's follower reads it: the facts of both origins.
//!
//! A follower must never go on across a hole, or from one history into another. So a run begins
//! exactly at the follower's position, or is refused as a [`Gap`].

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::engine::{Entry, Kind, Records};
use crate::shard::ShardState;
use crate::sites::Void;
use crate::tables::Tables;
use crate::value::{ByOrigin, Origin, Position, Span, Timestamp};

/// A run takes no further entry past this size.
const RUN_BYTES: usize = 512 << 10;

/// Why the log does not lead on from a follower's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, thiserror::Error)]
pub enum Gap {
    #[error(
        "the cluster no longer keeps the log that follows: a replica has moved, \
         or it is past `events.keep` or `wal.keep`"
    )]
    Trimmed,
    #[error("the datacenter was reseeded or restored")]
    Reseeded,
    #[error("the datacenter does not hold writes that were saved earlier")]
    Diverged,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Run {
    /// Each is `Own` or `Received`, and in the log's order.
    pub facts: Records,
    pub through: Position,
    /// Whether that is the end of the log.
    pub is_last: bool,
    /// The datacenter that was read.
    pub origin: Origin,
    /// All that each datacenter had acknowledged by these times lies at or before `through`.
    pub reached: ByOrigin<Timestamp>,
    /// Of the shard's highest stamp.
    pub clock: Timestamp,
    /// The time, if it is sure enough to delete by.
    pub settled_now: Option<Timestamp>,
}

/// What a leader knew just before it took the view that a run is read from.
#[derive(Clone, Copy)]
pub struct Vantage {
    pub origin: Origin,
    pub now: Timestamp,
    pub is_time_settled: bool,
    /// Whether it has since received all that the other datacenter had acknowledged.
    pub is_caught_up: bool,
}

impl Run {
    /// `entries` begin with the first that leads past `after`, and `tables` have applied them all.
    pub fn read(
        tables: &dyn Tables,
        entries: impl Iterator<Item = Result<Entry, Damage>>,
        after: Position,
        vantage: Vantage,
    ) -> Result<Result<Self, Gap>, Damage> {
        let state = ShardState::load(tables)?;
        if !state.position().includes(after) {
            return Ok(Err(Gap::Diverged));
        } else if !after.includes(state.link.events_from) {
            return Ok(Err(Gap::Reseeded));
        }
        let void = Void::after(tables, after[vantage.origin])?;
        let (mut facts, mut through) = (Records::default(), after);
        for entry in entries {
            let entry = entry?;
            if !through.includes(entry.before()) || facts.bytes() >= RUN_BYTES {
                break;
            } else if steps_over(&entry, after)? {
                return Ok(Err(Gap::Diverged));
            }
            for record in entry.records() {
                let record = record?;
                let is_logged = matches!(record.kind, Kind::Own | Kind::Received);
                if is_logged && !after.holds(record.stamp) && !void.holds(&record)? {
                    facts.copy(record.kind, record);
                }
            }
            through = through.join(entry.position());
        }
        let is_last = through == state.position();
        if through == after && !is_last {
            return Ok(Err(Gap::Trimmed));
        }
        let Vantage { origin, now, is_time_settled, is_caught_up } = vantage;
        let reached = ByOrigin::from_fn(|of| {
            // A datacenter's next stamp passes all that it holds, but may be in the same millisecond.
            let last = if of == origin { through.latest() } else { through[of] };
            match is_last && (of == origin || is_caught_up) {
                true => now,
                false => now.min(last.time() - Span::millis(1)),
            }
        });
        let (clock, settled_now) = (state.clock.time(), is_time_settled.then_some(now));
        Ok(Ok(Self { facts, through, is_last, origin, reached, clock, settled_now }))
    }
}

/// Whether the entry passes a stamp of `position` that is no fact of this log. The datacenter then
/// lost that fact, as by going back to an old copy, and later writes have taken it past the place.
fn steps_over(entry: &Entry, position: Position) -> Result<bool, Damage> {
    for origin in Origin::BOTH {
        let stamp = position[origin];
        if entry.before()[origin] < stamp && stamp < entry.position()[origin] {
            let mut is_held = false;
            for record in entry.records() {
                is_held |= record?.stamp == stamp;
            }
            if !is_held {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
