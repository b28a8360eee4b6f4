//! Notes, as format 1 logged them.

use crate::codec::{Archive, Decode};
use crate::engine::{self, Chore};
use crate::shard::LinkState;
use crate::value::{Origin, Stamp, Tally, Uid};

#[derive(Archive, Decode)]
pub(crate) enum Note {
    Holds(Origin, Tally),
    Link(LinkState),
    Chore(Uid, Option<Chore>),
    Clock(Stamp),
}

impl From<Note> for engine::Note {
    fn from(old: Note) -> Self {
        match old {
            Note::Holds(origin, tally) => Self::Holds(origin, tally),
            Note::Link(link) => Self::Link(link),
            Note::Chore(id, chore) => Self::Chore(id, chore),
            Note::Clock(stamp) => Self::Clock(stamp),
        }
    }
}
