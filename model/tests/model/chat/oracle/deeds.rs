//! What each command should do, and whether it should be refused.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kidoku_model::chat::{
    ChatCommand, ChatName, ChatQuery, Draft, Extras, MemberRole, MessageId, MessageView,
    Preferences, PutChat, Revision,
};
use kidoku_model::{Code, Command, Origin, Reply, Span, Stamp, Timestamp, User};

use super::rights::makes_sense;
use super::{Chat, Member, Message, Read, Set, apply_patch, reach};
use crate::chat::action::REACTIONS;
use crate::chat::world::Played;
use crate::site::Site;

type Deed = Box<dyn Fn(&mut Chat)>;

pub struct Oracle {
    /// In the order of time, each with its site's position once it was done.
    deeds: BTreeMap<ChatName, Vec<(Origin, Stamp, Deed)>>,
    /// Of the deeds in all chats.
    count: usize,
    paired: bool,
}

impl Oracle {
    pub fn new(paired: bool) -> Self {
        Self { deeds: BTreeMap::new(), count: 0, paired }
    }

    fn replay(&self, site: &Site, name: &ChatName, above: Option<(Rc<Chat>, usize)>) -> Chat {
        let (messages, cleared, members, retention, disbanded, meta, default_role) =
            Default::default();
        let (name, paired) = (name.clone(), self.paired);
        let mut chat = Chat {
            name,
            above,
            meta,
            default_role,
            messages,
            cleared,
            members,
            retention,
            disbanded,
            paired,
        };
        let position = site.state().position();
        for (origin, stamp, deed) in self.deeds.get(&chat.name).into_iter().flatten() {
            if *stamp <= position[*origin] {
                deed(&mut chat);
            }
        }
        chat
    }

    /// The chat or thread that a caller names.
    pub fn chat(&self, site: &Site, name: &ChatName) -> Result<Chat, Code> {
        let parent = self.replay(site, &name.parent(), None);
        let Some(id) = name.root_id() else { return Ok(parent) };
        let (root, message) = parent.named(id)?;
        let thread = message.thread.clone().unwrap();
        Ok(self.replay(site, &thread, Some((Rc::new(parent), root))))
    }

    /// Every chat in which anything was done, and every such thread whose root is held.
    pub fn chats(&self, site: &Site) -> Vec<Rc<Chat>> {
        let mut chats = Vec::new();
        for name in self.deeds.keys().filter(|name| !name.is_thread()) {
            let parent = Rc::new(self.replay(site, name, None));
            for (root, message) in parent.held() {
                if let Some(thread) =
                    message.thread.as_ref().filter(|it| self.deeds.contains_key(it))
                {
                    chats.push(Rc::new(self.replay(site, thread, Some((parent.clone(), root)))));
                }
            }
            chats.push(parent);
        }
        chats
    }

    pub fn watch(&mut self, site: &Site, played: Played<'_>) {
        let (name, command, by, reply) = match played {
            Played::Command(Command::Chat(name, command), reply) => (name, command, None, reply),
            Played::Command(Command::ChatBy(name, command, by), reply) => {
                (name, command, Some(by), reply)
            }
            Played::Command(Command::Erase(user), _) => {
                return self.chats(site).iter().for_each(|chat| self.erase(site, chat, user));
            }
            Played::Command(command, _) => panic!("{command:?} is not about chats"),
            Played::Chores | Played::Tick => {
                for chat in self.chats(site) {
                    self.end_following(site, &chat);
                    if matches!(played, Played::Tick) {
                        self.expire(site, &chat);
                    }
                }
                return;
            }
        };
        let expected = self.decide(site, name, command, by, reply.as_ref().ok());
        let outcome = reply.as_ref().map(drop).map_err(|refusal| refusal.code);
        assert_eq!(outcome, expected, "{command:?} in {name:?} by {by:?}");
    }

