//! Each query's answer, by filtering and sorting every message.

use std::rc::Rc;

use kidoku_model::chat::{
    Audience, BanView, Bounds, ChatView, Include, MemberView, MessageId, MessageView, Page,
    PageQuery, ReactionView, ThreadView,
};
use kidoku_model::{Code, Json, Timestamp, User};

use super::{Chat, Member, Message, reach};
use crate::chat::action::REACTIONS;

/// How messages are to be shown.
#[derive(Clone, Copy)]
pub struct Showing<'a> {
    pub viewer: Option<&'a User>,
    pub include: Include,
    /// All that the site holds, among which are the threads.
    pub chats: &'a [Rc<Chat>],
}

impl Message {
    fn mentions(&self, user: &User) -> bool {
        self.view.mentions.contains(user)
            || self.view.extras.as_ref().is_some_and(|it| it.mention_all)
    }

    fn reactors(&self, reaction: &str) -> Vec<User> {
        self.reactions.iter().filter(|it| it.0 == reaction).map(|it| it.1.clone()).collect()
    }

    fn shown(&self, Showing { viewer, include, chats }: Showing<'_>) -> MessageView {
        let mut view = self.view.clone();
        if include.reactions {
            let reactions = REACTIONS.into_iter().map(|reaction| {
                let users = self.reactors(reaction);
                let (count, mine) = (users.len() as u64, viewer.map(|user| users.contains(user)));
                ReactionView { reaction: reaction.parse().unwrap(), count, mine }
            });
            let reactions = reactions.filter(|it| it.count > 0).collect();
            view.extras.get_or_insert_default().reactions = Some(reactions);
        }
        let thread = chats.iter().find(|chat| Some(&chat.name) == self.thread.as_ref());
        if let Some(thread) = thread.filter(|it| include.thread && it.held().next().is_some()) {
            view.extras.get_or_insert_default().thread = Some(ThreadView {
                count: thread.view().message_count,
                last_id: thread.last_message().map(|last| last.id),
                unread: viewer.and_then(|user| thread.member_view(user)).map(|it| it.unread),
            });
        }
        view
    }
}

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
            meta: self.meta.clone(),
            retention_seconds: self.retention,
            default_role: self.default_role,
        }
    }

    pub fn member_view(&self, user: &User) -> Option<MemberView> {
        let member = self.member(user)?;
        let unread: Vec<_> = self.held().filter(|it| self.is_unread(user, &member, it.0)).collect();
        Some(MemberView {
            chat: self.name.clone(),
            user: user.clone(),
            unread: unread.len() as u64,
            mentions: unread.iter().filter(|it| it.1.mentions(user)).count() as u64,
            read_up_to: reach(&member.reads),
            receipt_up_to: reach(&member.receipts),
            visible_after: Some(member.visible_after).filter(|id| *id != MessageId::NONE),
            muted: member.muted,
            hidden: member.hidden.is_some_and(|then| then.is_superset(&self.ever())),
            marked_unread: member.marked_unread,
            root: self.name.root_id(),
            role: self.role(user).unwrap(),
            pinned: member.pinned,
            meta: member.meta,
        })
    }

    pub fn inbox_meta(&self) -> Option<Json> {
        self.ruling().meta.clone()
    }

    pub fn message(&self, id: MessageId, showing: Showing<'_>) -> Result<MessageView, Code> {
        Ok(self.live(id, &self.viewer(showing.viewer)?)?.1.shown(showing))
    }

    pub fn pins(&self, showing: Showing<'_>) -> Result<Vec<MessageView>, Code> {
        let viewer = self.viewer(showing.viewer)?;
        let pinned = self.held().filter(|(number, it)| it.is_pinned && !viewer.hides(*number, it));
        let mut pins: Vec<_> = pinned.map(|(_, message)| message.shown(showing)).collect();
        pins.sort_by_key(|message| message.id);
        Ok(pins)
    }

    pub fn bans(&self, now: Timestamp) -> Vec<BanView> {
        let bans = self.members.keys().filter(|_| self.above.is_none()).filter_map(|user| {
            let until = Some(self.banned_until(user, now)?).filter(|it| *it != Timestamp::NEVER);
            Some(BanView { user: user.clone(), until })
        });
        bans.collect()
    }

    pub fn reactors(&self, id: MessageId, reaction: &str) -> Result<Vec<User>, Code> {
        Ok(self.live(id, &Member::default())?.1.reactors(reaction))
    }

    /// Those among `users`.
    pub fn recipients(&self, id: MessageId, users: &[User]) -> Result<Vec<User>, Code> {
        let (number, message) = self.live(id, &Member::default())?;
        let is_told = |user: &&User| {
            self.member(user).is_some_and(|member| {
                !member.hides(number, message) && (!member.muted || message.mentions(user))
            })
        };
        let others =
            users.iter().filter(|user| !message.view.silent && **user != message.view.sender);
        Ok(others.filter(is_told).cloned().collect())
    }

    pub fn sent_by(&self, user: &User) -> impl Iterator<Item = MessageView> {
        let views = self.held().map(|(_, message)| &message.view);
        views.filter(move |view| view.sender == *user && !view.unsent).cloned()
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

    pub fn page(&self, query: &PageQuery, chats: &[Rc<Chat>]) -> Result<Page, Code> {
        let (viewer, member) = match &query.audience {
            Audience::Anyone => (None, Member::default()),
            Audience::Member(user) => (Some(user), self.viewer(Some(user))?),
            Audience::UnreadOf(user) => (Some(user), self.member(user).ok_or(Code::NotAMember)?),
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
            ..message.shown(Showing { viewer, include: query.include, chats })
        });
        Ok(Page { messages: messages.collect(), has_older: start > 0, has_newer: end < all.len() })
    }
}
