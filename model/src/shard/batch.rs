//! The changes that a run of facts makes, collected until they are committed together.

use foldhash::HashMap;

use super::state::ShardState;
use crate::damage::Damage;
use crate::tables::{Overlay, Table, Tables, Writes};
use crate::value::{Topic, Uid};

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

pub(crate) struct Batch<'a> {
    pub overlay: Overlay<'a>,
    pub state: ShardState,
    pub touched: Touched,
    /// How many facts have been applied.
    pub facts: u32,
}

impl<'a> Batch<'a> {
    pub fn open(tables: &'a dyn Tables) -> Result<Self, Damage> {
        let (overlay, state) = (Overlay::new(tables), ShardState::load(tables)?);
        Ok(Self { overlay, state, touched: Touched::default(), facts: 0 })
    }

    /// The tables as the batch has left them so far.
    pub fn tables(&self) -> &dyn Tables {
        &self.overlay
    }

    /// Notes that answers about `topic` may have changed.
    pub fn touch(&mut self, topic: Topic) {
        self.touched.topics.insert(topic, self.facts);
    }

    pub fn close(mut self) -> Effects {
        self.overlay.put(Table::State.key().done(), &self.state);
        Effects { writes: self.overlay.into_writes(), state: self.state, touched: self.touched }
    }
}

/// A conflict that applying a fact has opened, changed or ended.
pub(crate) struct ConflictUpdate<K> {
    pub id: Uid,
    /// How bad it is, and what it is about; `None` if it has ended.
    pub open: Option<(u64, K)>,
}