    fn end_following(&mut self, site: &Site, chat: &Chat) {
        for (user, member) in &chat.members {
            if member.joined.is_some() && chat.role(user).is_none() {
                self.leave(site, chat, user, member.joined_after);
            }
        }
    }

    fn expire(&mut self, site: &Site, chat: &Chat) {
        let is_due = |it: &Message| {
            let due = it.view.extras.as_ref().and_then(|extras| extras.expires_at);
            due.is_some_and(|due| due <= site.now)
        };
        self.unsend(site, chat, chat.held_where(is_due));
        let is_old =
            |it: &Message| chat.retention != Span::ZERO && it.taken + chat.retention <= site.now;
        self.clear(site, chat, chat.held_where(is_old));
    }

    fn record(&mut self, site: &Site, chat: &Chat, deed: impl Fn(&mut Chat) + 'static) {
        let origin = site.policy.origin;
        let stamp = site.state().position()[origin];
        self.deeds.entry(chat.name.clone()).or_default().push((origin, stamp, Box::new(deed)));
        self.count += 1;
    }

    /// An unsend beats it, whichever came first.
    fn amend(
        &mut self,
        site: &Site,
        chat: &Chat,
        number: usize,
        deed: impl Fn(&mut Message) + 'static,
    ) {
        self.record(site, chat, move |chat| {
            let message = chat.messages.get_mut(&number).unwrap();
            if !message.view.unsent {
                deed(message);
            }
        });
    }

    fn decide(
        &mut self,
        site: &Site,
        name: &ChatName,
        command: &ChatCommand,
        by: Option<&User>,
        reply: Option<&Reply>,
    ) -> Result<(), Code> {
        use ChatCommand::*;
        if !makes_sense(name, command) {
            return Err(Code::InvalidRequest);
        }
        let (chat, now) = (&self.chat(site, name)?, site.now);
        by.map_or(Ok(()), |by| chat.may_run(by, command, now))?;
        match command.clone() {
            Put(PutChat { members, meta, retention, default_role }) => {
                for user in members.iter().filter(|_| !name.is_direct()) {
                    if chat.may_join(user, now).is_ok() {
                        self.join(site, chat, user, true);
                    }
                }
                self.record(site, chat, move |chat| {
                    chat.retention = retention.unwrap_or(chat.retention);
                    chat.default_role = default_role.unwrap_or(chat.default_role);
                    chat.meta = meta.clone().or(chat.meta.take());
                });
            }
            Patch(patch) => {
                self.record(site, chat, move |it| apply_patch(&mut it.meta, patch.as_ref()))
            }
            Send(draft) => self.send(site, chat, draft, reply)?,
            Edit(id, revision) => self.edit(site, chat, id, revision)?,
            Unsend(id) => self.unsend(site, chat, [chat.named(id)?.0].into()),
            React { id, user, reaction, is_on } => {
                chat.may_react(&user, now)?;
                let (number, _) = chat.live(id, &chat.viewer(Some(&user))?)?;
                let name = REACTIONS.into_iter().find(|it| it.parse().as_ref() == Ok(&reaction));
                let reaction = (name.unwrap(), user);
                self.amend(site, chat, number, move |message| {
                    message.reactions.remove(&reaction);
                    message.reactions.extend(is_on.then(|| reaction.clone()));
                });
            }
            Pin(id, is_pinned) => {
                let found =
                    if is_pinned { chat.live(id, &Member::default()) } else { chat.named(id) };
                self.amend(site, chat, found?.0, move |message| message.is_pinned = is_pinned);
            }
            Clear { up_to } => self.clear(site, chat, chat.held_where(|it| it.view.id <= up_to)),
            Disband => {
                let number = self.count;
                self.record(site, chat, move |chat| chat.disbanded = number);
                for (user, member) in chat.members.iter().filter(|it| it.1.joined.is_some()) {
                    self.leave(site, chat, user, member.joined_after);
                }
                self.clear(site, chat, chat.ever());
            }
            Join { user, history } => {
                chat.may_join(&user, now)?;
                if name.is_thread() {
                    chat.viewer(Some(&user))?;
                }
                self.join(site, chat, &user, history);
            }
            Leave(user) => self.leave(site, chat, &user, chat.row(&user).joined_after),
            Ban(user, lasts) => {
                let number = self.count;
                if !name.is_direct() {
                    self.leave(site, chat, &user, number);
                }
                let ban = Some((number, lasts.map_or(Timestamp::NEVER, |lasts| now + lasts)));
                self.record(site, chat, move |it| {
                    it.members.entry(user.clone()).or_default().ban = ban
                });
            }
            Unban(user) => {
                self.record(site, chat, move |it| {
                    it.members.entry(user.clone()).or_default().ban = None
                });
            }
            Read { user, up_to, receipt } => {
                let member = chat.member(&user).ok_or(Code::NotAMember)?;
                let read = chat.read(&member.reads, up_to);
                let receipt = receipt.then(|| chat.read(&member.receipts, up_to));
                // A read that changes nothing is not logged, so it beats no flag set elsewhere.
                let logged = site.state().position()[site.policy.origin].time() == site.now;
                let clears_flag = logged || member.marked_unread;
                self.record(site, chat, move |chat| {
                    let Some(member) = chat.member_in(&user, member.generation) else { return };
                    member.reads.push(read.clone());
                    member.receipts.extend(receipt.clone());
                    member.marked_unread &= !clears_flag;
                });
            }
            Prefer(user, wishes) => self.prefer(site, chat, user, wishes)?,
        }
        Ok(())
    }

