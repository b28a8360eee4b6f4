//! Everything of one user or source at once: taking back what a bot holds, and erasing a user.
//!
//! Each function takes one bounded step after `last_key`, and returns the key to go on from.

use super::decider::CartDecider;
use super::hold::{end_hold, fail_queued};
use crate::cart::rows::{
    CartChange, Disagreement, Hold, OrderRow, Owned, Place, Request, RequestVersions, Status,
    load_request,
};
use crate::damage::Damage;
use crate::error::{Error, Refusal};
use crate::shard::{Filled, Role};
use crate::tables::key::Parts;
use crate::tables::{Stretch, Table};
use crate::value::{Name, Stamp, Uid, User};

pub(super) const ERASED: &str = "erased";

/// Fails the request if it is queued, or releases it if it is held and in no order.
pub(super) fn take_back(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
    reason: &str,
) -> Result<(), Damage> {
    if request.shown(&decider.state().homes) == Status::IsQueuing {
        fail_queued(decider, id, request, reason)?;
    } else if request.is_held() && request.pin().is_none() {
        end_hold(decider, id, request, Hold::Released)?;
    }
    Ok(())
}

pub(crate) fn take_back_from(
    decider: &mut dyn CartDecider,
    source: &Name,
    last_key: Option<&[u8]>,
) -> Result<Option<Vec<u8>>, Error> {
    if !Filled::is_whole(decider.tables(), decider.state(), Table::Owned)? {
        return Err(Refusal::unavailable(
            "the index of each source's requests is still being built after an upgrade",
        )
        .into());
    }
    let requests = Owned::Request.by(source).done()..Owned::SourceRequest.by(source).end();
    let Stretch { rows, next } =
        decider.tables().stretch(requests, last_key, decider.policy().step)?;
    for (key, _) in rows {
        let id = Place::ending(&key)?.id;
        let is_theirs = |request: &Request| {
            request.details().source.as_ref().unwrap_or(&request.user) == source
        };
        if let Some(request) = load_request(decider.tables(), id)?.filter(is_theirs) {
            take_back(decider, id, request, "blocked")?;
        }
    }
    Ok(next)
}

/// Both datacenters take the name off, in facts that change nothing else. The home also ends what
/// is held or queued: here, or by a timer if the name came off elsewhere. `covers` says which births are
/// the erased user's, not the name's next holder's.
pub(crate) fn erase_owner(
    decider: &mut dyn CartDecider,
    user: &User,
    covers: impl Fn(Stamp) -> bool,
    last_key: Vec<u8>,
) -> Result<Option<Vec<u8>>, Damage> {
    if !Filled::is_whole(decider.tables(), decider.state(), Table::Owned)? {
        return Ok(Some(last_key));
    }
    let owned = Table::Owned.key().name(user).all();
    let Stretch { rows, next } =
        decider.tables().stretch(owned, Some(&last_key), decider.policy().step)?;
    for (key, _) in rows {
        let mut parts = Parts::of(&key);
        parts.name()?;
        match parts.byte()? {
            kind if kind == Owned::Request as u8 => {
                erase_request(decider, Place::ending(&key)?.id, &covers)?
            }
            kind if kind == Owned::Order as u8 => {
                let order = parts.last_name()?;
                if let Some(row) =
                    OrderRow::load(decider.tables(), &order)?.filter(|row| covers(row.attempt))
                {
                    decider.emit(CartChange::Order(order, Box::new(row.erased())))?;
                }
            }
            _ => {}
        }
    }
    Ok(next)
}

/// Takes the name off the conflict about this request, if there is one.
pub(super) fn erase_disagreement(
    decider: &mut dyn CartDecider,
    id: Uid,
    born: Stamp,
) -> Result<(), Damage> {
    let held = decider.tables().load::<Disagreement>(&Disagreement::key(id))?;
    let Some(held) = held.filter(|held| held.born == born && !held.user.is_empty()) else {
        return Ok(());
    };
    decider.emit(CartChange::Disagreement(Box::new(Disagreement { user: User::nobody(), ..held })))
}

fn erase_request(
    decider: &mut dyn CartDecider,
    id: Uid,
    covers: &impl Fn(Stamp) -> bool,
) -> Result<(), Damage> {
    for version in RequestVersions::load(decider.tables(), id)?.0 {
        let born = version.born;
        if covers(born) && !version.user.is_empty() {
            decider.emit(CartChange::Request(id, Box::new(version.erased()), None))?;
            erase_disagreement(decider, id, born)?;
        }
    }
    let is_home = decider.state().role(decider.policy()) == Role::Decides;
    match load_request(decider.tables(), id)?.filter(|request| is_home && request.user.is_empty()) {
        Some(request) => take_back(decider, id, request, ERASED),
        None => Ok(()),
    }
}
