//! One chat while a fact is applied to it.

use crate::chat::history::History;
use crate::chat::rows::{ChatName, Collision, Gaps, Head, Member, MessageRef, Reach, late_row};
use crate::damage::Damage;
use crate::shard::{Batch, ConflictUpdate, Timers};
use crate::tables::Table;
use crate::value::{Origin, Position, Span, Timestamp, User};

pub(crate) struct Writer<'w, 'a> {
    pub batch: &'w mut Batch<'a>,
    /// Only on a leader.
    pub retention: Option<&'w mut Timers<ChatName>>,
    pub chat: &'w ChatName,
    /// Stored once the fact is applied.
    pub head: Head,
    pub conflicts: Vec<ConflictUpdate<Collision>>,
}

impl Writer<'_, '_> {
    pub fn history(&self) -> Result<History<'_>, Damage> {
        History::open(self.batch.tables(), self.chat, &self.head)
    }

    pub fn add_to_chats_of(&mut self, user: &User) {
        self.batch.overlay.put(Table::UserChat.key().name(user).last_name(self.chat).done(), &());
    }

    pub fn load_member(&mut self, user: &User) -> Result<Member, Damage> {
        let member = self.batch.tables().load(&Member::key(self.chat, user))?;
        Ok(member.unwrap_or_else(|| {
            self.add_to_chats_of(user);
            Member::new(&self.head)
        }))
    }

    /// Has the leader look at this chat once a message taken at `taken` is due to go.
    pub fn schedule_retention(&mut self, taken: Timestamp) {
        if let Some(retention) = &mut self.retention
            && self.head.retention != Span::ZERO
        {
            retention.set_no_later(self.chat, taken + self.head.retention);
        }
    }

    /// Learns that `origin` had sent an id as high as `reach` by then.
    pub fn raise_newest(&mut self, origin: Origin, reach: Reach) -> Result<(), Damage> {
        if reach.seen < self.head.in_order[origin] {
            for at in self.history()?.overtaken(origin, reach)? {
                self.list_as_late(at);
            }
        }
        self.head.newest[origin] = self.head.newest[origin].join(reach);
        Ok(())
    }

    pub fn list_as_late(&mut self, at: MessageRef) {
        self.head.late = self.head.late.join(Position::of(at.stamp));
        self.batch.overlay.put(late_row(self.chat, at), &at);
    }

    pub fn save_gaps(&mut self, gaps: &Gaps) {
        self.head.gapped = !gaps.is_empty();
        self.batch.overlay.set(Gaps::key(self.chat), self.head.gapped.then_some(gaps));
    }
}
