//! After every turn of a random history, a site answers as the oracle does.

use std::rc::Rc;

use fastrand::Rng;
use kidoku_model::chat::{
    Audience, Badge, Bounds, ChatQuery, CountedUsers, InboxQuery, Include, MessageId, PageQuery,
    SentQuery,
};
use kidoku_model::tables::Table;
use kidoku_model::{Listing, Query, Reply, User};

use super::action::{Action, BYSTANDERS, Pick, REACTIONS, Turn, USERS, heavy_history, history};
use super::calls::user;
use super::oracle::{Chat, Oracle, Showing};
use super::world::World;
use crate::property::check;
use crate::site::Site;

#[test]
fn one_datacenter_answers_as_the_oracle_does() {
    check(20, history(1), |(step, turns)| play(step, &turns, false, |_, _| {}));
}

#[test]
fn two_datacenters_each_answer_for_what_they_hold() {
    check(25, history(2), |(step, turns)| play(step, &turns, true, |_, _| {}));
}

#[test]
fn heavy_users_get_the_oracles_answers_before_and_after_their_index_is_built() {
    check(3, heavy_history(2), |(step, turns)| play(step, &turns, true, |_, _| {}));
}

#[test]
fn users_who_were_heavy_before_there_were_indexes_get_one() {
    let drop_indexes = |site: &mut Site, turn: &Turn| {
        if matches!(turn.action, Action::Crowd { .. }) {
            use Table::{Backfill, Chore, Heavy, InboxChange, InboxEntry, InboxOrder};
            for table in [Backfill, Chore, Heavy, InboxChange, InboxEntry, InboxOrder] {
                let writes = site.keys(table).into_iter().map(|key| (key, None)).collect();
                site.tables.commit(writes);
            }
            site.restart();
        }
    };
    check(1, heavy_history(1), |(step, turns)| play(step, &turns, false, drop_indexes));
}

fn play(step: usize, turns: &[Turn], paired: bool, after_turn: impl Fn(&mut Site, &Turn)) {
    let mut oracle = Oracle::new(paired);
    let mut world = World::new(step, false, |site, played| oracle.watch(site, played));
    for turn in turns {
        world.play(turn, |site, played| oracle.watch(site, played));
        after_turn(&mut world.sites[turn.site], turn);
        compare(&world, turn, &oracle);
    }
    world.sites.iter().for_each(Site::assert_recount_is_clean);
    world.settle(&mut |site, played| oracle.watch(site, played));
    for (site, turn) in turns.iter().rev().take(2).enumerate() {
        compare(&world, &Turn { site, ..turn.clone() }, &oracle);
        world.sites[site].assert_recount_is_clean();
    }
    assert_eq!(world.sites[0].keys(Table::InboxEntry), world.sites[1].keys(Table::InboxEntry));
}

fn all<T>(rows: Vec<T>) -> Listing<T> {
    Listing { rows, more: false }
}

fn counted(users: Vec<User>) -> CountedUsers {
    CountedUsers { count: users.len() as u64, users: all(users) }
}

fn compare(world: &World, turn: &Turn, oracle: &Oracle) {
    let (site, mut rng) = (&world.sites[turn.site], Rng::with_seed(turn.seed));
    let (chats, someone) = (oracle.chats(site), user(rng.choice(USERS).unwrap()));
    compare_inbox(site, &chats, &someone, &mut rng);
    compare_sent(site, &chats, &someone, &mut rng);

    // What is done in a thread also shows in its parent.
    let name = world.chat_of(turn);
    let name = if rng.u8(..3) == 0 { name.parent() } else { name };
    let ask = |query| site.ask_in(&name, query).map_err(|refusal| refusal.code);
    let chat = match oracle.chat(site, &name) {
        Ok(chat) => chat,
        Err(code) => return assert_eq!(ask(ChatQuery::Chat), Err(code)),
    };
    let id = |rng: &mut Rng| {
        let picks =
            [Pick::Id(rng.u64(1..14)), Pick::Id(rng.u64(1..450)), Pick::Recent(rng.usize(..6))];
        world.pick(&name, rng.choice(picks).unwrap())
    };
    let (after, limit) = (None, 99);
    let users: Vec<User> = USERS.into_iter().chain(BYSTANDERS).map(user).collect();

    assert_eq!(ask(ChatQuery::Chat), Ok(Reply::Chat(Box::new(chat.view()))));
    let members = users.iter().filter_map(|user| chat.member_view(user)).collect();
    assert_eq!(ask(ChatQuery::Members { after: None, limit }), Ok(Reply::Members(all(members))));
    assert_eq!(
        ask(ChatQuery::Bans { after: None, limit }),
        Ok(Reply::Bans(all(chat.bans(site.now))))
    );
    for _ in 0..3 {
        let query = random_page(&mut rng, id);
        let expected = chat.page(&query, &chats).map(Reply::Page);
        assert_eq!(ask(ChatQuery::Page(query.clone())), expected, "{query:?}");
    }

    let (viewer, include) = (rng.bool().then_some(someone), random_include(&mut rng));
    let showing = Showing { viewer: viewer.as_ref(), include, chats: &chats };
    assert_eq!(
        ask(ChatQuery::Pins { after, viewer: viewer.clone(), include, limit }),
        chat.pins(showing).map(all).map(Reply::Pins)
    );
    let id = if rng.bool() { id(&mut rng) } else { world.pick(&name, Pick::Recent(0)) };
    assert_eq!(
        ask(ChatQuery::Message { id, viewer: viewer.clone(), include }),
        chat.message(id, showing).map(Reply::Message)
    );
    assert_eq!(
        ask(ChatQuery::Readers { id, after: None, limit }).ok(),
        chat.readers(id).map(counted).map(Reply::Readers)
    );
    assert_eq!(
        ask(ChatQuery::Recipients { id, after: None, limit }),
        chat.recipients(id, &users).map(all).map(Reply::Recipients)
    );
    let reaction = rng.choice(REACTIONS).unwrap();
    assert_eq!(
        ask(ChatQuery::Reactors { id, reaction: reaction.parse().unwrap(), after: None, limit }),
        chat.reactors(id, reaction).map(counted).map(Reply::Reactors)
    );
}

