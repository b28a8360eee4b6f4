//! The fact that names a new home.

use crate::damage::Damage;
use crate::engine::{Change, Decider};
use crate::shard::{Context, Home};
use crate::value::Origin;

pub(super) fn move_home(
    decider: &mut Decider<'_>,
    datacenter: Origin,
    forced: bool,
) -> Result<(), Damage> {
    let state = decider.state();
    let epoch = state.homes.current.max(state.link.peer_home).epoch.saturating_add(1);
    decider.emit(Change::Home(Home { epoch, stamp: decider.stamp(), datacenter, forced }))
}
