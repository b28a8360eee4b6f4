//! Reads and receipts, and the private settings that count as reads.

use crate::chat::command::ChatCommand;
use crate::chat::event::EventKind;
use crate::chat::history::{History, interleave};
use crate::chat::rows::{ChatName, Head, Mark, Member, MessageId, Standing};
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Command, Decider, Step};
use crate::error::{Damage, Error};
use crate::tables::Order;
use crate::value::{Latest, Origin, User};

/// What a member changes about their own view of a chat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Preferences {
    pub muted: Option<bool>,
    pub hidden: Option<bool>,
    pub marked_unread: Option<bool>,
    pub visible_after: Option<MessageId>,
}

impl History<'_> {
    /// The mark that leaves the member nothing unread up to `id`. One below their last read also
    /// covers the late messages in between, as any read does, so it is made only if need be.
    fn covering(&self, user: &User, member: &Member, id: MessageId) -> Result<Mark, Damage> {
        let old = &member.standing.read;
        let mut needed = id > old.up_to();
        for origin in Origin::BOTH {
            let mut rows = self.uncovered(origin, old, (MessageId::NONE, id), Order::Ascending)?;
            while !needed && let Some(row) = rows.next() {
                needed = row?.1.counts_for(user);
            }
        }
        Ok(if needed { self.head.newest.clipped(id.max(old.up_to())) } else { Mark::default() })
    }
}

impl Decider<'_> {
    pub(crate) fn read(
        &mut self,
        chat: &ChatName,
        head: &Head,
        command: &ChatCommand,
        user: &User,
        up_to: Option<MessageId>,
        receipt: bool,
    ) -> Result<Step, Error> {
        let member = Member::find(self.tables(), chat, head, user)?;
        self.expect_message(chat, head, up_to)?;
        let (old, wanted) = (&member.standing, up_to.unwrap_or(MessageId::MAX));
        let advanced = |mark: &Mark| head.newest.clipped(wanted.max(mark.up_to()));
        let read = advanced(&old.read);
        if self.approach(chat, head, user, &member, &read)? {
            return Ok(Step::Then(Command::Chat(chat.clone(), command.clone())));
        }
        let piece = Standing {
            read,
            receipt: if receipt { advanced(&old.receipt) } else { Mark::default() },
            marked_unread: Latest::new(self.stamp(), false),
            ..Standing::default()
        };
        let is_news = old.marked_unread.value
            || !old.read.covers_all_of(&piece.read)
            || !old.receipt.covers_all_of(&piece.receipt);
        if is_news {
            self.change_member(chat, user, piece, Some(EventKind::Read))?;
        }
        Ok(Step::Done(self.member_reply(chat, user)?))
    }

    pub(crate) fn prefer(
        &mut self,
        chat: &ChatName,
        head: &Head,
        command: &ChatCommand,
        user: &User,
        wishes: &Preferences,
    ) -> Result<Step, Error> {
        let member = Member::find(self.tables(), chat, head, user)?;
        self.expect_message(chat, head, wishes.visible_after)?;
        let visible_after = wishes.visible_after.map(|id| id.min(head.newest.up_to()));
        let read = match (wishes.hidden, visible_after) {
            (Some(true), _) => head.newest,
            (_, Some(id)) => {
                History::open(self.tables(), chat, head)?.covering(user, &member, id)?
            }
            _ => Mark::default(),
        };
        if self.approach(chat, head, user, &member, &read)? {
            return Ok(Step::Then(Command::Chat(chat.clone(), command.clone())));
        }
        let stamp = self.stamp();
        let hidden = wishes.hidden.map(|hidden| hidden.then(|| head.newest.seen()));
        let piece = Standing {
            read,
            visible_after: Latest::maybe(stamp, visible_after),
            muted: Latest::maybe(stamp, wishes.muted),
            marked_unread: Latest::maybe(stamp, wishes.marked_unread),
            hidden: Latest::maybe(stamp, hidden),
            ..Standing::default()
        };
        if *wishes != Preferences::default() {
            self.change_member(chat, user, piece, None)?;
        }
        Ok(Step::Done(self.member_reply(chat, user)?))
    }

    /// A caller who names a message that is missing here may have seen it in the other datacenter.
    fn expect_message(
        &self,
        chat: &ChatName,
        head: &Head,
        id: Option<MessageId>,
    ) -> Result<(), Error> {
        match id.filter(|_| !self.caught_up) {
            Some(id) if History::open(self.tables(), chat, head)?.with_id(id)?.is_empty() => {
                self.catch_up_first()
            }
            _ => Ok(()),
        }
    }

    /// A member with much unread may be a million unsends behind. A change that changes nothing
    /// has `apply` take in some of them, in both datacenters. Returns whether one was needed.
    pub(crate) fn catch_up_on_corrections(
        &mut self,
        chat: &ChatName,
        head: &Head,
        user: &User,
        member: &Member,
    ) -> Result<bool, Damage> {
        let history = History::open(self.tables(), chat, head)?;
        let is_behind = history.needs_correcting(user, member, self.policy.step)?;
        if is_behind {
            self.change_member(chat, user, Standing::default(), None)?;
        }
        Ok(is_behind)
    }

    /// A read into the middle of a long unread stretch has much to count on either side. This
    /// moves the mark one bounded step towards `read` instead, and returns whether it had to.
    fn approach(
        &mut self,
        chat: &ChatName,
        head: &Head,
        user: &User,
        member: &Member,
        read: &Mark,
    ) -> Result<bool, Damage> {
        let (old, rows) = (&member.standing.read, self.policy.step);
        if old.merged(read).covers_all_of(&head.newest) {
            return Ok(false);
        }
        if self.catch_up_on_corrections(chat, head, user, member)? {
            return Ok(true);
        }
        let history = History::open(self.tables(), chat, head)?;
        if history.unread_after(user, member, &old.merged(read), rows)?.is_some() {
            return Ok(false);
        }
        let ids = (old.up_to().next(), read.up_to().previous());
        let [first, second] =
            Origin::BOTH.map(|origin| history.uncovered(origin, old, ids, Order::Ascending));
        let stop = interleave([first?, second?], Order::Ascending).nth(rows - 1).transpose()?;
        let Some((at, _)) = stop else { return Ok(false) };
        let piece = Standing { read: read.clipped(at.id), ..Standing::default() };
        self.change_member(chat, user, piece, None)?;
        Ok(true)
    }
}
