//! `decide`: a leader turns commands into facts, one batch at a time.
//!
//! Each fact is applied to an overlay as soon as it is decided, so the next command in the batch
//! sees it. A command checks everything before its first fact: a refusal writes nothing.

use super::agenda::Agenda;
use super::chore::Chore;
use super::entry::{Entry, Kind, Note, Records};
use super::fact::{Change, Fact};
use super::ledger::{Effects, Ledger};
use super::query::Reply;
use crate::block::Block;
use crate::cart::{CartCommand, CartPolicy};
use crate::chat::{ChatCommand, ChatName};
use crate::codec::{Archive, Decode, Encode};
use crate::error::{Code, Damage, Error, Refusal};
use crate::shard::{Role, ShardState};
use crate::tables::Tables;
use crate::value::{
    Latest, Name, Origin, Position, Slot, Span, Stamp, Timestamp, Topic, Uid, User,
};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum Command {
    Chat(ChatName, ChatCommand),
    Cart(CartCommand),
    /// Unsends all that a user wrote in this shard, and takes them out of its groups.
    Erase(User),
    /// Takes the next step of a chore, unless it is finished.
    Continue(Uid),
    Block {
        source: Name,
        lasts: Option<Span>,
    },
    Unblock {
        source: Name,
    },
    Dismiss(Uid),
}

impl Command {
    /// `None` for what is addressed to a shard.
    pub fn slot(&self) -> Option<Slot> {
        match self {
            Self::Chat(chat, _) => Some(chat.slot()),
            Self::Cart(command) => command.slot(),
            Self::Block { .. } | Self::Unblock { .. } => Some(Slot::FIRST),
            Self::Dismiss(id) => Some(id.slot()),
            Self::Erase(_) | Self::Continue(_) => None,
        }
    }

    /// Whether running it again, after an attempt that may have worked, is always harmless and
    /// gives the caller an equally true reply.
    pub fn is_repeatable(&self) -> bool {
        match self {
            Self::Chat(_, ChatCommand::Send(draft)) => draft.id.is_some() || draft.key.is_some(),
            Self::Cart(command) => command.is_repeatable(),
            Self::Erase(_) | Self::Continue(_) | Self::Dismiss(_) => true,
            _ => false,
        }
    }

    /// What the reply describes; `None` if the command may change anything in its shard.
    pub fn topic(&self) -> Option<Topic> {
        match self {
            Self::Chat(chat, _) => Some(chat.topic()),
            Self::Cart(command) => Some(command.topic()),
            Self::Block { .. } | Self::Unblock { .. } => Some(Topic::BLOCKS),
            Self::Dismiss(id) => Some(id.topic()),
            Self::Erase(_) | Self::Continue(_) => None,
        }
    }
}

/// How far a command got. Large work goes in steps, so that it holds up no other chat.
#[derive(Debug)]
pub enum Step {
    Done(Reply),
    /// Commit this batch, then run this command.
    Then(Command),
}

/// The settings that decisions depend on.
#[derive(Clone, Debug)]
pub struct Policy {
    pub origin: Origin,
    /// Whether there is another datacenter.
    pub paired: bool,
    /// The most rows that one step of large work goes through.
    pub step: usize,
    pub carts: CartPolicy,
}

impl Policy {
    /// A step of this many rows holds a batch up for a millisecond or two.
    pub const STEP: usize = 400;
}

pub struct Decider<'a> {
    pub(crate) ledger: Ledger<'a>,
    pub(crate) policy: &'a Policy,
    pub(crate) now: Timestamp,
    /// Whether the current command has already had its chance to catch up with the peer.
    pub(crate) caught_up: bool,
    pub(crate) records: Records,
    before: Position,
}

impl<'a> Decider<'a> {
    pub fn open(
        tables: &'a dyn Tables,
        agenda: &'a mut Agenda,
        policy: &'a Policy,
        now: Timestamp,
    ) -> Result<Self, Damage> {
        let ledger = Ledger { agenda: Some(agenda), ..Ledger::open(tables)? };
        let before = ledger.state.position();
        Ok(Self { ledger, policy, now, before, caught_up: true, records: Records::default() })
    }

    /// Unless `caught_up`, a command that would be better decided with the other datacenter's
    /// newest facts is refused as [stale](Refusal::stale).
    pub fn decide(&mut self, command: &Command, caught_up: bool) -> Result<Step, Error> {
        self.caught_up = caught_up || !self.policy.paired;
        match command {
            Command::Chat(chat, command) => return self.decide_chat(chat, command),
            Command::Cart(command) => return self.decide_cart(command).map(Step::Done),
            Command::Erase(user) => {
                self.catch_up_first()?;
                return Ok(self.begin(Chore::erase(user))?);
            }
            Command::Continue(id) => return Ok(self.resume(*id)?),
            Command::Block { source, lasts } => {
                self.block(source, lasts.map_or(Timestamp::NEVER, |lasts| self.now + lasts))?;
            }
            Command::Unblock { source } => self.block(source, Timestamp::default())?,
            Command::Dismiss(id) => self.dismiss(*id)?,
        }
        Ok(Step::Done(Reply::Done))
    }

    fn block(&mut self, source: &Name, until: Timestamp) -> Result<(), Damage> {
        let until = Latest::new(self.stamp(), until);
        self.emit(Change::Block(Block { source: source.clone(), until }))
    }

    /// Does whatever has fallen due: the commands that a leader gives itself.
    pub fn tick(&mut self) -> Result<(), Damage> {
        if self.state().link.wants_reseed {
            return Ok(());
        }
        if let Some(id) = self.agenda().next_chore() {
            self.resume(id)?;
        }
        if self.role() == Role::Decides {
            self.run_cart_timers()?;
        }
        self.enforce_retention()
    }

    pub(crate) fn catch_up_first(&self) -> Result<(), Error> {
        if self.caught_up {
            return Ok(());
        }
        Err(Refusal::missing(Code::Unavailable, "not caught up").into())
    }

    /// The stamp that the next fact will have.
    pub(crate) fn stamp(&self) -> Stamp {
        self.ledger.state.clock.next(self.policy.origin, self.now)
    }

    pub(crate) fn emit(&mut self, change: Change) -> Result<(), Damage> {
        let stamp = self.stamp();
        self.records.push(Kind::Own, stamp, &change);
        self.ledger.apply(Kind::Own, Fact { stamp, change })
    }

    pub(crate) fn note(&mut self, note: Note) -> Result<(), Damage> {
        self.records.push(Kind::Note, Stamp::ZERO, &note);
        self.ledger.note(note)
    }

    pub(crate) fn agenda(&mut self) -> &mut Agenda {
        self.ledger.agenda.as_mut().expect("a decider is opened with an agenda")
    }

    /// Cart requests waiting to start, by lane.
    pub fn queued(&mut self) -> [u64; 2] {
        self.agenda().carts.queued
    }

    pub fn tables(&self) -> &dyn Tables {
        self.ledger.tables()
    }

    pub fn state(&self) -> &ShardState {
        &self.ledger.state
    }

    /// How many facts the batch holds so far; [`Touched`](crate::Touched) counts alike.
    pub fn facts(&self) -> u32 {
        self.ledger.facts
    }

    pub fn bytes(&self) -> usize {
        self.records.bytes()
    }

    /// The entry to propose and what replaying it will do, unless nothing was written.
    pub fn close(self) -> Option<(Entry, Effects)> {
        if self.records.is_empty() {
            return None;
        }
        Some((Entry::new(self.before, self.ledger.state.held, &self.records), self.ledger.close()))
    }
}
