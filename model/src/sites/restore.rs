//! Filling an empty shard from a backup.
//!
//! From its first step to its last the shard serves nothing, and its leader leaves queues, holds and
//! retention alone, since half of the rows would mislead them. Facts merge with any repeats, so an
//! interrupted restore is finished by sending the same file again. Only a shard that has begun takes
//! frames, and one that has finished is never changed by a later step.

use super::home::move_home;
use super::link::change_link;
use super::merge::apply_remote;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::engine::{Change, Decider, Kind, Note, Records, postpone_follow_ups};
use crate::error::{Code, Error, Refusal};
use crate::export::{check_headroom, is_empty};
use crate::shard::{Context, Lost, Restore, RestoreStage};
use crate::tables::Tables;
use crate::value::{Stamp, Tally};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum RestoreStep {
    /// Changes nothing, and is refused unless the shard is empty or has begun this backup. Every
    /// shard is asked before any begins, so that a live cluster is never stopped in part.
    Check,
    Begin,
    /// What `Begin` becomes for the other datacenter.
    AwaitReseed,
    Import(Records),
    /// Like `Import`, for facts that come with all that was decided about them. Deciding that again,
    /// under today's stamps, would overrule what the log goes on to say.
    Replay(Records),
    Finish,
}

impl RestoreStep {
    /// What the other datacenter has to hear of this step.
    pub fn for_peer(&self) -> Option<Self> {
        match self {
            Self::Check => Some(Self::Check),
            Self::Begin => Some(Self::AwaitReseed),
            Self::AwaitReseed | Self::Import(_) | Self::Replay(_) | Self::Finish => None,
        }
    }
}

/// Takes a step of restoring `backup`. Returns whether the shard had already finished that.
pub fn restore(decider: &mut Decider<'_>, backup: u64, step: &RestoreStep) -> Result<bool, Error> {
    let conflict = |detail: &str| Err(Refusal::new(Code::Conflict, detail).into());
    let stage = match Restore::load(decider.tables())? {
        Some(found) if found.backup == backup => Some(found.stage),
        Some(found) if found.is_unfinished() => {
            return conflict(
                "the cluster holds part of another backup; finish that restore, or use a new cluster",
            );
        }
        _ => None,
    };
    match (step, stage) {
        (_, Some(RestoreStage::Finished)) => return Ok(true),
        (RestoreStep::Check, None) if !is_empty(decider.tables())? => {
            return conflict("the cluster is not empty; restore into a new one");
        }
        (RestoreStep::Check, _) => {}
        (RestoreStep::Begin, _) => enter(decider, backup, RestoreStage::Importing)?,
        (RestoreStep::AwaitReseed, _) => enter(decider, backup, RestoreStage::AwaitingReseed)?,
        (RestoreStep::Import(facts), Some(RestoreStage::Importing)) => {
            pass_stamps(decider, facts)?;
            apply_remote(decider, Kind::Imported, facts)?;
        }
        (RestoreStep::Replay(facts), Some(RestoreStage::Importing)) => {
            pass_stamps(decider, facts)?;
            replay(decider, facts)?;
        }
        (RestoreStep::Finish, Some(RestoreStage::Importing)) => finish(decider, backup)?,
        (RestoreStep::Import(_) | RestoreStep::Replay(_) | RestoreStep::Finish, _) => {
            return conflict("no restore is under way in this datacenter");
        }
    }
    Ok(false)
}

fn enter(decider: &mut Decider<'_>, backup: u64, stage: RestoreStage) -> Result<(), Damage> {
    decider.note(Note::Restore(Restore { backup, stage }))
}

/// Checks the facts, and moves the clock past them, or a later write could lose to one of their rows.
fn pass_stamps(decider: &mut Decider<'_>, facts: &Records) -> Result<(), Error> {
    let newest = check_headroom(facts).map_err(|why| Refusal::invalid(why.to_string()))?;
    if newest > decider.state().clock {
        decider.note(Note::Clock(newest))?;
    }
    Ok(())
}

fn replay(decider: &mut Decider<'_>, facts: &Records) -> Result<(), Damage> {
    for record in facts.iter() {
        let record = record?;
        decider.adopt(Kind::Imported, record, record.fact()?)?;
    }
    postpone_follow_ups(decider);
    Ok(())
}

/// What the backup left unfinished may have run since, so this is a forced home; and the restored
/// facts are not in the log, so the peer gets a reseed.
fn finish(decider: &mut Decider<'_>, backup: u64) -> Result<(), Damage> {
    let origin = decider.policy().origin;
    // Devices may have seen writes that came after the backup. A peer says so of its own.
    let mut lost = Lost::default();
    if !decider.policy().paired {
        let stamp = decider.state().clock.next(origin.other(), decider.now());
        decider.note(Note::Holds(origin.other(), Tally { stamp, count: 0 }))?;
        lost = Lost::between(Stamp::ZERO, stamp);
    }
    decider.emit(Change::Lost(lost.merged(Lost::between(Stamp::ZERO, decider.stamp()))))?;
    move_home(decider, origin, true)?;
    let position = decider.state().position();
    change_link(decider, |link| (link.log_from, link.events_from) = (position[origin], position))?;
    enter(decider, backup, RestoreStage::Finished)
}

pub(super) fn awaits_reseed(tables: &dyn Tables) -> Result<bool, Damage> {
    Ok(Restore::load(tables)?.is_some_and(|restore| restore.stage == RestoreStage::AwaitingReseed))
}

/// At the end of a reseed, which is how a restore reaches the datacenter that did not take the file.
pub(super) fn finish_if_awaited(decider: &mut Decider<'_>) -> Result<(), Damage> {
    match Restore::load(decider.tables())? {
        Some(Restore { backup, stage: RestoreStage::AwaitingReseed }) => {
            enter(decider, backup, RestoreStage::Finished)
        }
        _ => Ok(()),
    }
}
