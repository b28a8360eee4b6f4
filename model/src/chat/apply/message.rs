//! Merges a chat's facts into its rows, and keeps every derived row in step.

use crate::chat::event::EventKind;
use crate::chat::history::{
    Correction, Gaps, History, SHORTEST_GAP, ids, journal_row, key_row, late_row, mention_row,
};
use crate::chat::message::MessageView;
use crate::chat::rows::{
    ChatName, Head, Mark, Member, Message, MessageId, MessageRef, Reach, Sent, Settings, Standing,
};
use crate::codec::{Archive, Decode, Encode};
use crate::conflict::ConflictKind;
use crate::engine::Ledger;
use crate::error::Damage;
use crate::tables::Order;
use crate::tables::key::Table;
use crate::value::{Origin, Position, Span, Stamp, Timestamp, Uid, User};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum ChatChange {
    Message(MessageRef, Message),
    /// With the event that this is to those who follow the chat, if any.
    Member(User, Box<Standing>, Option<EventKind>),
    Settings(Settings),
    Cleared(Mark),
}

impl ChatChange {
    pub(crate) fn message(&self) -> Option<MessageRef> {
        match self {
            Self::Message(at, _) => Some(*at),
            _ => None,
        }
    }
}

pub(crate) fn apply(
    ledger: &mut Ledger<'_>,
    chat: &ChatName,
    stamp: Stamp,
    change: ChatChange,
) -> Result<(), Damage> {
    let key = Head::key(chat);
    let head = ledger.tables().load(&key)?;
    let is_new = head.is_none();
    let mut writer = Writer { ledger, chat, head: head.unwrap_or_default() };
    if is_new {
        chat.direct_members().for_each(|user| writer.list_for(&user));
    }
    match change {
        ChatChange::Message(at, piece) => writer.merge_message(at, piece)?,
        ChatChange::Member(user, piece, _) => writer.merge_member(&user, *piece)?,
        ChatChange::Settings(piece) => writer.merge_settings(piece)?,
        ChatChange::Cleared(mark) => writer.clear(stamp, &mark)?,
    }
    writer.find_last()?;
    let head = writer.head;
    ledger.overlay.put(key, &head);
    ledger.touch(chat.topic());
    Ok(())
}

/// One chat while a fact is applied to it.
struct Writer<'w, 'a> {
    ledger: &'w mut Ledger<'a>,
    chat: &'w ChatName,
    head: Head,
}

