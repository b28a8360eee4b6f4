//! Commands that share a batch, and so a moment, or that come before the peer has been heard or a
//! chore has ended.

use kidoku_model::chat::{Bounds, ChatCommand, ChatName, Draft, MessageId, PageQuery};
use kidoku_model::{Command, Error, Policy, Reply, Span, Step};

use super::calls::{draft, json, newest, put, read, user};
use crate::site::Site;

const CHAT: &str = "dm:ann,bob";

/// Returns how many of the sends stored a message.
fn send_at_once(site: &mut Site, draft: Draft, times: usize) -> usize {
    let send = Command::Chat(CHAT.parse().unwrap(), ChatCommand::Send(draft));
    site.batch(|decider| {
        let steps = (0..times).map(|_| kidoku_model::decide(decider, &send, true).unwrap());
        steps.filter(|step| matches!(step, Step::Done(Reply::Sent(_)))).count()
    })
}

#[test]
fn concurrent_sends_with_one_key_store_one_message() {
    let mut site = Site::alone(Policy::STEP);
    let keyed = Draft { key: Some("k".parse().unwrap()), ..draft("ann", None) };
    assert_eq!(send_at_once(&mut site, keyed, 20), 1);
    assert_eq!(site.page(CHAT, newest(50)).unwrap().messages.len(), 1);
}

#[test]
fn paging_gives_each_message_of_one_moment_once() {
    let mut site = Site::alone(Policy::STEP);
    send_at_once(&mut site, draft("ann", None), 120);
    let mut ids: Vec<MessageId> = Vec::new();
    for has_older in [true, true, false] {
        let bounds = Bounds::Between { after: None, before: ids.last().copied() };
        let page = site.page(CHAT, PageQuery { bounds, ..newest(50) }).unwrap();
        assert_eq!(page.has_older, has_older);
        ids.extend(page.messages.iter().rev().map(|message| message.id));
    }
    assert!(ids.len() == 120 && ids.is_sorted_by(|a, b| a > b));
}

#[test]
fn naming_what_is_missing_here_asks_to_catch_up_first() {
    let [mut site, _] = Site::pair(Policy::STEP);
    site.chat("g", put(&["ann"])).unwrap();
    for (chat, command) in [
        ("elsewhere", read("ann", None)),
        ("g", read("ann", Some(7))),
        ("g", ChatCommand::Send(draft("bob", None))),
        ("g", ChatCommand::Unsend(MessageId(7))),
        ("g", ChatCommand::Leave(user("bob"))),
    ] {
        let command = Command::Chat(chat.parse().unwrap(), command);
        let step =
            Error::split(site.batch(|decider| kidoku_model::decide(decider, &command, false)))
                .unwrap();
        assert!(step.is_err_and(|refusal| refusal.stale), "{command:?}");
    }
    assert_eq!(site.log.len(), 1);
}

#[test]
fn an_erasure_reaches_replies_that_move_into_a_thread_it_has_passed() {
    let [mut first, mut second] = Site::pair(1);
    let root = |id| ChatCommand::Send(Draft { key: "k".parse().ok(), ..draft("ann", Some(id)) });
    let reply = |root, id, sender| {
        let body = (sender == "bob").then(|| json("secret"));
        let draft = Draft { body, ..draft(sender, Some(id)) };
        let thread = CHAT.parse::<ChatName>().unwrap().thread_of(MessageId(root));
        Command::Chat(thread, ChatCommand::Send(draft))
    };
    first.chat(CHAT, root(99)).unwrap();
    for id in 1..=9 {
        first.run(&reply(99, id, if id < 9 { "ann" } else { "bob" })).unwrap();
    }
    second.now = first.now + Span::seconds(1);
    second.chat(CHAT, root(1)).unwrap();
    // These threads keep the erasure busy between the two copies'.
    for id in 2..40 {
        second.chat(CHAT, ChatCommand::Send(draft("ann", Some(id)))).unwrap();
        second.run(&reply(id, 1, "bob")).unwrap();
    }
    second.receive(&first.log);
    second.begin(&Command::Erase(user("bob"))).unwrap();
    second.finish_chores();
    assert!(!second.stores("secret"));
}