fn random_include(rng: &mut Rng) -> Include {
    Include { reactions: rng.bool(), thread: rng.bool() }
}

fn random_page(rng: &mut Rng, id: impl Fn(&mut Rng) -> MessageId) -> PageQuery {
    let viewer = user(rng.choice(USERS).unwrap());
    let audiences =
        [Audience::Anyone, Audience::Member(viewer.clone()), Audience::UnreadOf(viewer)];
    let bounds = if rng.u8(..4) == 0 {
        Bounds::Around(id(rng))
    } else {
        Bounds::Between { after: rng.bool().then(|| id(rng)), before: rng.bool().then(|| id(rng)) }
    };
    PageQuery {
        bounds,
        audience: rng.choice(audiences).unwrap(),
        limit: rng.choice([1, 2, 3, 4, 50]).unwrap(),
        with_read_by: rng.bool(),
        include: random_include(rng),
        with_unsent: rng.u8(..4) == 0,
    }
}

fn compare_inbox(site: &Site, chats: &[Rc<Chat>], user: &User, rng: &mut Rng) {
    let listed =
        chats.iter().filter_map(|chat| Some((chat, chat.listing(user)?, chat.member_view(user)?)));
    let mut listed: Vec<_> = listed.collect();
    listed
        .sort_by_cached_key(|(chat, (place, _), _)| std::cmp::Reverse((*place, chat.name.clone())));

    let mut badge = Badge::default();
    for (chat, _, member) in &listed {
        let (shown, loud) = (!member.hidden, !member.hidden && !member.muted);
        let rings = u64::from(loud && (member.unread > 0 || member.marked_unread));
        if chat.name.is_thread() {
            badge.threads += rings;
        } else {
            badge.mentions += member.mentions * u64::from(shown);
            badge.unread += member.unread * u64::from(loud);
            badge.chats += rings;
        }
    }
    assert_eq!(site.ask(&Query::Badge(user.clone())), Ok(Reply::Badge(badge)));

    for threads in [false, true] {
        let (only_unread, only_pinned, with_hidden) = (rng.bool(), rng.u8(..4) == 0, rng.bool());
        let expected: Vec<_> = listed
            .iter()
            .filter(|(chat, _, member)| {
                chat.name.is_thread() == threads
                    && (with_hidden || !member.hidden)
                    && (!only_pinned || member.pinned)
                    && (!only_unread || member.unread > 0 || member.marked_unread)
            })
            .map(|(chat, (_, last), member)| {
                (last.clone(), member.clone(), chat.inbox_meta(), chat.view().member_count)
            })
            .collect();
        let (user, limit) = (user.clone(), expected.len() as u16 / 3 + 1);
        let query =
            InboxQuery { user, threads, only_unread, only_pinned, with_hidden, below: None, limit };
        let rows = site.inbox(&query).into_iter();
        let rows = rows.map(|row| (row.last_message, row.member, row.chat_meta, row.member_count));
        assert_eq!(rows.collect::<Vec<_>>(), expected, "{query:?}");
    }
}

fn compare_sent(site: &Site, chats: &[Rc<Chat>], user: &User, rng: &mut Rng) {
    let mut expected: Vec<_> = chats.iter().flat_map(|chat| chat.sent_by(user)).collect();
    expected.sort_by_key(|message| (message.chat.clone(), message.id));
    let mut query = SentQuery { user: user.clone(), after: None, limit: rng.u16(1..6) };
    let mut sent = Vec::new();
    loop {
        let Ok(Reply::SentMessages(page)) = site.ask(&Query::Sent(query.clone())) else { panic!() };
        sent.extend(page.rows.into_iter().map(|(_, message)| message));
        if page.next.is_none() {
            return assert_eq!(sent, expected);
        }
        query.after = page.next;
    }
}