    fn edit(
        &mut self,
        site: &Site,
        chat: &Chat,
        id: MessageId,
        revision: Revision,
    ) -> Result<(), Code> {
        let (number, Message { view, .. }) = chat.live(id, &Member::default())?;
        let (body, now) = (revision.body.or(view.body.clone()), site.now);
        let mentions = revision.mentions.map_or(view.mentions.clone(), distinct);
        self.follow(site, chat, mentions.iter().filter(|user| !view.mentions.contains(user)));
        if (&body, &mentions) != (&view.body, &view.mentions) {
            self.amend(site, chat, number, move |Message { view, .. }| {
                (view.body, view.mentions, view.edited_at) =
                    (body.clone(), mentions.clone(), Some(now));
            });
        }
        Ok(())
    }

    /// Does nothing outside a thread.
    fn follow<'a>(&mut self, site: &Site, chat: &Chat, users: impl Iterator<Item = &'a User>) {
        for user in users.filter(|user| chat.member(user).is_none() && chat.shows_root_to(user)) {
            self.join(site, chat, user, true);
        }
    }

    fn send(
        &mut self,
        site: &Site,
        chat: &Chat,
        draft: Draft,
        reply: Option<&Reply>,
    ) -> Result<(), Code> {
        let held = || chat.held().map(|(_, message)| message);
        let same = |it: &Message| it.view.sender == draft.sender && it.original.body == draft.body;
        let by_id = held().find(|it| Some(it.view.id) == draft.id);
        let keyed = |it: &&Message| it.view.sender == draft.sender && it.view.key == draft.key;
        let by_key = held().find(keyed).filter(|_| draft.key.is_some());
        match (by_id, by_key) {
            (Some(earlier), _) if !same(earlier) => return Err(Code::IdTaken),
            (None, Some(earlier)) if !same(earlier) || draft.id.is_some() => {
                return Err(Code::IdempotencyKeyReused);
            }
            (Some(earlier), _) | (None, Some(earlier)) => {
                assert_eq!(reply, Some(&Reply::Message(earlier.view.clone())));
                return Ok(());
            }
            (None, None) => {}
        }
        let cleared = || {
            chat.cleared
                .iter()
                .rev()
                .map(|number| (*number, &chat.messages[number]))
                .filter(|it| !it.1.imported)
        };
        let by_key =
            cleared().find(|it| keyed(&it.1) && draft.key.is_some()).filter(|it| same(it.1));
        let by_id = cleared().find(|it| Some(it.1.view.id) == draft.id && it.1.is_id_chosen);
        let by_id = by_id.filter(|it| same(it.1) && it.0 > chat.disbanded);
        if let Some((_, earlier)) = by_key.or(by_id).filter(|_| !draft.imported) {
            if draft.id.is_some_and(|id| id != earlier.view.id) {
                return Err(Code::IdempotencyKeyReused);
            }
            let view = MessageView { body: None, unsent: true, ..earlier.original.clone() };
            assert_eq!(reply, Some(&Reply::Message(view)));
            return Ok(());
        }
        if !draft.imported {
            if chat.may_react(&draft.sender, site.now)? == MemberRole::Reader {
                return Err(Code::Forbidden);
            }
            chat.viewer(Some(&draft.sender))?;
        }
        if let Some((parent, root)) = &chat.above {
            let root = &parent.messages[root].view;
            if root.unsent && chat.held().next().is_none() {
                return Err(Code::MessageUnsent);
            }
            let author = Some(&root.sender).filter(|author| !chat.row(author).has_chosen);
            self.follow(
                site,
                chat,
                author.into_iter().chain([&draft.sender]).chain(&draft.mentions),
            );
        }
        let extras = Extras {
            root: chat.name.root_id(),
            mention_all: draft.mention_all,
            expires_at: draft.expires_in.map(|span| site.now + span),
            ..Extras::default()
        };
        let Some(Reply::Sent(sent)) = reply else { panic!("{draft:?} got {reply:?}") };
        assert!(draft.id.is_some() || sent.id > chat.newest_id());
        let view = MessageView {
            chat: chat.name.clone(),
            id: draft.id.unwrap_or(sent.id),
            sender: draft.sender,
            body: draft.body,
            sent_at: draft.sent_at.unwrap_or(site.now),
            key: draft.key,
            mentions: distinct(draft.mentions),
            silent: draft.silent,
            edited_at: None,
            read_by: None,
            unsent: false,
            extras: (extras != Extras::default()).then(|| extras.into()),
        };
        assert_eq!(*sent, view);
        let (number, origin, taken) = (self.count, site.policy.origin, site.now);
        let thread = chat.above.is_none().then(|| {
            let thread = site.ask_in(&chat.name.thread_of(view.id), ChatQuery::Chat);
            let Ok(Reply::Chat(thread)) = thread else { panic!("{thread:?}") };
            thread.chat
        });
        let message = Message {
            thread,
            reactions: BTreeSet::new(),
            is_pinned: false,
            original: view.clone(),
            view,
            origin,
            taken,
            imported: draft.imported,
            is_id_chosen: draft.id.is_some(),
        };
        self.record(site, chat, move |chat| {
            chat.members.entry(message.view.sender.clone()).or_default();
            chat.messages.insert(number, message.clone());
        });
        Ok(())
    }

    fn unsend(&mut self, site: &Site, chat: &Chat, numbers: Set) {
        for number in numbers.into_iter().filter(|number| !chat.messages[number].view.unsent) {
            self.amend(site, chat, number, |message| {
                message.view = MessageView { unsent: true, body: None, ..message.original.clone() };
                (message.reactions, message.is_pinned) = Default::default();
            });
        }
    }

    fn clear(&mut self, site: &Site, chat: &Chat, numbers: Set) {
        if !numbers.is_empty() {
            self.record(site, chat, move |chat| chat.cleared.extend(&numbers));
        }
    }

    fn join(&mut self, site: &Site, chat: &Chat, user: &User, history: bool) {
        let since: Option<Timestamp> = chat.member(user).and_then(|member| member.joined);
        let generation = chat.members.get(user).map_or(0, |it| it.generation).max(chat.disbanded);
        let after = chat.row(user).joined_after;
        let (user, now, read, number) = (user.clone(), site.now, chat.read(&[], None), self.count);
        self.record(site, chat, move |chat| {
            chat.set_joined(&user, since.or(Some(now)), after);
            if since.is_none()
                && let Some(member) = chat.member_in(&user, generation)
            {
                member.reads.push(read.clone());
                member.hidden = None;
                if !history {
                    member.blind.extend(&read.held);
                    (member.visible_after, member.visible_from) = (read.up_to, number);
                }
            }
        });
    }

    fn erase(&mut self, site: &Site, chat: &Chat, user: &User) {
        self.unsend(site, chat, chat.held_where(|it| it.view.sender == *user));
        let has_part = chat.member(user).is_some() || chat.members.contains_key(user);
        let (user, read, number) = (user.clone(), chat.read(&[], None), self.count);
        let last_id = chat.last_id();
        self.record(site, chat, move |chat| {
            for message in chat.messages.values_mut() {
                message.reactions.retain(|(_, reactor)| *reactor != user);
            }
            if !has_part {
                return;
            }
            let member = chat.member_in(&user, number).unwrap();
            member.ban = None;
            (member.joined, member.erased, member.visible_after) = (None, number, last_id);
            member.reads.push(read.clone());
        });
    }

    /// In knowledge of the ban that is deed `after`.
    fn leave(&mut self, site: &Site, chat: &Chat, user: &User, after: usize) {
        let (Member { role, generation, .. }, user) = (chat.row(user), user.clone());
        let loses_role = matches!(role, Some(MemberRole::Admin | MemberRole::Member));
        self.record(site, chat, move |chat| {
            chat.set_joined(&user, None, after);
            if let Some(member) = chat.member_in(&user, generation).filter(|_| loses_role) {
                member.role = None;
            }
        });
    }

    fn prefer(
        &mut self,
        site: &Site,
        chat: &Chat,
        user: User,
        wishes: Preferences,
    ) -> Result<(), Code> {
        let member = chat.member(&user).ok_or(Code::NotAMember)?;
        let reads = &member.reads;
        let needs_read = |id: &MessageId| {
            let mut below = chat.held().filter(|(_, message)| message.view.id <= *id);
            Some(*id) > reach(reads) || below.any(|it| chat.is_uncovered(&user, &member, it.0))
        };
        let visible_after = wishes.visible_after.map(|id| id.min(chat.readable_id()));
        let read = match wishes.hidden {
            Some(true) => Some(chat.read(reads, None)),
            _ => visible_after.filter(needs_read).map(|id| chat.read(reads, Some(id))),
        };
        let hidden = wishes.hidden.map(|hidden| hidden.then(|| chat.ever()));
        let is_lowered = visible_after.is_some_and(|id| id < member.visible_after);
        self.record(site, chat, move |chat| {
            let Some(member) = chat.member_in(&user, member.generation) else { return };
            member.visible_from *= usize::from(!is_lowered);
            member.reads.extend(read.clone());
            member.visible_after = visible_after.unwrap_or(member.visible_after);
            member.muted = wishes.muted.unwrap_or(member.muted);
            member.pinned = wishes.pinned.unwrap_or(member.pinned);
            member.role = wishes.role.or(member.role);
            apply_patch(&mut member.meta, wishes.meta.as_ref());
            member.marked_unread = wishes.marked_unread.unwrap_or(member.marked_unread);
            member.hidden = hidden.clone().unwrap_or(member.hidden.take());
        });
        Ok(())
    }
}

fn distinct(users: Vec<User>) -> Vec<User> {
    BTreeSet::from_iter(users).into_iter().collect()
}

impl Chat {
    fn read(&self, earlier: &[Read], up_to: Option<MessageId>) -> Read {
        let wanted = up_to.unwrap_or(MessageId::MAX).max(reach(earlier).unwrap_or_default());
        Read { held: self.ever(), up_to: wanted.min(self.readable_id()) }
    }
}