impl Writer<'_, '_> {
    fn history(&self) -> Result<History<'_>, Damage> {
        History::open(self.ledger.tables(), self.chat, &self.head)
    }

    fn list_for(&mut self, user: &User) {
        self.ledger.overlay.put(Table::UserChat.key().name(user).last_name(self.chat).done(), &());
    }

    fn load_member(&mut self, user: &User) -> Result<Member, Damage> {
        let member = self.ledger.tables().load(&Member::key(self.chat, user))?;
        Ok(member.unwrap_or_else(|| {
            self.list_for(user);
            Member::new(&self.head)
        }))
    }

    fn merge_settings(&mut self, piece: Settings) -> Result<(), Damage> {
        let key = Settings::key(self.chat);
        let mut settings: Settings = self.ledger.tables().load_or_default(&key)?;
        settings.meta.merge(piece.meta);
        settings.retention.merge(piece.retention);
        self.ledger.overlay.put(key, &settings);
        let retention = settings.retention.value;
        if std::mem::replace(&mut self.head.retention, retention) != retention {
            let retained = (retention != Span::ZERO).then_some(&());
            self.ledger.overlay.set(Table::Retained.about(self.chat).done(), retained);
            self.expect_expiry(Timestamp::default());
        }
        Ok(())
    }

    /// Has the leader look at this chat once a message taken at `taken` is due to go.
    fn expect_expiry(&mut self, taken: Timestamp) {
        if let Some(agenda) = &mut self.ledger.agenda
            && self.head.retention != Span::ZERO
        {
            agenda.retention.set_no_later(self.chat, taken + self.head.retention);
        }
    }

    fn merge_member(&mut self, user: &User, piece: Standing) -> Result<(), Damage> {
        let old = self.load_member(user)?;
        let mut member = old.clone();
        member.standing.merge(piece);
        let read = member.standing.read;
        if read != old.standing.read {
            // A mark is evidence of messages that may not have arrived here yet.
            for origin in Origin::BOTH {
                self.hear_of(origin, read[origin])?;
            }
            self.head.marked = self.head.marked.merged(&read);
            let unread = self.history()?.unread_after(user, &old, &read, usize::MAX)?;
            member.accounted = (self.head.counted - unread.unwrap_or_default()) as i64;
            member.corrected = self.head.corrections.end;
        } else if member.corrected < self.head.corrections.end {
            self.history()?.correct(user, &mut member)?;
        }
        self.head.members += u64::from(member.standing.joined.value.is_some());
        self.head.members -= u64::from(old.standing.joined.value.is_some());
        self.ledger.overlay.put(Member::key(self.chat, user), &member);
        Ok(())
    }

    fn merge_message(&mut self, at: MessageRef, piece: Message) -> Result<(), Damage> {
        let origin = at.origin();
        let newest = self.head.newest[origin];
        let old = if at.stamp > newest.seen { None } else { self.history()?.get(at)? };
        if old.is_none() {
            self.hear_of(origin, Reach { up_to: at.id, seen: at.stamp })?;
        }
        if self.head.is_cleared(at) {
            return Ok(());
        }
        if piece.sent.as_ref().is_some_and(|sent| sent.late)
            || (old.is_none() && at.id <= newest.up_to)
        {
            self.list_as_late(at);
        } else if old.is_none() {
            self.head.in_order[origin] = self.head.in_order[origin].max(at.stamp);
        }
        let mut new = old.clone().unwrap_or_default();
        new.merge(piece);
        if old.as_ref() == Some(&new) {
            return Ok(());
        }
        self.head.chosen_ids |= at.id.0 != at.stamp.0;
        self.head.floor[origin].up_to = self.head.floor[origin].up_to.min(at.id);
        self.expect_expiry(at.stamp.time());
        self.replace(at, old.as_ref(), Some(&new))?;
        self.keep_gaps(at, old.as_ref(), &new)
    }

    /// Learns that `origin` had sent an id as high as `reach` by then.
    fn hear_of(&mut self, origin: Origin, reach: Reach) -> Result<(), Damage> {
        if reach.seen < self.head.in_order[origin] {
            for at in self.history()?.overtaken(origin, reach)? {
                self.list_as_late(at);
            }
        }
        self.head.newest[origin] = self.head.newest[origin].join(reach);
        Ok(())
    }

    fn list_as_late(&mut self, at: MessageRef) {
        self.head.late = self.head.late.join(Position::of(at.stamp));
        self.ledger.overlay.put(late_row(self.chat, at), &at);
    }

    /// The one place where a message's row changes.
    fn replace(
        &mut self,
        at: MessageRef,
        old: Option<&Message>,
        new: Option<&Message>,
    ) -> Result<(), Damage> {
        self.ledger.overlay.set(Message::key(self.chat, at), new);
        if new.is_none() && self.head.late.holds(at.stamp) {
            self.ledger.overlay.delete(late_row(self.chat, at));
        }
        self.keep_journal(at, old, new);
        self.keep_conflict(at, old, new);
        let change = |has: fn(&Message) -> bool| {
            i64::from(new.is_some_and(has)) - i64::from(old.is_some_and(has))
        };
        let head = &mut self.head;
        head.dead = head.dead.saturating_add_signed(change(|row| row.live().is_none()));
        let Some(sent) = new.or(old).and_then(|row| row.sent.as_ref()) else { return Ok(()) };

        let live = change(|row| row.live().is_some());
        if live > 0 && head.last.map_or(head.live == 0, |(last, _)| last < at) {
            head.last = Some((at, sent.sent_at));
        } else if live < 0 && head.last.is_some_and(|(last, _)| last == at) {
            head.last = None;
        }
        head.live = head.live.saturating_add_signed(live);

        self.keep_key(at, sent, change(|row| row.sent.is_some()))?;
        let counted = change(|row| row.counted().is_some());
        let authored = change(|row| row.sent.is_some() && !row.is_unsent());
        if counted != 0 || authored != 0 {
            let mut sender = self.load_member(&sent.sender)?;
            sender.accounted += counted;
            sender.authored += authored;
            self.ledger.overlay.put(Member::key(self.chat, &sent.sender), &sender);
        }
        if counted != 0 {
            self.count(at, sent, counted);
        }
        Ok(())
    }

    fn count(&mut self, at: MessageRef, sent: &Sent, change: i64) {
        let (head, overlay) = (&mut self.head, &mut self.ledger.overlay);
        head.counted = head.counted.saturating_add_signed(change);
        if !sent.mentions.is_empty() {
            head.mentioning = head.mentioning.saturating_add_signed(change);
        }
        for user in sent.mentions.iter().filter(|user| **user != sent.sender) {
            overlay.set(mention_row(self.chat, user, at), (change > 0).then_some(&()));
        }
        if head.marked.covers(at) {
            let correction = Correction { at, sender: sent.sender.clone(), change: change as i8 };
            overlay.put(Correction::key(self.chat, head.corrections.end), &correction);
            head.corrections.end += 1;
        }
        // A member further behind than the chat is long does better to count afresh.
        while head.corrections.end - head.corrections.start > head.counted {
            overlay.delete(Correction::key(self.chat, head.corrections.start));
            head.corrections.start += 1;
        }
    }

    fn keep_journal(&mut self, at: MessageRef, old: Option<&Message>, new: Option<&Message>) {
        let [old, new] = [old, new].map(|row| row.map(|row| row.journal(at)).unwrap_or_default());
        for (old, new) in old.into_iter().zip(new).filter(|(old, new)| old != new) {
            if let Some(stamp) = old {
                self.ledger.overlay.delete(journal_row(self.chat, stamp));
            }
            if let Some(stamp) = new {
                let floor = &mut self.head.floor[stamp.origin()].seen;
                *floor = stamp.min(*floor);
                self.ledger.overlay.put(journal_row(self.chat, stamp), &at);
            }
        }
    }

    fn keep_key(&mut self, at: MessageRef, sent: &Sent, change: i64) -> Result<(), Damage> {
        let Some(key) = sent.key.as_ref().filter(|_| change != 0) else { return Ok(()) };
        let key = key_row(self.chat, &sent.sender, key);
        let mut rows: Vec<MessageRef> = self.ledger.tables().load_or_default(&key)?;
        rows.retain(|row| *row != at);
        rows.extend((change > 0).then_some(at));
        rows.sort_by_key(|row| row.stamp);
        self.ledger.overlay.set(key, Some(&rows).filter(|rows| !rows.is_empty()));
        Ok(())
    }

    fn keep_conflict(&mut self, at: MessageRef, old: Option<&Message>, new: Option<&Message>) {
        let conflict = |row: Option<&Message>| {
            let row = row.filter(|row| !row.is_unsent())?;
            let retired = row.retired().filter(|retired| retired.conflict)?;
            let message = MessageView::of(self.chat, (at, row.clone()))?;
            Some((0, ConflictKind::MessageId { message, kept: retired.into.id }))
        };
        let (old, new) = (conflict(old), conflict(new));
        if old != new {
            let id = Uid::derive(self.chat.slot(), &[&Message::key(self.chat, at)]);
            self.ledger.set_conflict(id, new);
        }
    }

    fn keep_gaps(
        &mut self,
        at: MessageRef,
        old: Option<&Message>,
        new: &Message,
    ) -> Result<(), Damage> {
        let was_live = old.map(|old| old.live().is_some());
        let gaps = match new.live().is_some() {
            true if self.head.gapped && was_live != Some(true) => {
                let mut gaps = self.history()?.gaps;
                gaps.split(at).then_some(gaps)
            }
            false if self.head.dead >= SHORTEST_GAP && was_live != Some(false) => {
                self.history()?.gaps_widened_at(at)?
            }
            _ => None,
        };
        gaps.inspect(|gaps| self.save_gaps(gaps));
        Ok(())
    }

    fn save_gaps(&mut self, gaps: &Gaps) {
        self.head.gapped = !gaps.is_empty();
        self.ledger.overlay.set(Gaps::key(self.chat), self.head.gapped.then_some(gaps));
    }

    fn find_last(&mut self) -> Result<(), Damage> {
        if self.head.last.is_none() && self.head.live > 0 {
            let all = ids(MessageId::NONE, MessageId::MAX);
            let last = self.history()?.live(all, Order::Descending).next().transpose()?;
            self.head.last = last.and_then(|(at, message)| Some((at, message.sent?.sent_at)));
        }
        Ok(())
    }

    fn clear(&mut self, stamp: Stamp, mark: &Mark) -> Result<(), Damage> {
        self.head.cleared_at = self.head.cleared_at.join(Position::of(stamp));
        for origin in Origin::BOTH {
            let reach = mark[origin];
            if !self.head.clear(origin, reach) {
                continue;
            }
            // An export has no other trace of the ids that were cleared.
            self.hear_of(origin, reach)?;
            let rows = self.history()?.covered(origin, reach)?;
            for (at, message) in rows {
                self.replace(at, Some(&message), None)?;
            }
            self.raise_floor(origin)?;
        }
        Ok(())
    }

    fn raise_floor(&mut self, origin: Origin) -> Result<(), Damage> {
        let history = self.history()?;
        let first = history.rows(origin, history.extent(origin), Order::Ascending).next();
        let id = first.transpose()?.map_or(MessageId::MAX, |(at, _)| at.id);
        let first = history.journal(origin, Stamp::ZERO).next();
        let stamp = first.transpose()?.map_or(Stamp::MAX, |(stamp, _)| stamp);
        let mut gaps = history.gaps;
        (self.head.floor[origin].up_to, self.head.floor[origin].seen) = (id, stamp);
        if self.head.gapped {
            gaps.trim(origin, id);
            self.save_gaps(&gaps);
        }
        Ok(())
    }
}
