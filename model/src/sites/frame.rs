//! A run of one origin's facts, as the link ships and commits it.

use super::merge::apply_remote;
use super::void::Void;
use crate::codec::{Archive, Decode, Encode, Stored};
use crate::damage::Damage;
use crate::engine::{Decider, Entry, Kind, Note, Records};
use crate::error::{Code, Error, Refusal};
use crate::shard::{Context, ShardState, tail_after};
use crate::split;
use crate::tables::{Order, Row, Table, Tables};
use crate::value::{Origin, Stamp, Tally};

/// The sender's own facts with stamps in `(previous, through]`.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Frame {
    pub previous: Stamp,
    pub through: Tally,
    pub facts: Records,
}

/// A frame as [`Table::Tail`] holds it.
#[derive(Archive, Encode, Decode)]
pub(crate) struct TailRow {
    previous: Stamp,
    through: Tally,
    facts: Records,
}

impl Frame {
    pub fn after(previous: Tally) -> Self {
        Self { previous: previous.stamp, through: previous, facts: Records::default() }
    }

    /// Adds the facts that `origin` decided in the log's next entry.
    pub fn extend(&mut self, entry: &Entry, origin: Origin) -> Result<(), Damage> {
        for record in entry.records() {
            let record = record?;
            if record.kind == Kind::Own && record.stamp > self.through.stamp {
                self.facts.copy(Kind::Received, record);
            }
        }
        self.through = self.through.max(entry.held()[origin]);
        Ok(())
    }

    /// Leaves out what the peer's takeover made void. Every frame goes through this before it is sent.
    pub fn without_void(self, tables: &dyn Tables) -> Result<Self, Damage> {
        let void = Void::after(tables, self.previous)?;
        if void.is_empty() {
            return Ok(self);
        }
        let mut facts = Records::default();
        for record in self.facts.iter() {
            let record = record?;
            if !void.holds(&record)? {
                facts.copy(record.kind, record);
            }
        }
        Ok(Self { facts, ..self })
    }

    /// This frame as a row, for a replica that gets a snapshot instead of the log.
    pub fn into_tail_row(self) -> Row {
        let Self { previous, through, facts } = self;
        let row = TailRow { previous, through, facts };
        (Table::Tail.key().number(through.stamp.0).done(), row.encode().into())
    }

    /// The frame that follows `previous` among the rows that a snapshot brought.
    pub fn from_tail(tables: &dyn Tables, previous: Tally) -> Result<Option<Self>, Damage> {
        let mut frames = tables.decoded::<TailRow>(tail_after(previous.stamp), Order::Ascending);
        let stored = frames.next().transpose()?.map(|(_, frame)| frame);
        let Some(stored) = stored.filter(|frame| frame.previous <= previous.stamp) else {
            return Ok(None);
        };
        let mut frame = Self { through: stored.through, ..Self::after(previous) };
        let lineage = ShardState::load(tables)?.lineage;
        for record in stored.facts.iter() {
            let record = record?;
            if record.stamp > previous.stamp && split::is_own(&lineage, &record)? {
                frame.facts.copy(Kind::Received, record);
            }
        }
        Ok(Some(frame))
    }
}

/// Commits a frame, if it starts exactly where this shard stands.
pub fn accept(decider: &mut Decider<'_>, frame: &Frame) -> Result<(), Error> {
    let peer = decider.policy().origin.other();
    let stands = decider.state().held[peer].stamp;
    if frame.previous != stands || decider.state().link.wants_reseed {
        let detail = format!("a frame follows {:?}, not {stands:?}", frame.previous);
        return Err(Refusal::new(Code::Conflict, detail).into());
    }
    apply_remote(decider, Kind::Received, &frame.facts)?;
    Ok(decider.note(Note::Holds(peer, frame.through))?)
}
