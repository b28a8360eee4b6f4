//! A device's cursor over all shards, and how their answers make one page of a user's changes.
//!
//! Shards are taken in turn, and at most one is left half done, which is what keeps the cursor small.
//! A page says that there is no more only if every shard has just answered in full.

use super::changes::{Progress, Since, UserChange, UserChanges, UserChangesQuery};
use crate::chat::message::Include;
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Bounded, PAGE_BYTES, Position, ShardId, User, Weight, share_of};

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct UserCursor {
    /// Where the device stands in each shard that has a chat of its user's, in order.
    positions: Vec<(ShardId, Position)>,
    stage: Stage,
    /// The shard whose turn it is, and how far it has come.
    turn: u16,
    progress: Option<Progress>,
    lacked: Position,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
enum Stage {
    /// The shards from `turn` on have yet to list their chats for the first time.
    #[default]
    Starting,
    /// Likewise, for a device that has to drop what it holds.
    Resetting,
    Following,
}

impl Bounded for UserCursor {
    fn is_in_bounds(&self) -> bool {
        self.positions.is_sorted_by(|a, b| a.0 < b.0)
            && self.positions.iter().all(|(_, position)| position.is_in_bounds())
            && self.progress.as_ref().is_none_or(Progress::is_in_bounds)
            && self.lacked.is_in_bounds()
    }
}

/// What a device asks for, besides its cursor.
#[derive(Clone, Debug)]
pub struct WakingOptions {
    pub user: User,
    /// Of chats.
    pub limit: u16,
    pub messages: u16,
    pub include: Include,
}

/// One page of a user's changes.
#[derive(Debug)]
pub struct Waking {
    pub changes: Vec<UserChange>,
    pub cursor: UserCursor,
    pub has_more: bool,
}

impl UserCursor {
    /// For a device that saw writes which have since been lost.
    pub fn reset() -> Self {
        Self { stage: Stage::Resetting, ..Self::default() }
    }

    /// Whether a cluster of this many shards could have made it.
    pub fn fits(&self, shards: u16) -> bool {
        self.turn < shards && self.positions.iter().all(|(shard, _)| shard.0 < shards)
    }

    /// The shards to ask, in the order in which [`Self::advance`] takes their answers.
    pub fn queries(
        &self,
        shards: u16,
        options: &WakingOptions,
    ) -> Vec<(ShardId, UserChangesQuery)> {
        let asked = if self.progress.is_some() { 1 } else { shards };
        let query = |shard: ShardId| UserChangesQuery {
            user: options.user.clone(),
            since: match self.stage {
                Stage::Starting if shard.0 >= self.turn => Since::Start,
                Stage::Resetting if shard.0 >= self.turn => Since::Reset,
                _ => Since::Position(
                    self.place(shard).map(|place| self.positions[place].1).unwrap_or_default(),
                ),
            },
            progress: self.progress.clone(),
            lacked: self.lacked,
            limit: share_of(options.limit, asked),
            bytes: (4 * PAGE_BYTES / usize::from(asked)).min(PAGE_BYTES) as u32,
            messages: options.messages,
            include: options.include,
        };
        let shards = (0..asked).map(|later| ShardId((self.turn + later) % shards));
        shards.map(|shard| (shard, query(shard))).collect()
    }

    /// The page that the answers to [`Self::queries`] make; `None` if the cursor saw lost writes.
    pub fn advance(mut self, shards: u16, limit: u16, answers: Vec<UserChanges>) -> Option<Waking> {
        if answers.iter().any(|answer| answer.saw_lost_writes) {
            return None;
        }
        let (mut changes, mut bytes) = (Vec::new(), 0);
        let mut has_more = answers.len() < usize::from(shards);
        for UserChanges { rows, mut rest, end, lacked, .. } in answers {
            let mut delivered = None;
            for (change, progress) in rows {
                if changes.len() == usize::from(limit) || bytes >= PAGE_BYTES {
                    if delivered.is_none() {
                        return Some(Waking { changes, cursor: self, has_more: true });
                    }
                    rest = delivered;
                    break;
                }
                bytes += change.weight();
                changes.push(change);
                delivered = Some(progress);
            }
            self.lacked = self.lacked.join(lacked);
            self.progress = rest;
            if self.progress.is_some() {
                has_more = true;
                break;
            }
            self.set_position(end);
            self.turn = (self.turn + 1) % shards;
            if self.turn == 0 {
                self.stage = Stage::Following;
            }
        }
        Some(Waking { changes, cursor: self, has_more })
    }

    fn place(&self, shard: ShardId) -> Result<usize, usize> {
        self.positions.binary_search_by_key(&shard, |(shard, _)| *shard)
    }

    fn set_position(&mut self, position: Position) {
        let shard = ShardId(self.turn);
        match (self.place(shard), position == Position::default()) {
            (Ok(place), true) => drop(self.positions.remove(place)),
            (Ok(place), false) => self.positions[place].1 = position,
            (Err(place), false) => self.positions.insert(place, (shard, position)),
            (Err(_), true) => {}
        }
    }
}
