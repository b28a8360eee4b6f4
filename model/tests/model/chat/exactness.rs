//! After every turn of a random history, a site answers as the oracle does.

use fastrand::Rng;
use kidoku_model::chat::{Audience, Badge, Bounds, ChatQuery, MessageId, PageQuery};
use kidoku_model::{Listing, Query, Reply, User};

use super::action::{CHATS, Pick, Turn, USERS, history};
use super::calls::user;
use super::oracle::{Chat, Oracle};
use super::world::World;
use crate::property::check;
use crate::site::{Site, converge};

#[test]
fn one_datacenter_answers_as_the_oracle_does() {
    check(40, history(1), |(step, turns)| play(step, &turns, false));
}

#[test]
fn two_datacenters_each_answer_for_what_they_hold() {
    check(40, history(2), |(step, turns)| play(step, &turns, true));
}

fn play(step: usize, turns: &[Turn], paired: bool) {
    let mut oracle = Oracle::new(paired);
    let mut world = World::new(step, false, |site, played| oracle.watch(site, played));
    for turn in turns {
        world.play(turn, |site, played| oracle.watch(site, played));
        compare(&world, turn, &oracle);
    }
    converge(&mut world.sites);
    for (site, turn) in turns.iter().rev().take(2).enumerate() {
        compare(&world, &Turn { site, ..turn.clone() }, &oracle);
        world.sites[site].assert_recount_is_clean();
    }
}

fn compare(world: &World, turn: &Turn, oracle: &Oracle) {
    let (site, mut rng) = (&world.sites[turn.site], Rng::with_seed(turn.seed));
    let chats = CHATS.map(|name| oracle.chat(site, name));
    let (name, chat) = (CHATS[turn.chat], &chats[turn.chat]);
    let id = |rng: &mut Rng| {
        let picks =
            [Pick::Id(rng.u64(1..14)), Pick::Id(rng.u64(1..450)), Pick::Recent(rng.usize(..6))];
        world.pick(turn.chat, rng.choice(picks).unwrap())
    };

    assert_eq!(site.ask_chat(name, ChatQuery::Chat), Ok(Reply::Chat(Box::new(chat.view()))));
    let rows = USERS.iter().filter_map(|name| chat.member_view(&user(name))).collect();
    let members = site.ask_chat(name, ChatQuery::Members { after: None, limit: 9 });
    assert_eq!(members, Ok(Reply::Members(Listing { rows, more: false })));
    for _ in 0..3 {
        let query = random_page(&mut rng, id);
        assert_eq!(site.page(name, query.clone()).ok(), chat.page(&query), "{query:?}");
    }
    let id = id(&mut rng);
    let readers = match site.ask_chat(name, ChatQuery::Readers { id, after: None, limit: 9 }) {
        Ok(Reply::Readers(readers)) => Some((readers.count as usize, readers.users.rows)),
        _ => None,
    };
    assert_eq!(readers, chat.readers(id).map(|users| (users.len(), users)));
    compare_inbox(site, &chats, &user(rng.choice(USERS).unwrap()), &mut rng);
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
        include: Default::default(),
        with_unsent: rng.u8(..4) == 0,
    }
}

fn compare_inbox(site: &Site, chats: &[Chat], user: &User, rng: &mut Rng) {
    let mut badge = Badge::default();
    for member in chats.iter().filter_map(|chat| chat.listing(user).and(chat.member_view(user))) {
        let (shown, loud) = (!member.hidden, !member.hidden && !member.muted);
        badge.mentions += member.mentions * u64::from(shown);
        badge.unread += member.unread * u64::from(loud);
        badge.chats += u64::from(loud && (member.unread > 0 || member.marked_unread));
    }
    assert_eq!(site.ask(&Query::Badge(user.clone())), Ok(Reply::Badge(badge)));

    let (only_unread, with_hidden) = (rng.bool(), rng.bool());
    let listed = chats.iter().filter_map(|chat| chat.listing(user).zip(chat.member_view(user)));
    let mut listed: Vec<_> = listed
        .filter(|(_, member)| with_hidden || !member.hidden)
        .filter(|(_, member)| !only_unread || member.unread > 0 || member.marked_unread)
        .collect();
    listed.sort_by_key(|((place, _), member)| std::cmp::Reverse((*place, member.chat.clone())));
    let expected: Vec<_> = listed.into_iter().map(|((_, last), member)| (last, member)).collect();
    let rows = site.inbox(user, only_unread, with_hidden).into_iter();
    assert_eq!(rows.map(|row| (row.last_message, row.member)).collect::<Vec<_>>(), expected);
}
