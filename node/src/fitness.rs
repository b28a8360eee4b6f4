//! How fit each node of the datacenter is to lead.
//!
//! A node that is half dead still answers Raft, and so would lead for ever. Whatever notices a
//! fault therefore reports it here, and the nodes tell each other. Fitness is only ever compared:
//! a leader gives way to a fitter replica, so a fault that all of them share moves nothing.
//!
//! For a new kind of fault, add it to [`Unfit`] and call [`Fitness::set`].

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// A reason not to lead, from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    SlowDisk,
    DoubtedClock,
    Stopping,
    HungDisk,
}

impl Unfit {
    const ALL: &[(Self, &str)] = &[
        (Self::SlowDisk, "its disk is much slower than the other nodes'"),
        (Self::DoubtedClock, "its clock is doubted"),
        (Self::Stopping, "it is stopping"),
        (Self::HungDisk, "its disk does not answer"),
    ];

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// How many processes a node has no connection to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unreached {
    /// Of its own datacenter.
    pub proxies: usize,
    /// Of the other datacenter.
    pub peer_nodes: usize,
}

/// All that is wrong with a node. The lesser is the fitter, and any fault outweighs lost routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Handicap {
    /// A bit for each [`Unfit`].
    faults: u8,
    pub unreached: Unreached,
}

impl Handicap {
    pub fn with(self, fault: Unfit, is_so: bool) -> Self {
        let others = self.faults & !fault.bit();
        Self { faults: if is_so { others | fault.bit() } else { others }, ..self }
    }

    pub fn has(self, fault: Unfit) -> bool {
        self.faults & fault.bit() != 0
    }

    /// Whether it is worse than `other` in more than routes.
    pub fn has_graver_faults_than(self, other: Self) -> bool {
        self.faults > other.faults
    }
}

/// Names the gravest cause.
impl fmt::Display for Handicap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Unreached { proxies, peer_nodes } = self.unreached;
        match Unfit::ALL.iter().rfind(|(fault, _)| self.has(*fault)) {
            Some((_, cause)) => formatter.write_str(cause),
            None => write!(
                formatter,
                "it cannot reach {proxies} of the proxies and {peer_nodes} of the other \
                 datacenter's nodes"
            ),
        }
    }
}

/// What a node tells the others of itself.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Health {
    handicap: Handicap,
    /// How long its disk has lately kept work waiting, by which the others judge their own.
    disk_wait: Option<Duration>,
}

#[derive(Default)]
pub struct Fitness {
    own: Mutex<Health>,
    /// What each of the other nodes last said of itself.
    others: Mutex<HashMap<String, Health>>,
}

impl Fitness {
    pub fn own(&self) -> Handicap {
        self.health().handicap
    }

    pub fn health(&self) -> Health {
        *self.own.lock()
    }

    /// Says whether this node has `fault`, and returns whether that is news.
    pub fn set(&self, fault: Unfit, is_so: bool) -> bool {
        let own = &mut self.own.lock().handicap;
        let was_so = own.has(fault);
        *own = own.with(fault, is_so);
        was_so != is_so
    }

    pub fn set_unreached(&self, unreached: Unreached) {
        self.own.lock().handicap.unreached = unreached;
    }

    pub fn set_disk_wait(&self, wait: Option<Duration>) {
        self.own.lock().disk_wait = wait;
    }

    pub fn disk_waits_of_others(&self) -> Vec<Duration> {
        self.others.lock().values().filter_map(|other| other.disk_wait).collect()
    }

    pub fn of(&self, other: &str) -> Handicap {
        self.others.lock().get(other).copied().unwrap_or_default().handicap
    }

    pub fn note(&self, other: String, health: Health) {
        self.others.lock().insert(other, health);
    }

    /// A node that has gone silent, perhaps over its disk, is no measure for this one's.
    pub fn note_silence(&self, other: &str) {
        if let Some(health) = self.others.lock().get_mut(other) {
            health.disk_wait = None;
        }
    }
}
