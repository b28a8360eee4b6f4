//! Moving the home: the datacenter that decides stock.

use super::home::move_home;
use super::link::go_alone;
use crate::engine::{Chore, Decider, Note};
use crate::error::{Code, Error, Refusal};
use crate::shard::{Context, LinkState, Role};
use crate::value::Origin;

/// A planned failover. This is the old home's last cart fact, so the new one starts exactly
/// when it has received all the others.
pub fn hand_over(decider: &mut Decider<'_>, to: Origin) -> Result<(), Error> {
    if decider.state().homes.current.datacenter == to {
        return Ok(());
    }
    if decider.role() != Role::Decides {
        let detail = "this datacenter is not deciding carts, so it cannot hand them over";
        return Err(Refusal::new(Code::HomeUnreachable, detail).into());
    }
    Ok(move_home(decider, to, false)?)
}

/// A forced failover: this datacenter goes on alone.
pub fn take_over(decider: &mut Decider<'_>) -> Result<(), Error> {
    if decider.state().link.wants_reseed {
        let detail = "this datacenter lost data and is being reseeded; it cannot take over";
        return Err(Refusal::unavailable(detail).into());
    }
    if decider.role() != Role::Decides {
        decider.note(Note::Link(LinkState {
            forced: true,
            has_met_peer: true,
            ..decider.state().link
        }))?;
        move_home(decider, decider.policy().origin, true)?;
        go_alone(decider)?;
    } else if decider.policy().paired {
        // This shard was handed over in time, but the others that its orders span may not have been.
        let audit = Chore::AuditOrders(decider.state().homes.current.stamp, Vec::new());
        decider.note(Note::Chore(audit.id(), Some(audit)))?;
    }
    Ok(())
}
