//! The kinds of stream, and who may open each.

use crate::directory::{Listing, Role};

/// What a stream is for: its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Calls to a node from its own datacenter.
    NodeCalls = 0,
    /// Calls to a node from the other datacenter.
    PeerCalls = 1,
    /// One direction of a shard's link.
    Link = 2,
    RaftCalls = 3,
    Snapshot = 4,
    /// Calls between the proxies of a datacenter.
    ProxyCalls = 5,
    /// A node or a proxy asking any other the time.
    Clock = 6,
    /// Calls to the witness from a node of either datacenter.
    WitnessCalls = 7,
    /// A proxy asking any other, of either datacenter, what it has counted.
    Census = 8,
}

impl Purpose {
    pub(crate) const ALL: [Self; 9] = [
        Self::NodeCalls,
        Self::PeerCalls,
        Self::Link,
        Self::RaftCalls,
        Self::Snapshot,
        Self::ProxyCalls,
        Self::Clock,
        Self::WitnessCalls,
        Self::Census,
    ];

    /// Whether the `caller` is one who may open such a stream to the `callee`.
    pub(crate) fn is_open_to(self, caller: &Listing, callee: &Listing) -> bool {
        let is_local = caller.datacenter == callee.datacenter;
        let both_are = |role| caller.role == role && callee.role == role;
        match self {
            Self::NodeCalls => is_local && callee.role == Role::Node,
            Self::PeerCalls | Self::Link => !is_local && both_are(Role::Node),
            Self::RaftCalls | Self::Snapshot => is_local && both_are(Role::Node),
            Self::ProxyCalls => is_local && both_are(Role::Proxy),
            Self::Clock => caller.role != Role::Witness && callee.role != Role::Witness,
            Self::WitnessCalls => caller.role == Role::Node && callee.role == Role::Witness,
            Self::Census => both_are(Role::Proxy),
        }
    }
}
