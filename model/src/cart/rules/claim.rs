//! Handing external requests to workers, each at most once.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::decider::{CartDecider, save};
use super::timers::{MOST_PASSED, next_to_start};
use crate::cart::rows::{Lane, Request, Status, Ticket, listed};
use crate::cart::schedule::Track;
use crate::cart::view::RequestView;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Table;
use crate::value::{Name, Span, Timestamp, Uid};

/// A claim stops short of its limit once its batch holds this much, as large `meta`s can make it.
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Claim {
    /// By default both, turn by turn.
    pub lane: Option<Lane>,
    /// Zero only asks what `key` has taken, and what is queued.
    pub limit: u16,
    pub lease: Span,
    pub key: Option<Name>,
    /// Random, since the model has no randomness of its own to make a claim unguessable.
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Claimed {
    pub requests: Vec<RequestView>,
    /// How long until another request may start, if any is queued and not paused.
    pub next_in: Option<Span>,
    /// How many are still queued, whether or not they may start yet.
    pub queued: u64,
}

pub(crate) fn claim(decider: &mut dyn CartDecider, claim: &Claim) -> Result<Claimed, Damage> {
    let (homes, mut requests) = (decider.state().homes, Vec::new());
    if let Some(key) = &claim.key {
        for row in listed(decider.tables(), Table::ClaimKey.key().name(key), None) {
            let (id, request) = row?;
            requests.push(RequestView::claimed(id, request, &homes));
        }
    }
    let tracks = Lane::BOTH.into_iter().filter(|lane| claim.lane.is_none_or(|only| only == *lane));
    let mut tracks: Vec<_> = tracks.map(Track::External).collect();
    let (limit, start) =
        (if requests.is_empty() { claim.limit.into() } else { 0 }, decider.batch_bytes());
    tracks.sort_by_key(|track| decider.schedule().turn_due(*track));
    let (mut open, mut may_pass) = (tracks.clone(), MOST_PASSED);
    while requests.len() < limit && decider.batch_bytes() - start < MOST_BYTES && !open.is_empty() {
        match next_to_start(decider, open[0], &mut may_pass)? {
            Some((id, request, _)) => {
                requests.push(hand_out(
                    decider,
                    id,
                    request,
                    claim.lease,
                    claim.key.as_ref(),
                    claim.seed,
                )?);
                open.rotate_left(1);
            }
            None => drop(open.remove(0)),
        }
    }
    let next = tracks.iter().map(|track| decider.schedule().turn_due(*track)).min();
    Ok(Claimed {
        requests,
        queued: tracks.iter().map(|track| decider.schedule().queued_on(*track)).sum(),
        next_in: next.filter(|next| *next < Timestamp::NEVER).map(|next| next - decider.now()),
    })
}

pub(crate) fn hand_out(
    decider: &mut dyn CartDecider,
    id: Uid,
    request: Request,
    lease: Span,
    key: Option<&Name>,
    seed: u64,
) -> Result<RequestView, Damage> {
    let ticket =
        Some(Ticket { secret: xxh3_64_with_seed(&id.0.to_le_bytes(), seed), key: key.cloned() });
    let (requested_at, due) = (Some(decider.now()), decider.now() + lease);
    let request = save(
        decider,
        id,
        Request { status: Status::IsRequested, ticket, requested_at, due, ..request },
    )?;
    Ok(RequestView::claimed(id, request, &decider.state().homes))
}
