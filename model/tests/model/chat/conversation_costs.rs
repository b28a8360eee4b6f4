//! What reactions, threads and heavy users' inboxes cost, in rows touched.

use kidoku_model::chat::{
    Audience, ChatCommand, ChatName, Draft, InboxQuery, MessageId, PageQuery,
};
use kidoku_model::tables::Table;
use kidoku_model::{Command, Query, Reply};

use super::calls::{EVERYTHING, draft, inbox, json, newest, react, user};
use super::costs::{group, run_all, run_together};
use crate::site::Site;

const ROOT: MessageId = MessageId(1);
/// Small, so that a few hundred rows are many steps.
const STEP: usize = 8;

/// A group whose first message has `count` reactions, and as many replies with one each.
fn popular(count: u64) -> Site {
    let mut site = group(3 + count, 3);
    let fans = || (3..3 + count).map(|n| format!("user{n}"));
    run_all(&mut site, fans().map(|fan| react(ROOT, &fan, "secret", true)));
    let replies = fans().zip(1..).flat_map(|(fan, id)| {
        let reply = Draft { body: Some(json("secret")), ..draft(&fan, Some(id)) };
        [ChatCommand::Send(reply), react(MessageId(id), "bob", "secret", true)]
    });
    let thread = "g".parse::<ChatName>().unwrap().thread_of(ROOT);
    run_together(&mut site, replies.map(|command| Command::Chat(thread.clone(), command)));
    site.policy.step = STEP;
    site
}

#[test]
fn a_page_costs_the_same_however_many_have_reacted_and_replied() {
    let costs = |count| {
        let mut site = popular(count);
        let audiences = ["ann", "bob", "user3"].map(user).map(Audience::Member);
        Vec::from_iter(audiences.into_iter().chain([Audience::Anyone]).map(|audience| {
            site.cost(|site| {
                let page =
                    site.page("g", PageQuery { audience, include: EVERYTHING, ..newest(50) });
                let root = page.unwrap().messages.remove(0).extras.unwrap();
                assert_eq!(
                    (root.reactions.unwrap()[0].count, root.thread.unwrap().count),
                    (count, count)
                );
            })
        }))
    };
    assert_eq!(costs(300), costs(2));
}

#[test]
fn a_page_costs_the_same_however_many_reactions_its_viewer_has_taken_back() {
    let cost = |count| {
        let mut site = popular(1);
        run_all(&mut site, (0..count).map(|n| react(ROOT, "bob", &format!("r{n}"), false)));
        let audience = Audience::Member(user("bob"));
        site.cost(|site| site.page("g", PageQuery { audience, include: EVERYTHING, ..newest(50) }))
    };
    assert_eq!(cost(300), cost(20));
}

/// The cost of the dearest batch, once all that the command leaves behind is done too.
fn dearest_batch(site: &mut Site, command: &Command) -> usize {
    let mut dearest = site.cost(|site| site.begin(command).unwrap());
    while site.count(Table::Chore) > 0 {
        dearest = dearest.max(site.cost(Site::step_chores));
    }
    site.assert_recount_is_clean();
    dearest
}

fn assert_batches_are_bounded(command: Command, check: impl Fn(&Site)) {
    let [few, many] = [40, 240].map(|count| {
        let mut site = popular(count);
        let dearest = dearest_batch(&mut site, &command);
        check(&site);
        dearest
    });
    // Chores share a batch as their turns fall, so the two need not be equal.
    assert!(many < 2 * few, "a batch touched {few} rows with few, and {many} with many");
}

fn in_group(command: ChatCommand) -> Command {
    Command::Chat("g".parse().unwrap(), command)
}

#[test]
fn an_unsent_messages_reactions_go_in_bounded_steps() {
    assert_batches_are_bounded(in_group(ChatCommand::Unsend(ROOT)), |site| {
        // Each reply stays, with its one reaction.
        let replies = site.count(Table::Message) - 3;
        assert_eq!([Table::Reaction, Table::Reactor].map(|it| site.count(it)), [replies; 2]);
    });
}

#[test]
fn a_cleared_root_takes_its_thread_and_reactions_along_in_bounded_steps() {
    for command in [ChatCommand::Clear { up_to: ROOT }, ChatCommand::Disband] {
        assert_batches_are_bounded(in_group(command), |site| assert!(!site.stores("secret")));
    }
}

#[test]
fn an_erased_users_reactions_go_in_bounded_steps() {
    assert_batches_are_bounded(Command::Erase(user("bob")), |site| {
        let holds_bob = |key: &[u8]| key.windows(3).any(|it| it == b"bob");
        let keys = [Table::Reaction, Table::Reactor].map(|table| site.keys(table));
        assert!(!keys.iter().flatten().any(|key| holds_bob(key)));
    });
}

#[test]
fn a_send_between_ordinary_users_pays_for_no_index_or_attachment() {
    let send = || ChatCommand::Send(draft("ann", None));
    for mut site in [group(3, 3), popular(5)] {
        site.chat("dm:ann,bob", send()).unwrap();
        let costs = ["g", "dm:ann,bob"].map(|chat| site.cost(|site| site.chat(chat, send())));
        // It reads the shard's state, the head and the sender, and writes them, the message and its journal row.
        assert_eq!(costs, [8, 8]);
    }
}

#[test]
fn a_heavy_users_inbox_badge_and_sends_cost_the_same_however_many_chats_they_have() {
    let costs = |chats: usize| {
        let mut site = group(3, 0);
        let send = |n| {
            let (chat, sender) = (format!("dm:shop,fan{n}"), format!("fan{n}"));
            Command::Chat(chat.parse().unwrap(), ChatCommand::Send(draft(&sender, None)))
        };
        run_together(&mut site, (0..chats).chain(0..chats).map(send));
        site.finish_chores();
        let pages =
            [false, true].map(|only_unread| InboxQuery { only_unread, ..inbox("shop", 20) });
        let pages = pages.map(|query| site.cost(|site| site.ask(&Query::Inbox(query)).unwrap()));
        let badge = site.cost(|site| {
            let Ok(Reply::Badge(badge)) = site.ask(&Query::Badge(user("shop"))) else { panic!() };
            assert_eq!((badge.chats as usize, badge.unread as usize), (chats, 2 * chats));
        });
        (pages, badge, site.cost(|site| site.run(&send(7)).unwrap()))
    };
    assert_eq!(costs(600), costs(120));
}
