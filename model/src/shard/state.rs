//! The one row that describes a shard as a whole.

use super::home::{Homes, Role};
use super::lineage::Lineage;
use super::link::LinkState;
use super::lost::Lost;
use super::policy::Policy;
use super::replica_count::ReplicaCount;
use super::sync::{SyncMode, SyncState, Unconfirmed};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::{Table, Tables};
use crate::value::{ByOrigin, Origin, Position, Stamp, Tally};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct ShardState {
    /// The highest stamp ever applied. New stamps pass it, whatever the wall clock says.
    pub clock: Stamp,
    /// How much of each origin this shard holds, with no holes.
    pub held: ByOrigin<Tally>,
    pub homes: Homes,
    /// Cart requests created at or before this are forgotten, unless they were sold. Spans
    /// above it may be too: see [`ForgottenRange`](crate::cart::ForgottenRange).
    pub watermark: Stamp,
    pub link: LinkState,
    /// Where the shard stood when format 1 last wrote it.
    pub upgraded_at: Position,
    pub lost: Lost,
    pub sync: SyncState,
    /// The last fact of each origin that changed a cart or the home.
    pub carts_at: Position,
    /// `None` until an operator has chosen; the group then keeps the size that it was founded with.
    pub replicas: Option<ReplicaCount>,
    pub lineage: Lineage,
}

impl ShardState {
    pub fn load(tables: &dyn Tables) -> Result<Self, Damage> {
        tables.load_or_default(&Table::State.key().done())
    }

    pub fn position(&self) -> Position {
        Position::from_fn(|origin| self.held[origin].stamp)
    }

    /// Any chat may have changed up to here without its rows saying when: an export brings rows
    /// with no stamps, format 1 kept none, and a loss takes writes away.
    pub fn untracked(&self) -> Position {
        self.upgraded_at.join(self.link.events_from).join(self.lost.end()).meet(self.position())
    }

    /// What an answer about carts draws on. It names no later write to a chat, which a lost site
    /// may have taken with it.
    pub fn carts_shown(&self) -> Position {
        self.carts_at.meet(self.position()).join(self.untracked())
    }

    /// What every datacenter is known to hold. It goes by the confirmation that is in the log, since
    /// that is what tells a peer, should it come back from an old copy, that it has lost something.
    pub fn held_everywhere(&self, policy: &Policy) -> Position {
        let mut position = self.position();
        if policy.paired {
            position[policy.origin] = position[policy.origin].min(self.link.confirmed.stamp);
        }
        position
    }

    pub(crate) fn known_losses(&self) -> Lost {
        self.lost.within(self.position())
    }

    /// Our facts up to here will never be undone.
    pub(crate) fn settled(&self) -> Stamp {
        self.link.confirmed.stamp.max(self.sync.released)
    }

    /// What an answer about carts has to wait for, where there are two datacenters.
    pub fn unconfirmed(&self) -> Option<Unconfirmed> {
        let SyncState { last_decided: through, breaks, .. } = self.sync;
        (through > self.settled()).then_some(Unconfirmed { through, breaks })
    }

    /// Likewise for a cursor of cart events, which passes the facts about chats too.
    pub fn unconfirmed_position(&self, policy: &Policy) -> Option<Unconfirmed> {
        if self.role(policy) != Role::Decides || self.sync.mode == SyncMode::Alone {
            return self.unconfirmed();
        }
        let (through, breaks) = (self.held[policy.origin].stamp, self.sync.breaks);
        (through > self.settled()).then_some(Unconfirmed { through, breaks })
    }

    pub fn role(&self, policy: &Policy) -> Role {
        match (self.role_in_log(policy.origin), self.sync.mode) {
            _ if !policy.paired => Role::Decides,
            (Role::Decides, SyncMode::Stalled | SyncMode::Reseeded) => Role::Unsure,
            (role, _) => role,
        }
    }

    /// The role of one of two datacenters, leaving aside that it may be waiting for the witness.
    pub(crate) fn role_in_log(&self, origin: Origin) -> Role {
        let (link, home) = (&self.link, self.homes.current);
        // The old home may have handed over while we took over. That changes nothing.
        let is_crossed = home.stamp.origin() == origin
            && (link.peer_home.epoch, link.peer_home.datacenter) == (home.epoch, origin)
            && !link.peer_home.forced;
        if self.homes.current.datacenter != origin {
            Role::Forwards
        } else if link.wants_reseed
            || !self.position().holds(self.homes.current.stamp)
            || (link.peer_home > home && !is_crossed)
            || (link.stamp_at_cold_start.is_some() && !link.forced)
        {
            Role::Unsure
        } else {
            Role::Decides
        }
    }

    /// Whether calls may be served. After a cold start they wait for the peer's greeting, and
    /// go on without it once it is `overdue`.
    pub fn serves(&self, overdue: bool) -> bool {
        let link = &self.link;
        !link.wants_reseed
            && (link.stamp_at_cold_start.is_none()
                || (link.has_met_peer && (overdue || link.forced)))
    }
}
