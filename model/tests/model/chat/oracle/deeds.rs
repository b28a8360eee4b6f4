//! What each command should do, and whether it should be refused.

use std::collections::BTreeSet;

use kidoku_model::chat::{
    ChatCommand, ChatName, Draft, MessageId, MessageView, Preferences, PutChat,
};
use kidoku_model::{Code, Command, Origin, Reply, Span, Stamp, Timestamp, User};

use super::{Chat, Message, Read, Set, reach};
use crate::chat::action::CHATS;
use crate::chat::world::Played;
use crate::site::Site;

type Deed = Box<dyn Fn(&mut Chat)>;

pub struct Oracle {
    /// In the order of time, each with its site's position once it was done.
    deeds: Vec<(ChatName, Origin, Stamp, Deed)>,
    paired: bool,
}

impl Oracle {
    pub fn new(paired: bool) -> Self {
        Self { deeds: Vec::new(), paired }
    }

    pub fn chat(&self, site: &Site, name: &str) -> Chat {
        let (messages, cleared, members, retention, disbanded) = Default::default();
        let (name, paired) = (name.parse().unwrap(), self.paired);
        let mut chat = Chat { name, messages, cleared, members, retention, disbanded, paired };
        let position = site.state().position();
        for (name, origin, stamp, deed) in &self.deeds {
            if *name == chat.name && *stamp <= position[*origin] {
                deed(&mut chat);
            }
        }
        chat
    }

    pub fn watch(&mut self, site: &Site, played: Played<'_>) {
        match played {
            Played::Command(Command::Chat(name, command), reply) => {
                let expected =
                    self.decide(site, &self.chat(site, name), command, reply.as_ref().ok());
                let outcome = reply.as_ref().map(drop).map_err(|refusal| refusal.code);
                assert_eq!(outcome, expected, "{command:?}");
            }
            Played::Command(Command::Erase(user), _) => {
                for chat in CHATS.map(|name| self.chat(site, name)) {
                    self.unsend(site, &chat, chat.held_where(|it| it.view.sender == *user));
                    if chat.member(user).is_some() || chat.members.contains_key(user) {
                        self.erase(site, &chat, user);
                    }
                }
            }
            Played::Command(command, _) => panic!("{command:?} is not about chats"),
            Played::Tick => {
                for chat in CHATS.map(|name| self.chat(site, name)) {
                    let expires = chat.retention != Span::ZERO;
                    let old = |it: &Message| expires && it.taken + chat.retention <= site.now;
                    self.clear(site, &chat, chat.held_where(old));
                }
            }
        }
    }

    fn record(&mut self, site: &Site, chat: &Chat, deed: impl Fn(&mut Chat) + 'static) {
        let origin = site.policy.origin;
        let stamp = site.state().position()[origin];
        self.deeds.push((chat.name.clone(), origin, stamp, Box::new(deed)));
    }

