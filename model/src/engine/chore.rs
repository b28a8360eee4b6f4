//! Work too large for one batch. Its progress is a row, so it outlives the call that began it
//! and the leader that took that call; the leader's tick carries it on.

use super::decider::{Command, Decider, Step};
use super::entry::Note;
use super::query::Reply;
use crate::chat::{ChatName, Erasure, Mark};
use crate::codec::{Archive, Codec, Decode, Encode};
use crate::error::Damage;
use crate::tables::key::Table;
use crate::value::{Slot, Uid, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum Chore {
    /// Removes the messages that `mark` covers.
    Clear {
        chat: ChatName,
        mark: Mark,
    },
    /// Takes the members past `after` out of a group, then clears it.
    Disband {
        chat: ChatName,
        after: Option<User>,
    },
    Erase(Erasure),
}

impl Chore {
    pub fn erase(user: &User) -> Self {
        Self::Erase(Erasure::new(user.clone()))
    }
}

impl Decider<'_> {
    /// Small chores end in their first step and never become a row.
    pub(crate) fn begin(&mut self, chore: Chore) -> Result<Step, Damage> {
        let id = Uid::derive(Slot::FIRST, &[&chore.encode()]);
        match self.advance(chore)? {
            Some(rest) => self.record_progress(id, Some(rest)),
            None => Ok(Step::Done(Reply::Done)),
        }
    }

    pub(crate) fn resume(&mut self, id: Uid) -> Result<Step, Damage> {
        let Some(chore) = self.tables().load(&Table::Chore.key().uid(id).done())? else {
            return Ok(Step::Done(Reply::Done));
        };
        let rest = self.advance(chore)?;
        self.record_progress(id, rest)
    }

    fn record_progress(&mut self, id: Uid, rest: Option<Chore>) -> Result<Step, Damage> {
        let step = if rest.is_some() {
            Step::Then(Command::Continue(id))
        } else {
            Step::Done(Reply::Done)
        };
        self.note(Note::Chore(id, rest))?;
        Ok(step)
    }

    /// Takes one step, and returns what is left.
    fn advance(&mut self, chore: Chore) -> Result<Option<Chore>, Damage> {
        match chore {
            Chore::Clear { chat, mark } => self.clear_some(chat, mark),
            Chore::Disband { chat, after } => self.disband_some(chat, after),
            Chore::Erase(erasure) => Ok(self.erase_some(erasure)?.map(Chore::Erase)),
        }
    }
}
