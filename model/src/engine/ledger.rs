//! `apply`: the one path from records to rows, for leaders, followers, recovery, the other
//! datacenter and a restore alike.

use foldhash::HashMap;

use super::agenda::Agenda;
use super::entry::{Entry, Kind, Note};
use super::fact::{Change, Fact};
use crate::codec::Codec;
use crate::error::Damage;
use crate::shard::ShardState;
use crate::tables::key::Table;
use crate::tables::{Overlay, Tables, Writes};
use crate::value::Topic;
use crate::{block, cart, chat, conflict};

/// What a batch changed, for the proxies' caches and waiting calls.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    /// Each topic, with the number of the last fact that touched it.
    pub topics: HashMap<Topic, u32>,
    /// Any answer of this shard may have changed.
    pub everything: bool,
}

/// The outcome of applying a batch, to be committed as one.
#[derive(Debug)]
pub struct Effects {
    pub writes: Writes,
    pub state: ShardState,
    pub touched: Touched,
}

pub struct Ledger<'a> {
    pub(crate) overlay: Overlay<'a>,
    pub(crate) state: ShardState,
    /// Only a leader keeps one.
    pub(crate) agenda: Option<&'a mut Agenda>,
    pub(crate) touched: Touched,
    pub(crate) facts: u32,
}

impl<'a> Ledger<'a> {
    pub fn open(tables: &'a dyn Tables) -> Result<Self, Damage> {
        Ok(Self {
            overlay: Overlay::new(tables),
            state: ShardState::load(tables)?,
            agenda: None,
            touched: Touched::default(),
            facts: 0,
        })
    }

    pub fn replay(&mut self, entry: &Entry) -> Result<(), Damage> {
        for record in entry.records() {
            let record = record?;
            match record.kind {
                Kind::Note => self.note(Note::decode(record.body)?)?,
                kind => self.apply(kind, record.fact()?)?,
            }
        }
        Ok(())
    }

    pub fn apply(&mut self, kind: Kind, Fact { stamp, change }: Fact) -> Result<(), Damage> {
        self.facts += 1;
        self.state.clock = self.state.clock.max(stamp);
        if kind == Kind::Own {
            let held = &mut self.state.held[stamp.origin()];
            held.stamp = stamp;
            held.count += 1;
        }
        match change {
            Change::Nothing | Change::Reach { .. } => {}
            Change::Chat(chat, change) => chat::apply(self, &chat, stamp, change)?,
            Change::Cart(change) => cart::apply(self, change)?,
            Change::Watermark(watermark) => cart::raise_watermark(self, watermark)?,
            Change::Home(home) => self.touched.everything |= self.state.homes.merge(home),
            Change::Block(block) => block::apply(self, block)?,
            Change::Dismissal(dismissal) => conflict::dismiss(self, dismissal)?,
        }
        Ok(())
    }

    pub(crate) fn note(&mut self, note: Note) -> Result<(), Damage> {
        match note {
            Note::Holds(origin, tally) => {
                self.state.held[origin] = tally;
                self.state.clock = self.state.clock.max(tally.stamp);
            }
            Note::Clock(stamp) => self.state.clock = self.state.clock.max(stamp),
            Note::Link(link) => self.set_link(link)?,
            Note::Chore(id, chore) => {
                if let Some(agenda) = &mut self.agenda {
                    agenda.track_chore(id, chore.is_some());
                }
                self.overlay.set(Table::Chore.key().uid(id).done(), chore.as_ref());
            }
        }
        Ok(())
    }

    pub(crate) fn tables(&self) -> &dyn Tables {
        &self.overlay
    }

    pub(crate) fn touch(&mut self, topic: Topic) {
        self.touched.topics.insert(topic, self.facts);
    }

    pub fn close(mut self) -> Effects {
        self.overlay.put(Table::State.key().done(), &self.state);
        Effects { writes: self.overlay.into_writes(), state: self.state, touched: self.touched }
    }
}
