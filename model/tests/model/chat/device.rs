//! A device that follows `changes`, in whichever datacenter, ends with the chat's pages.

use std::collections::BTreeMap;

use fastrand::Rng;
use kidoku_model::chat::{
    Audience, ChangeView, ChangesCursor, ChatCommand, ChatName, ChatQuery, Include, MessageId,
    MessageView, PageQuery,
};
use kidoku_model::{Command, Policy, Reply, Span, User};

use super::action::{Action, CHATS, Root, Turn, history, twin_history};
use super::calls::{come_to_rest, draft, edit, json, newest, user};
use super::world::World;
use crate::property::check;
use crate::site::{Site, converge};

struct Device {
    chat: ChatName,
    viewer: Option<User>,
    messages: BTreeMap<MessageId, MessageView>,
    cursor: Option<ChangesCursor>,
}

impl Device {
    /// A viewer's `unread` in a thread also moves with their reads, which are no change to its root.
    fn include(&self) -> Include {
        Include { reactions: true, thread: self.viewer.is_none() }
    }

    fn pages(&self, site: &Site) -> Option<BTreeMap<MessageId, MessageView>> {
        let audience = self.viewer.clone().map_or(Audience::Anyone, Audience::Member);
        let query = PageQuery { audience, include: self.include(), ..newest(1_000) };
        let Reply::Page(page) = site.ask_in(&self.chat, ChatQuery::Page(query)).ok()? else {
            panic!()
        };
        Some(page.messages.into_iter().map(|message| (message.id, message)).collect())
    }

    /// Makes one call, and returns whether there is more; `None` if the site would not answer.
    fn poll(&mut self, site: &Site, limit: u16) -> Option<bool> {
        let position = site.state().position();
        if self.cursor.is_some_and(|cursor| !position.includes(cursor.needs())) {
            return None;
        }
        let query = ChatQuery::Changes {
            since: self.cursor,
            viewer: self.viewer.clone(),
            include: self.include(),
            limit,
        };
        let Reply::Changes(reply) = site.ask_in(&self.chat, query).ok()? else { panic!() };
        self.cursor = Some(reply.cursor);
        for change in reply.changes.rows {
            match change {
                ChangeView::Message { id, message } => drop(self.messages.insert(id, message)),
                ChangeView::Unsent { id } | ChangeView::Merged { id, .. } => {
                    self.messages.remove(&id);
                }
                ChangeView::Cleared { up_to: Some(up_to) } => {
                    self.messages.retain(|id, _| *id > up_to)
                }
                ChangeView::Cleared { up_to: None } => {
                    self.messages = self.pages(site)?;
                    self.cursor = Some(ChangesCursor::at(position));
                }
            }
        }
        Some(reply.changes.more)
    }

    fn catch_up(&mut self, site: &Site) {
        while let Some(more) = self.poll(site, 50) {
            if !more {
                return assert_eq!(Some(&self.messages), self.pages(site).as_ref());
            }
        }
    }
}

fn follow(mut world: World, chats: &[ChatName], turns: &[Turn]) {
    let viewers = chats.iter().flat_map(|chat| [(chat, None), (chat, Some(user("bob")))]);
    let mut devices: Vec<_> = viewers
        .map(|(chat, viewer)| Device {
            chat: chat.clone(),
            viewer,
            messages: BTreeMap::new(),
            cursor: None,
        })
        .collect();
    for turn in turns {
        world.play(turn, |_, _| {});
        let mut rng = Rng::with_seed(turn.seed);
        for device in &mut devices {
            let site = &world.sites[rng.usize(..2)];
            match rng.u8(..12) {
                0 => device.catch_up(site),
                1..5 => drop(device.poll(site, rng.u16(1..4))),
                _ => {}
            }
        }
    }
    come_to_rest(&mut world.sites);
    for (device, site) in devices.iter_mut().zip(world.sites.iter().cycle()) {
        device.catch_up(site);
    }
}

#[test]
fn a_device_that_follows_changes_across_datacenters_holds_the_pages() {
    check(30, history(2), |(step, turns)| {
        follow(World::new(step, true, |_, _| {}), &CHATS.map(|it| it.parse().unwrap()), &turns);
    });
}

#[test]
fn a_device_that_follows_a_thread_holds_its_pages_when_it_moves_to_a_twin() {
    check(15, twin_history(), |(step, mut turns)| {
        // A device drops a thread with its root, whose id may then name another.
        turns.retain(|turn| {
            let clears = matches!(
                turn.action,
                Action::Clear(..) | Action::Disband(_) | Action::Retain { .. }
            );
            turn.root.is_some() || !clears
        });
        let mut world = World::new(step, true, |_, _| {});
        turns[..2].iter().for_each(|turn| world.play(turn, |_, _| {}));
        let threads =
            [0, 1].map(|n| world.chat_of(&Turn { root: Some(Root::Sent(n)), ..turns[0].clone() }));
        let chats = [&threads[..], &[threads[0].parent()]].concat();
        follow(world, &chats, &turns[2..]);
    });
}

#[test]
fn a_cursor_from_part_of_the_changes_never_brings_back_an_unsent_text() {
    let (chat, id, mut sites) = (CHATS[1], MessageId(1), Site::pair(Policy::STEP));
    sites[0].chat(chat, ChatCommand::Send(draft("ann", Some(id.0)))).unwrap();
    sites[0].chat(chat, edit(id, json("secret"))).unwrap();
    converge(&mut sites);
    let cursor = Some(ChangesCursor::at(Default::default()));
    let mut device =
        Device { chat: chat.parse().unwrap(), viewer: None, messages: BTreeMap::new(), cursor };
    sites[0].chat(chat, ChatCommand::Unsend(id)).unwrap();

    assert_eq!(device.poll(&sites[0], 1), Some(true));
    assert_eq!(device.poll(&sites[1], 1), None, "it has to wait for the unsend");
}

#[test]
fn a_device_drops_replies_that_a_moved_follower_had_hidden() {
    let [mut first, mut second] = Site::pair(1);
    second.now = first.now + Span::seconds(1);
    let thread = CHATS[1].parse::<ChatName>().unwrap().thread_of(MessageId(1));
    for site in [&mut first, &mut second] {
        site.chat(CHATS[1], ChatCommand::Send(draft("ann", Some(1)))).unwrap();
    }
    let follow = ChatCommand::Join { user: user("bob"), history: false };
    for command in [ChatCommand::Send(draft("ann", None)), follow] {
        first.run(&Command::Chat(thread.clone(), command)).unwrap();
    }
    second.receive(&first.log);
    let cursor = Some(ChangesCursor::at(second.state().position()));
    let mut device =
        Device { chat: thread, viewer: Some(user("bob")), messages: BTreeMap::new(), cursor };
    device.messages = device.pages(&second).unwrap();
    assert_eq!(device.messages.len(), 1, "the reply has moved, and its follower has not");

    second.finish_chores();
    device.catch_up(&second);
    assert!(device.messages.is_empty());
}
