//! What must hold at a split: between them the halves have, say and go on to do just what the shard would.

use std::collections::BTreeSet;
use std::fmt::Debug;

use kidoku_model::cart::{CartCommand, CartQuery};
use kidoku_model::chat::{Badge, ChatQuery, InboxQuery, PageQuery, SentQuery};
use kidoku_model::tables::Table;
use kidoku_model::{Kind, Query, Reply, ShardId, Stamp, Uid};

use super::traffic::{CHATS, LINES, ORDERS, line};
use crate::cart::calls::{claim, name};
use crate::cart::deed::ITEMS;
use crate::chat::calls::{EVERYTHING, inbox, newest, user};
use crate::simulation::chats::USERS;
use crate::site::Site;

const LIMIT: u16 = 1_000;

pub fn assert_halves_make_the_whole(whole: &Site, shard: ShardId, halves: &[Site; 2]) {
    assert_answers_are_the_same(whole, shard, halves);
    assert_shared_out("facts in the log", whole, halves, facts_with_slots);
    for half in halves {
        half.assert_recount_is_clean();
        half.assert_backlog_is_exact();
    }

    let (mut whole, mut halves) = (whole.copy(), halves.each_ref().map(Site::copy));
    whole.finish_chores();
    halves.iter_mut().for_each(Site::finish_chores);
    for table in [Table::Message, Table::Reaction, Table::Member, Table::Held, Table::Owned] {
        assert_shared_out("rows that chores leave", &whole, &halves, |site| site.keys(table));
    }
    assert_shared_out("messages that chores leave", &whole, &halves, |site| {
        USERS.iter().flat_map(|name| rows_of(site, &sent_by(name))).collect()
    });
    assert_badges_add_up(&whole, &halves);
    assert_shared_out("requests to hand out", &whole, &halves, claimed);
    assert_eq!(tasks(&whole), halves.iter().flat_map(tasks).collect(), "a task is lost");
}

fn assert_shared_out<T: Ord + Debug>(
    what: &str,
    whole: &Site,
    halves: &[Site; 2],
    list: impl Fn(&Site) -> Vec<T>,
) {
    let (mut before, mut after) = (list(whole), Vec::from_iter(halves.iter().flat_map(&list)));
    before.sort();
    after.sort();
    assert_eq!(before, after, "the halves do not share out the {what}");
}

fn assert_answers_are_the_same(whole: &Site, shard: ShardId, halves: &[Site; 2]) {
    for query in queries() {
        match query.subject() {
            None => assert_shared_out("rows", whole, halves, |site| rows_of(site, &query)),
            Some((slot, _)) if shard.holds(slot) => {
                let half = &halves[usize::from(shard.halves()[1].holds(slot))];
                assert_eq!(half.ask(&query), whole.ask(&query), "{query:?}");
            }
            Some(_) => {}
        }
    }
    assert_badges_add_up(whole, halves);
}

fn assert_badges_add_up(whole: &Site, [left, right]: &[Site; 2]) {
    for name in USERS {
        let badge = |site: &Site| -> Badge {
            let Ok(Reply::Badge(badge)) = site.ask(&Query::Badge(user(name))) else { panic!() };
            badge
        };
        assert_eq!(badge(left) + badge(right), badge(whole), "the badge of {name}");
    }
}

pub fn sent_by(name: &str) -> Query {
    Query::Sent(SentQuery { user: user(name), after: None, limit: LIMIT })
}

/// All that a caller can ask, but for badges and changes.
pub fn queries() -> Vec<Query> {
    let limit = LIMIT;
    let mut carts = vec![CartQuery::Items { lane: None, after: None, limit }];
    let lists = ITEMS.map(|item| Some(name(item))).into_iter().chain([None]);
    carts.extend(lists.map(|item| CartQuery::Requests { item, status: None, after: None, limit }));
    carts.extend(LINES.map(|item| CartQuery::Request(line(item).id)));
    carts.extend(ORDERS.map(|order| CartQuery::Order(name(order))));
    let mut queries = vec![
        Query::Chats { after: None, limit },
        Query::Conflicts { after: None, limit },
        Query::Blocks { after: None, limit },
    ];
    for who in USERS {
        carts.push(CartQuery::Cart { user: user(who), after: None, limit });
        carts.push(CartQuery::UserRequests { user: user(who), after: None, limit });
        queries.extend([Query::Groups(user(who)), sent_by(who)]);
        queries.extend(
            [false, true].map(|threads| Query::Inbox(InboxQuery { threads, ..inbox(who, limit) })),
        );
    }
    for chat in CHATS {
        let page = PageQuery { with_unsent: true, include: EVERYTHING, ..newest(limit) };
        let asked = [ChatQuery::Page(page), ChatQuery::Members { after: None, limit }];
        queries.extend(asked.map(|query| Query::Chat(chat.parse().unwrap(), query)));
    }
    queries.into_iter().chain(carts.into_iter().map(Query::Cart)).collect()
}

/// A shard's share of a list that a proxy merges.
fn rows_of(site: &Site, query: &Query) -> Vec<String> {
    fn texts<T: Debug>(rows: Vec<T>) -> Vec<String> {
        rows.iter().map(|row| format!("{row:?}")).collect()
    }
    match site.ask(query).unwrap() {
        Reply::Chats(list) => texts(list.rows),
        Reply::Conflicts(list) => texts(list.rows),
        Reply::Inbox(list) => texts(list.rows),
        Reply::Groups(chats) => texts(chats),
        Reply::SentMessages(list) => texts(list.rows.into_iter().map(|(place, _)| place).collect()),
        Reply::Items(list) => texts(list.rows),
        Reply::Requests(list) => texts(list.rows),
        Reply::Cart(list) => texts(list.rows),
        reply => panic!("{reply:?}"),
    }
}

/// Those that would be shipped, or become events.
fn facts_with_slots(site: &Site) -> Vec<Stamp> {
    let log = Vec::from_iter(site.own_log(0));
    let records = log.iter().flat_map(|entry| entry.records()).map(Result::unwrap);
    let facts = records.filter(|it| it.kind != Kind::Note).map(|it| it.fact().unwrap());
    facts.filter(|fact| fact.change.slot().is_some()).map(|fact| fact.stamp).collect()
}

/// What a new leader would hand to a worker who takes all.
fn claimed(site: &Site) -> Vec<Uid> {
    let reply = site.copy().cart(CartCommand::Claim(claim(LIMIT)));
    reply.iter().flat_map(Reply::requests).map(|request| request.id).collect()
}

/// What it would hand to a proxy, without the numbers of checks, which are each half's own.
fn tasks(site: &Site) -> BTreeSet<String> {
    let taken = site.copy().cart(CartCommand::TakeOrderTasks(LIMIT));
    let Ok(Reply::OrderTasks(taken)) = taken else { return BTreeSet::new() };
    let text = |task| format!("{task:?}").split("check:").take(1).collect();
    taken.tasks.iter().map(text).collect()
}
