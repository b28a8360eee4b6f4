//! What the last batches touched, kept for the proxies to poll.

use std::collections::VecDeque;
use std::sync::Arc;

use kidoku_model::{Topic, Touched};

/// A proxy that falls further behind than this drops its cache of the shard instead.
const MOST_TOPICS: usize = 32_768;
const MOST_BATCHES: usize = 2_048;

pub struct Feed {
    /// Every batch past this log index is here.
    from: u64,
    batches: VecDeque<(u64, Arc<Touched>)>,
    topics: usize,
}

impl From<u64> for Feed {
    fn from(from: u64) -> Self {
        Self { from, batches: VecDeque::new(), topics: 0 }
    }
}

impl Feed {
    pub fn push(&mut self, index: u64, touched: Arc<Touched>) {
        if touched.everything {
            *self = Self::from(index);
            return;
        }
        self.topics += touched.topics.len();
        self.batches.push_back((index, touched));
        while (self.topics > MOST_TOPICS || self.batches.len() > MOST_BATCHES)
            && let Some((index, touched)) = self.batches.pop_front()
        {
            self.from = index;
            self.topics -= touched.topics.len();
        }
    }

    /// Whether it is known that no entry past `after` touched `topic`.
    pub fn spares(&self, topic: Topic, after: u64) -> bool {
        let mut later = self.batches.iter().rev().take_while(|(index, _)| *index > after);
        self.from <= after && later.all(|(_, touched)| !touched.topics.contains_key(&topic))
    }

    /// What the entries in `(after, through]` touched, or `None` if that is no longer known.
    pub fn between(&self, after: u64, through: u64) -> Option<Vec<(Topic, u64)>> {
        let start = self.batches.partition_point(|(index, _)| *index <= after);
        let batches = self.batches.range(start..).take_while(|(index, _)| *index <= through);
        let topics = batches
            .flat_map(|(index, touched)| touched.topics.keys().map(|topic| (*topic, *index)));
        (self.from..=through).contains(&after).then(|| topics.collect())
    }
}
