//! A device's cursor over all shards, and how their answers make one page of a user's changes.
//!
//! Shards are taken in turn, and at most one is left half done, which is what keeps the cursor small.
//! A page says that there is no more only if every shard has just answered in full.

use std::collections::BTreeMap;

use super::changes::{Progress, Since, UserChange, UserChanges, UserChangesQuery};
use crate::chat::message::Include;
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Bounded, PAGE_BYTES, Position, ShardId, Slot, User, Weight, share_of};

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct UserCursor {
    /// Where the device stands in each shard that has a chat of its user's, by the shard's code.
    positions: Vec<(u16, Position)>,
    stage: Stage,
    /// The first slot of the shard whose turn it is.
    turn: Slot,
    /// How far that shard has come, last. Before it stands how far any shard that it came from had,
    /// which is where its other parts begin.
    progress: Vec<(u16, Progress)>,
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
            && self.progress.iter().all(|(_, progress)| progress.is_in_bounds())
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

    /// The same cursor for `shards`, which are in order. Each takes the place that the device had in
    /// the shard that it came from. `None` if the cursor knows of splits that they do not.
    pub fn fit(mut self, shards: &[ShardId]) -> Option<Self> {
        let initial = shards.first()?.initial_count();
        let parts = |code| {
            let parts = ShardId::of_code(code, initial)?.parts_among(shards);
            (!parts.is_empty()).then_some(parts)
        };
        let mut positions = BTreeMap::new();
        for (code, position) in self.positions {
            positions.extend(parts(code)?.iter().map(|shard| (shard.code(), position)));
        }
        self.positions = Vec::from_iter(positions);
        let turn = &shards[self.turn_among(shards)?];
        let is_at_turn = |(code, _): &_| parts(*code).is_some_and(|parts| parts.contains(turn));
        self.progress.iter().all(is_at_turn).then_some(self)
    }

    fn turn_among(&self, shards: &[ShardId]) -> Option<usize> {
        shards.iter().position(|shard| shard.range()[0] == self.turn)
    }

    fn in_turn<'a>(&self, shards: &'a [ShardId]) -> impl Iterator<Item = ShardId> + use<'a> {
        let (done, next) = shards.split_at(self.turn_among(shards).unwrap_or(0));
        next.iter().chain(done).copied()
    }

    /// The shards to ask, in the order in which [`Self::advance`] takes their answers. The cursor has
    /// been [fitted](Self::fit) to them.
    pub fn queries(
        &self,
        shards: &[ShardId],
        options: &WakingOptions,
    ) -> Vec<(ShardId, UserChangesQuery)> {
        let asked = if self.progress.is_empty() { shards.len() } else { 1 };
        let query = |shard: ShardId| UserChangesQuery {
            user: options.user.clone(),
            since: match self.stage {
                Stage::Starting if shard.range()[0] >= self.turn => Since::Start,
                Stage::Resetting if shard.range()[0] >= self.turn => Since::Reset,
                _ => Since::Position(
                    self.place(shard).map(|place| self.positions[place].1).unwrap_or_default(),
                ),
            },
            progress: self.progress.last().map(|(_, progress)| progress.clone()),
            lacked: self.lacked,
            limit: share_of(options.limit, asked as u16),
            bytes: (4 * PAGE_BYTES / asked).min(PAGE_BYTES) as u32,
            messages: options.messages,
            include: options.include,
        };
        self.in_turn(shards).take(asked).map(|shard| (shard, query(shard))).collect()
    }

    /// The page that the answers to [`Self::queries`] make; `None` if the cursor saw lost writes.
    pub fn advance(
        mut self,
        shards: &[ShardId],
        limit: u16,
        answers: Vec<UserChanges>,
    ) -> Option<Waking> {
        if answers.iter().any(|answer| answer.saw_lost_writes) {
            return None;
        }
        let (mut changes, mut bytes) = (Vec::new(), 0);
        let mut has_more = answers.len() < shards.len();
        for (shard, answer) in self.in_turn(shards).zip(answers) {
            let UserChanges { rows, mut rest, end, lacked, .. } = answer;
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
            self.forget_progress_ending_with(shard);
            if let Some(rest) = rest {
                self.progress.push((shard.code(), rest));
                has_more = true;
                break;
            }
            self.set_position(shard, end);
            self.turn = Slot((shard.range()[1].0 + 1) % Slot::COUNT);
            if self.turn == Slot::FIRST {
                self.stage = Stage::Following;
            }
        }
        Some(Waking { changes, cursor: self, has_more })
    }

    fn forget_progress_ending_with(&mut self, shard: ShardId) {
        let last = |code| Some(ShardId::of_code(code, shard.initial_count())?.range()[1]);
        self.progress.retain(|(code, _)| last(*code) > Some(shard.range()[1]));
    }

    fn place(&self, shard: ShardId) -> Result<usize, usize> {
        self.positions.binary_search_by_key(&shard.code(), |(code, _)| *code)
    }

    fn set_position(&mut self, shard: ShardId, position: Position) {
        match (self.place(shard), position == Position::default()) {
            (Ok(place), true) => drop(self.positions.remove(place)),
            (Ok(place), false) => self.positions[place].1 = position,
            (Err(place), false) => self.positions.insert(place, (shard.code(), position)),
            (Err(_), true) => {}
        }
    }
}