    fn decide(
        &mut self,
        site: &Site,
        chat: &Chat,
        command: &ChatCommand,
        reply: Option<&Reply>,
    ) -> Result<(), Code> {
        use ChatCommand::*;
        let named = |id| Some(chat.held_where(|it| it.view.id == id)).filter(|set| !set.is_empty());
        match command.clone() {
            Join { .. } | Leave(_) | Disband if chat.name.is_direct() => Err(Code::InvalidRequest)?,
            Put(PutChat { members, retention, .. }) => {
                members.iter().for_each(|user| self.join(site, chat, user, true));
                self.record(site, chat, move |it| it.retention = retention.unwrap_or(it.retention));
            }
            Send(draft) => self.send(site, chat, draft, reply)?,
            Edit(id, revision) => {
                let body = revision.body.unwrap();
                let number = *named(id).ok_or(Code::MessageNotFound)?.first().unwrap();
                if chat.messages[&number].view.unsent {
                    return Err(Code::MessageUnsent);
                }
                if chat.messages[&number].view.body.as_ref() == Some(&body) {
                    return Ok(());
                }
                let now = site.now;
                self.record(site, chat, move |chat| {
                    let view = &mut chat.messages.get_mut(&number).unwrap().view;
                    if !view.unsent {
                        (view.body, view.edited_at) = (Some(body.clone()), Some(now));
                    }
                });
            }
            Unsend(id) => self.unsend(site, chat, named(id).ok_or(Code::MessageNotFound)?),
            Clear { up_to } => self.clear(site, chat, chat.held_where(|it| it.view.id <= up_to)),
            Disband => {
                let number = self.deeds.len();
                self.record(site, chat, move |chat| chat.disbanded = number);
                let users = chat.members.keys().filter(|user| chat.member(user).is_some());
                users.for_each(|user| self.leave(site, chat, user));
                self.clear(site, chat, chat.ever());
            }
            Join { user, history } => self.join(site, chat, &user, history),
            Leave(user) => self.leave(site, chat, &user),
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
            other => panic!("the oracle does not know {other:?}"),
        }
        Ok(())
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
            chat.member(&draft.sender).ok_or(Code::NotAMember)?;
        }
        let Some(Reply::Sent(sent)) = reply else { panic!("{draft:?} got {reply:?}") };
        assert!(draft.id.is_some() || sent.id > chat.newest_id());
        let view = MessageView {
            chat: chat.name.clone(),
            id: draft.id.unwrap_or(sent.id),
            sender: draft.sender,
            body: draft.body,
            sent_at: draft.sent_at.unwrap_or(site.now),
            key: draft.key,
            mentions: BTreeSet::from_iter(draft.mentions).into_iter().collect(),
            silent: draft.silent,
            edited_at: None,
            read_by: None,
            unsent: false,
            extras: None,
        };
        assert_eq!(*sent, view);
        let (number, origin, taken) = (self.deeds.len(), site.policy.origin, site.now);
        let message = Message {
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
        self.record(site, chat, move |chat| {
            for number in &numbers {
                let view = &mut chat.messages.get_mut(number).unwrap().view;
                (view.unsent, view.body, view.edited_at) = (true, None, None);
            }
        });
    }

    fn clear(&mut self, site: &Site, chat: &Chat, numbers: Set) {
        self.record(site, chat, move |chat| chat.cleared.extend(&numbers));
    }

    fn join(&mut self, site: &Site, chat: &Chat, user: &User, history: bool) {
        let since: Option<Timestamp> = chat.member(user).and_then(|member| member.joined);
        let generation = chat.members.get(user).map_or(0, |it| it.generation).max(chat.disbanded);
        let (user, now, read, number) =
            (user.clone(), site.now, chat.read(&[], None), self.deeds.len());
        self.record(site, chat, move |chat| {
            chat.members.entry(user.clone()).or_default().joined = since.or(Some(now));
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
        let (user, read, number) = (user.clone(), chat.read(&[], None), self.deeds.len());
        let last_id = chat.last_id();
        self.record(site, chat, move |chat| {
            let member = chat.member_in(&user, number).unwrap();
            (member.joined, member.erased, member.visible_after) = (None, number, last_id);
            member.reads.push(read.clone());
        });
    }

    fn leave(&mut self, site: &Site, chat: &Chat, user: &User) {
        let user = user.clone();
        self.record(site, chat, move |it| {
            it.members.entry(user.clone()).or_default().joined = None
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
            member.marked_unread = wishes.marked_unread.unwrap_or(member.marked_unread);
            member.hidden = hidden.clone().unwrap_or(member.hidden.take());
        });
        Ok(())
    }
}

impl Chat {
    fn read(&self, earlier: &[Read], up_to: Option<MessageId>) -> Read {
        let wanted = up_to.unwrap_or(MessageId::MAX).max(reach(earlier).unwrap_or_default());
        Read { held: self.ever(), up_to: wanted.min(self.readable_id()) }
    }
}
