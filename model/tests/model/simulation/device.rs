//! A device that only ever syncs. It calls its user's changes, a chat's changes while there are
//! more, and pages only when it is told to.

use std::collections::BTreeMap;

use kidoku_model::chat::{
    Audience, ChangeView, Changes, ChangesCursor, ChatName, ChatQuery, InboxQuery, InboxRow,
    Include, MessageId, MessageView, PageQuery, UserChange, UserCursor, Waking, WakingOptions,
};
use kidoku_model::{Error, Position, Query, Refusal, Reply, ShardId, Slot, User};

use crate::chat::calls::{newest, user};
use crate::site::Site;

pub const EVERYTHING: Include = Include { reactions: true, thread: true };

/// The shards of one datacenter, in order.
pub type Shards<'a> = [&'a Site];

/// A datacenter either has its initial shards, or began with one.
fn ids(shards: &Shards<'_>) -> Vec<ShardId> {
    let initial = ShardId::all_initial(shards.len() as u16);
    shards.iter().zip(initial).map(|(site, id)| site.tables.half.unwrap_or(id)).collect()
}

fn site_of<'a>(chat: &str, shards: &Shards<'a>) -> &'a Site {
    shards[ids(shards).iter().position(|id| id.holds(Slot::of(chat))).unwrap()]
}

#[derive(Clone, Copy, Debug)]
pub struct Manner {
    pub limit: u16,
    pub messages: u16,
    /// Whether it takes an answer from a shard that lacks part of its cursor.
    pub takes_stale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The datacenter is behind the device, and would answer 503.
    Refused,
    HasMore,
    /// The last page of the user's changes, with how many chats it listed.
    Woke(usize),
}

pub struct Device {
    user: User,
    include: Include,
    /// Whether it asks each listed chat for its changes, from a cursor that it keeps for that chat.
    /// Otherwise the first of them come with the user's.
    keeps_cursors: bool,
    cursor: UserCursor,
    chats: BTreeMap<ChatName, Held>,
    /// What each answer may have drawn on.
    pub seen: Vec<Position>,
    pub resets: usize,
}

struct Held {
    row: InboxRow,
    messages: BTreeMap<MessageId, MessageView>,
    cursor: Option<ChangesCursor>,
    work: Option<Work>,
    /// The user's changes will not list this again, so only a shard that holds it ends the work.
    needs: Position,
}

#[derive(Clone, Copy)]
enum Work {
    Page,
    Changes,
}

impl Held {
    fn take(&mut self, Changes { changes, cursor }: Changes, is_stale: bool) {
        self.needs = self.needs.join(cursor.needs());
        self.work = (changes.more || is_stale).then_some(Work::Changes);
        self.cursor = Some(cursor);
        for change in changes.rows {
            match change {
                ChangeView::Message { id, message } => drop(self.messages.insert(id, message)),
                ChangeView::Unsent { id } | ChangeView::Merged { id, .. } => {
                    self.messages.remove(&id);
                }
                ChangeView::Cleared { up_to: Some(up_to) } => {
                    self.messages.retain(|id, _| *id > up_to);
                }
                ChangeView::Cleared { up_to: None } => self.work = Some(Work::Page),
            }
        }
    }
}

impl Device {
    pub fn new(name: &str, include: Include) -> Self {
        let (cursor, chats, seen, resets) = Default::default();
        Self { user: user(name), include, keeps_cursors: false, cursor, chats, seen, resets }
    }

    pub fn keeping_cursors(self) -> Self {
        Self { keeps_cursors: true, ..self }
    }

    /// Makes its next call.
    pub fn call(&mut self, shards: &Shards<'_>, manner: Manner) -> Outcome {
        match self.chats.iter().find_map(|(chat, held)| Some((chat.clone(), held.work?))) {
            Some((chat, work)) => self.work_on(site_of(&chat, shards), chat, work, manner),
            None => self.wake(shards, manner),
        }
    }

