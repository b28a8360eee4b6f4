//! Which datacenter decides stock. The home is a fact in each shard's log, and the highest wins.

use super::state::ShardState;
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Change, Decider, Note, Policy};
use crate::error::{Code, Damage, Error, Refusal};
use crate::sites::LinkState;
use crate::value::{Origin, Stamp};

/// The default, which no fact has to state, is the first datacenter at epoch zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Home {
    pub epoch: u32,
    /// Settles two moves of one epoch that did not know of each other.
    pub stamp: Stamp,
    pub datacenter: Origin,
    /// Taken by the new home, rather than handed over by the old one.
    pub forced: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Homes {
    pub current: Home,
    /// Work that an earlier home left unfinished may have run there, so it is in doubt.
    pub last_forced: Home,
}

impl Homes {
    /// Returns whether anything changed.
    pub(crate) fn merge(&mut self, home: Home) -> bool {
        let before = *self;
        self.current = self.current.max(home);
        if home.forced {
            self.last_forced = self.last_forced.max(home);
        }
        before != *self
    }
}

/// What a shard's leader does with a cart command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Decides,
    Forwards,
    /// It is home by its own log, but may have been replaced while it was away, or has yet to
    /// receive the rest of the reseed that made it home.
    Unsure,
}

impl ShardState {
    pub fn role(&self, policy: &Policy) -> Role {
        let link = &self.link;
        if !policy.paired {
            Role::Decides
        } else if self.homes.current.datacenter != policy.origin {
            Role::Forwards
        } else if link.wants_reseed
            || !self.position().holds(self.homes.current.stamp)
            || link.peer_home > self.homes.current
            || (link.stood.is_some() && !link.forced)
        {
            Role::Unsure
        } else {
            Role::Decides
        }
    }
}

impl Decider<'_> {
    /// A planned failover. This is the old home's last cart fact, so the new one starts exactly
    /// when it has received all the others.
    pub fn hand_over(&mut self, to: Origin) -> Result<(), Error> {
        if self.state().homes.current.datacenter == to {
            return Ok(());
        }
        if self.state().role(self.policy) != Role::Decides {
            let detail = "this datacenter is not deciding carts, so it cannot hand them over";
            return Err(Refusal::new(Code::HomeUnreachable, detail).into());
        }
        Ok(self.move_home(to, false)?)
    }

    /// A forced failover: this datacenter goes on alone.
    pub fn take_over(&mut self) -> Result<(), Error> {
        if self.state().link.wants_reseed {
            let detail = "this datacenter lost data and is being reseeded; it cannot take over";
            return Err(Refusal::unavailable(detail).into());
        }
        if self.state().role(self.policy) != Role::Decides {
            self.note(Note::Link(LinkState { forced: true, met: true, ..self.state().link }))?;
            self.move_home(self.policy.origin, true)?;
        }
        Ok(())
    }

    pub(crate) fn move_home(&mut self, datacenter: Origin, forced: bool) -> Result<(), Damage> {
        let state = self.state();
        let epoch = state.homes.current.max(state.link.peer_home).epoch.saturating_add(1);
        self.emit(Change::Home(Home { epoch, stamp: self.stamp(), datacenter, forced }))
    }
}
