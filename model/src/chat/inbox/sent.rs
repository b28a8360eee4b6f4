//! All that a user has sent and that still stands, by chat and then by id.
//!
//! No index lists a user's messages, since every send would pay for it. A page walks their chats
//! instead, and stops after a bounded number of rows even if it has found none.

use crate::chat::history::{History, chats_of};
use crate::chat::message::MessageView;
use crate::chat::rows::{ChatName, Head, Member, MessageId, MessageRef};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::ShardState;
use crate::tables::{Order, Tables};
use crate::value::{Bounded, PAGE_BYTES, Position, Stamp, User, Weight};

/// What one page may walk in each shard: some milliseconds' worth.
const MOST_ROWS: usize = 20_000;
/// Opening a chat costs about as much as walking this many rows.
const ROWS_PER_CHAT: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct SentQuery {
    pub user: User,
    pub after: Option<SentPlace>,
    pub limit: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode)]
pub struct SentPlace {
    chat: ChatName,
    at: MessageRef,
}

impl Bounded for SentPlace {
    fn is_in_bounds(&self) -> bool {
        self.chat.is_in_bounds() && self.at.is_in_bounds()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct SentMessages {
    pub rows: Vec<(SentPlace, MessageView)>,
    /// How far the walk came, unless to its end.
    pub next: Option<SentPlace>,
}

impl SentMessages {
    /// Two shards' pages as one. Nothing past where either stopped can be vouched for.
    pub fn merge(mut self, other: Self, limit: u16) -> Self {
        self.next = self.next.into_iter().chain(other.next).min();
        self.rows.extend(other.rows);
        self.rows.retain(|(place, _)| self.next.as_ref().is_none_or(|next| place <= next));
        self.rows.sort_by(|a, b| a.0.cmp(&b.0));
        let mut bytes = 0;
        let light = self.rows.iter().take(limit.into()).take_while(|(_, message)| {
            let before = bytes;
            bytes += message.weight();
            before < PAGE_BYTES
        });
        let kept = light.count();
        if kept < self.rows.len() {
            self.rows.truncate(kept);
            self.next = self.rows.last().map(|(place, _)| place.clone());
        }
        self
    }
}

impl SentQuery {
    /// With the position that it draws on.
    pub(crate) fn answer(
        &self,
        tables: &dyn Tables,
        state: &ShardState,
    ) -> Result<(SentMessages, Position), Damage> {
        let mut shown = Position::default();
        let (mut page, mut walked, mut bytes) = (SentMessages::default(), 0, 0);
        let resumed = self.after.iter().map(|after| Ok((after.chat.clone(), after.at.successor())));
        let later = chats_of(tables, &self.user, self.after.as_ref().map(|after| &after.chat));
        for chat in
            resumed.chain(later.map(|chat| Ok((chat?, MessageRef::before(MessageId::NONE)))))
        {
            let (chat, from) = chat?;
            let head = Head::load(tables, &chat)?;
            shown = shown.join(head.shown(state));
            let mut authored = Member::load(tables, &chat, &head, &self.user)?.authored;
            let history = History::open(tables, &chat, &head)?;
            let mut rows =
                history.live(from..MessageRef::before(MessageId::MAX.next()), Order::Ascending);
            while authored > 0
                && !head.is_closed
                && let Some((at, message)) = rows.next().transpose()?
            {
                let place = || SentPlace { chat: chat.clone(), at };
                if message.sent.as_ref().is_some_and(|sent| sent.sender == self.user) {
                    (authored, bytes) = (authored - 1, bytes + message.weight());
                    page.rows
                        .extend(MessageView::of(&chat, (at, message)).map(|view| (place(), view)));
                }
                walked += 1;
                if page.rows.len() == usize::from(self.limit)
                    || bytes >= PAGE_BYTES
                    || walked >= MOST_ROWS
                {
                    return Ok((SentMessages { next: Some(place()), ..page }, shown));
                }
            }
            walked += ROWS_PER_CHAT;
            if walked >= MOST_ROWS {
                let at = MessageRef { id: MessageId::MAX, stamp: Stamp::MAX };
                return Ok((
                    SentMessages { next: Some(SentPlace { chat: chat.clone(), at }), ..page },
                    shown,
                ));
            }
        }
        Ok((page, shown))
    }
}