    /// Calls, in the datacenters that `choose` gives, until it is told that it has everything.
    pub fn catch_up<'a>(&mut self, manner: Manner, mut choose: impl FnMut() -> &'a Shards<'a>) {
        let mut has_woken = false;
        for _ in 0..2_000 {
            match self.call(choose(), manner) {
                Outcome::Refused => panic!("{:?} waits for what never comes", self.user),
                Outcome::HasMore => {}
                Outcome::Woke(_) => has_woken = true,
            }
            if has_woken && self.chats.values().all(|held| held.work.is_none()) {
                return;
            }
        }
        panic!("{:?} never catches up", self.user);
    }

    fn ask(&mut self, site: &Site, query: &Query) -> Result<(Reply, Position), Refusal> {
        let state = site.state();
        let answer = Error::split(query.answer(&site.tables, &state, site.now)).unwrap();
        let shown = answer.as_ref().map_or(state.position(), |(_, shown)| *shown);
        // Part of a reseed shows rows that no position accounts for yet.
        let imported = state.link.seen_in_exports;
        self.seen.push(shown);
        self.seen.extend((!state.position().includes(imported)).then_some(imported));
        answer
    }

    fn page(&self) -> ChatQuery {
        let audience = Audience::Member(self.user.clone());
        ChatQuery::Page(PageQuery { audience, include: self.include, ..newest(1_000) })
    }

    fn work_on(&mut self, site: &Site, chat: ChatName, work: Work, manner: Manner) -> Outcome {
        let is_stale = !site.state().position().includes(self.chats[&chat].needs);
        let query = match work {
            Work::Page if !is_stale => self.page(),
            Work::Changes if !is_stale || manner.takes_stale => ChatQuery::Changes {
                since: self.chats[&chat].cursor,
                viewer: Some(self.user.clone()),
                include: self.include,
                limit: manner.messages,
            },
            _ => return Outcome::Refused,
        };
        let reply = self.ask(site, &Query::Chat(chat.clone(), query));
        let held = self.chats.get_mut(&chat).unwrap();
        match reply {
            Ok((Reply::Changes(changes), _)) => held.take(changes, is_stale),
            Ok((Reply::Page(page), shown)) => {
                held.messages = page.messages.into_iter().map(|it| (it.id, it)).collect();
                (held.cursor, held.work) = (Some(ChangesCursor::at(shown)), None);
            }
            Ok(reply) => panic!("{reply:?}"),
            Err(_) if is_stale => return Outcome::Refused,
            // The user has left since, as their changes will say.
            Err(_) => held.work = None,
        }
        Outcome::HasMore
    }

    fn wake(&mut self, shards: &Shards<'_>, manner: Manner) -> Outcome {
        let Some(page) = self.next_page(shards, self.cursor.clone(), manner) else {
            return Outcome::Refused;
        };
        let Waking { changes, cursor, has_more } = page.unwrap_or_else(|| {
            self.chats.clear();
            self.resets += 1;
            self.next_page(shards, UserCursor::reset(), manner).flatten().unwrap()
        });
        assert!(changes.len() <= usize::from(manner.limit), "a page passed its limit");
        let outcome = if has_more { Outcome::HasMore } else { Outcome::Woke(changes.len()) };
        self.cursor = cursor;
        for change in changes {
            match change {
                UserChange::Left(chat) => drop(self.chats.remove(&chat)),
                UserChange::Chat(row, changes) => {
                    let chat = row.member.chat.clone();
                    let kept = self.chats.remove(&chat).map(|held| (held.messages, held.cursor));
                    let (messages, cursor) = kept.unwrap_or_default();
                    let (work, needs) = (Some(Work::Changes), row.cursor.needs());
                    let mut held = Held { row: *row, messages, cursor, work, needs };
                    changes.into_iter().for_each(|changes| held.take(changes, false));
                    self.chats.insert(chat, held);
                }
            }
        }
        outcome
    }

    /// As a proxy does. The outer `None` is a refusal, and the inner one a reset.
    fn next_page(
        &mut self,
        shards: &Shards<'_>,
        cursor: UserCursor,
        Manner { limit, messages, takes_stale }: Manner,
    ) -> Option<Option<Waking>> {
        let messages = if self.keeps_cursors { 0 } else { messages };
        let options =
            WakingOptions { user: self.user.clone(), limit, messages, include: self.include };
        let (ids, mut answers) = (ids(shards), Vec::new());
        assert!(kidoku_model::Bounded::is_in_bounds(&cursor), "{cursor:?}");
        // The cursor knows of a split that has yet to come here, and a proxy waits only so long.
        let Some(cursor) = cursor.fit(&ids) else { return takes_stale.then_some(None) };
        for (shard, query) in cursor.queries(&ids, &options) {
            let site = shards[ids.binary_search(&shard).unwrap()];
            let query = Query::UserChanges(Box::new(query));
            if !takes_stale && !site.state().position().includes(query.needs()) {
                return None;
            }
            let Ok((Reply::UserChanges(answer), _)) = self.ask(site, &query) else { panic!() };
            answers.push(*answer);
        }
        Some(cursor.advance(&ids, limit, answers))
    }

    /// Holds its copy against calls that it never makes.
    pub fn assert_equals(&self, shards: &Shards<'_>) {
        let name = &self.user;
        let inbox = InboxQuery {
            user: name.clone(),
            threads: false,
            only_unread: false,
            only_pinned: false,
            with_hidden: true,
            below: None,
            limit: 50,
        };
        for row in shards.iter().flat_map(|site| site.inbox(&inbox)) {
            let held = self.chats.get(&row.member.chat).map(|held| &held.row.key);
            assert_eq!(held, Some(&row.key), "{name:?} has a chat missing or out of place");
        }
        for (chat, Held { row, messages, .. }) in &self.chats {
            let ask = |query| site_of(chat, shards).ask_chat(chat, query);
            let member = ask(ChatQuery::Member(name.clone()));
            assert_eq!(Ok(Reply::Member(row.member.clone())), member, "{name:?} in {chat:?}");
            let (Ok(Reply::Chat(view)), Ok(Reply::Page(page))) =
                (ask(ChatQuery::Chat), ask(self.page()))
            else {
                panic!("{name:?} holds {chat:?}, which is not theirs");
            };
            assert_eq!((&row.chat_meta, row.member_count), (&view.meta, view.member_count));
            let text = |message: &MessageView| MessageView { extras: None, ..message.clone() };
            assert_eq!(row.last_message.as_ref().map(text), page.messages.last().map(text));
            assert_eq!(
                messages.values().cloned().map(without_unread).collect::<Vec<_>>(),
                page.messages.into_iter().map(without_unread).collect::<Vec<_>>(),
                "what {name:?} holds of {chat:?}"
            );
        }
    }
}

/// A root is listed again after a reply, and not after a read in its thread.
fn without_unread(mut message: MessageView) -> MessageView {
    if let Some(thread) = message.extras.as_mut().and_then(|extras| extras.thread.as_mut()) {
        thread.unread = None;
    }
    message
}
