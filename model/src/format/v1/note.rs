//! Notes and chores, as format 1 logged them.

use crate::chat::{self, ChatName, Mark, MessageRef};
use crate::codec::{Archive, Decode};
use crate::engine;
use crate::shard::LinkState;
use crate::value::{Name, Origin, Stamp, Tally, Uid, User};

#[derive(Archive, Decode)]
pub(crate) enum Note {
    Holds(Origin, Tally),
    Link(LinkState),
    Chore(Uid, Option<Chore>),
    Clock(Stamp),
}

#[derive(Archive, Decode)]
pub(crate) enum Chore {
    Clear { chat: Name, mark: Mark },
    Disband { chat: Name, after: Option<User> },
    Erase(Erasure),
}

#[derive(Archive, Decode)]
pub(crate) struct Erasure {
    user: User,
    _after: Option<Name>,
    _within: Option<(Name, MessageRef)>,
}

impl From<Chore> for engine::Chore {
    fn from(old: Chore) -> Self {
        match old {
            Chore::Clear { chat, mark } => Self::Clear { chat: ChatName::stored(chat), mark },
            Chore::Disband { chat, after } => Self::Disband { chat: ChatName::stored(chat), after },
            // An erasure now does more in each chat, so it starts again.
            Chore::Erase(erasure) => Self::Erase(chat::Erasure::new(erasure.user)),
        }
    }
}

impl From<Note> for engine::Note {
    fn from(old: Note) -> Self {
        match old {
            Note::Holds(origin, tally) => Self::Holds(origin, tally),
            Note::Link(link) => Self::Link(link),
            Note::Chore(id, chore) => Self::Chore(id, chore.map(Into::into)),
            Note::Clock(stamp) => Self::Clock(stamp),
        }
    }
}
