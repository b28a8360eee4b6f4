//! One chat while a fact is applied to it.

use crate::chat::decider::ChatTimers;
use crate::chat::history::History;
use crate::chat::rows::{
    ChatName, Collision, Expiring, FollowUp, Gaps, Head, Member, MessageRef, Reach, late_row,
    user_chat_row,
};
use crate::damage::Damage;
use crate::shard::{Batch, ConflictUpdate};
use crate::value::{Origin, Position, Span, Stamp, Timestamp, User};

/// What applying a fact leaves for the engine to store.
#[derive(Default)]
pub(crate) struct Aftermath {
    /// Those that it opened or ended.
    pub conflicts: Vec<ConflictUpdate<Collision>>,
    pub follow_ups: Vec<FollowUp>,
}

pub(crate) struct Writer<'w, 'a> {
    pub batch: &'w mut Batch<'a>,
    /// Only on a leader.
    pub timers: Option<&'w mut ChatTimers>,
    pub aftermath: &'w mut Aftermath,
    pub chat: &'w ChatName,
    /// Stored once the fact is applied.
    pub head: Head,
    /// The fact's own stamp; nothing, if it comes from an export.
    pub logged: Position,
    /// Those whose own part in the chat the fact began or changed.
    pub users: Vec<User>,
}

impl Writer<'_, '_> {
    pub fn history(&self) -> Result<History<'_>, Damage> {
        History::open(self.batch.tables(), self.chat, &self.head)
    }

    pub fn add_to_chats_of(&mut self, user: &User) {
        self.batch.overlay.put(user_chat_row(user, self.chat), &());
        self.note_user(user);
    }

    pub fn note_user(&mut self, user: &User) {
        if !self.users.contains(user) {
            self.users.push(user.clone());
        }
    }

    pub fn load_member(&mut self, user: &User) -> Result<Member, Damage> {
        let member = self.batch.tables().load(&Member::key(self.chat, user))?;
        Ok(member.unwrap_or_else(|| {
            // A direct chat's members were listed when it began.
            if !self.chat.names(user) {
                self.add_to_chats_of(user);
            }
            Member::new(&self.head)
        }))
    }

    /// Has the leader look at this chat once a message taken at `taken` is due to go.
    pub fn schedule_retention(&mut self, taken: Timestamp) {
        if let Some(timers) = &mut self.timers
            && self.head.retention != Span::ZERO
        {
            timers.retention.set_no_later(self.chat, taken + self.head.retention);
        }
    }

    /// Moves something in the index of what expires. Each end has the stamp of the send or the ban.
    pub fn set_expiry(
        &mut self,
        [old, new]: [Option<(Timestamp, Stamp)>; 2],
        what: impl FnOnce() -> Expiring,
    ) {
        if old == new {
            return;
        }
        if let Some((due, stamp)) = old {
            self.batch.overlay.delete(Expiring::key(due, stamp, self.chat));
        }
        if let Some((due, stamp)) = new {
            self.batch.overlay.put(Expiring::key(due, stamp, self.chat), &what());
            if let Some(timers) = &mut self.timers {
                timers.expiry = timers.expiry.min(due);
            }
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
