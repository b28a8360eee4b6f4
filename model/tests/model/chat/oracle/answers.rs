//! Each query's answer, by filtering and sorting every message.

use kidoku_model::chat::{
    Audience, Bounds, ChatView, MemberView, MessageId, MessageView, Page, PageQuery,
};
use kidoku_model::{Timestamp, User};

use super::{Chat, Member, reach};

impl Chat {
    fn is_unread(&self, user: &User, member: &Member, number: usize) -> bool {
        self.is_uncovered(user, member, number) && !member.hides(number, &self.messages[&number])
    }

    pub(super) fn is_uncovered(&self, user: &User, member: &Member, number: usize) -> bool {
        let view = &self.messages[&number].view;
        view.sender != *user && !view.silent && !view.unsent && !self.covers(&member.reads, number)
    }

    fn last_message(&self) -> Option<MessageView> {
        let views = self.held().map(|(_, message)| &message.view);
        views.filter(|view| !view.unsent).max_by_key(|view| view.id).cloned()
    }

    pub fn view(&self) -> ChatView {
        let joined = self.members.values().filter(|member| member.joined.is_some());
        ChatView {
            chat: self.name.clone(),
            member_count: (joined.count() + self.name.direct_members().count()) as u64,
            message_count: self.held_where(|message| !message.view.unsent).len() as u64,
            last_message: self.last_message(),
            meta: None,
            retention_seconds: self.retention,
            default_role: Default::default(),
        }
    }

    pub fn member_view(&self, user: &User) -> Option<MemberView> {
        let member = self.member(user)?;
        let unread: Vec<_> = self.held().filter(|it| self.is_unread(user, &member, it.0)).collect();
        Some(MemberView {
            chat: self.name.clone(),
            user: user.clone(),
            unread: unread.len() as u64,
            mentions: unread.iter().filter(|it| it.1.view.mentions.contains(user)).count() as u64,
            read_up_to: reach(&member.reads),
            receipt_up_to: reach(&member.receipts),
            visible_after: Some(member.visible_after).filter(|id| *id != MessageId::NONE),
            muted: member.muted,
            hidden: member.hidden.is_some_and(|then| then.is_superset(&self.ever())),
            marked_unread: member.marked_unread,
            root: None,
            role: Default::default(),
            pinned: false,
            meta: None,
        })
    }

    /// `None` unless the id names a message that is not unsent.
    pub fn readers(&self, id: MessageId) -> Option<Vec<User>> {
        let (number, _) = self.held().find(|(_, it)| it.view.id == id && !it.view.unsent)?;
        Some(self.readers_of(number))
    }

    fn readers_of(&self, number: usize) -> Vec<User> {
        let readers = self.members.iter().filter(|(user, member)| {
            **user != self.messages[&number].view.sender
                && self.covers(&member.receipts, number)
                && !member.blind.contains(&number)
                && number >= member.visible_from.max(member.erased)
        });
        readers.map(|(user, _)| user.clone()).collect()
    }

    /// Where the chat sorts in the user's inbox, and the message shown there.
    pub fn listing(&self, user: &User) -> Option<((Timestamp, MessageId), Option<MessageView>)> {
        let member = self.member(user)?;
        let shown =
            self.held().filter(|(number, it)| !it.view.unsent && !member.hides(*number, it));
        match shown.map(|(_, it)| &it.view).max_by_key(|view| view.id).cloned() {
            Some(last) => Some(((last.sent_at, last.id), Some(last))),
            None => Some(((member.joined?, MessageId::NONE), None)),
        }
    }

    /// `None` if it is asked for someone who is not a member.
    pub fn page(&self, query: &PageQuery) -> Option<Page> {
        let member = match &query.audience {
            Audience::Anyone => Member::default(),
            Audience::Member(user) | Audience::UnreadOf(user) => self.member(user)?,
        };
        let matching = self.held().filter(|(number, message)| match &query.audience {
            Audience::UnreadOf(user) => self.is_unread(user, &member, *number),
            _ => !member.hides(*number, message) && (query.with_unsent || !message.view.unsent),
        });
        let mut all: Vec<_> = matching.collect();
        all.sort_by_key(|(_, message)| message.view.id);
        let below = |id| all.partition_point(|(_, message)| message.view.id < id);
        let limit = usize::from(query.limit);
        let (start, end) = match query.bounds {
            Bounds::Around(id) => {
                let end = (below(id).saturating_sub(limit / 2) + limit).min(all.len());
                (end.saturating_sub(limit), end)
            }
            Bounds::Between { after, before } => {
                let start = after.map_or(0, |id| below(MessageId(id.0 + 1)));
                let end = before.map_or(all.len(), below);
                if after.is_some() || matches!(query.audience, Audience::UnreadOf(_)) {
                    (start, end.min(start + limit))
                } else {
                    (end.saturating_sub(limit), end)
                }
            }
        };
        let messages = all.iter().take(end).skip(start).map(|(number, message)| MessageView {
            read_by: query.with_read_by.then(|| self.readers_of(*number).len() as u64),
            ..message.view.clone()
        });
        Some(Page {
            messages: messages.collect(),
            has_older: start > 0,
            has_newer: end < all.len(),
        })
    }
}
