//! However a set of facts reaches a replica, the replica ends in the same state.

use fastrand::Rng;
use kidoku_model::chat::{
    Audience, ChangesCursor, ChatCommand, ChatName, ChatQuery, InboxQuery, MessageId, PageQuery,
    SentQuery,
};
use kidoku_model::tables::Table;
use kidoku_model::{Query, Refusal, Reply, Span};
use proptest::prop_oneof;

use super::action::{CHATS, REACTIONS, Turn, USERS, heavy_history, history, twin_history};
use super::calls::{EVERYTHING, come_to_rest, draft, inbox, newest, read, user};
use super::world::World;
use crate::follow::Followed;
use crate::property::check;
use crate::site::Site;

fn played(step: usize, turns: &[Turn]) -> [Site; 2] {
    let mut world = World::new(step, true, |_, _| {});
    for turn in turns {
        world.play(turn, |_, _| {});
    }
    world.sites
}

/// The chats, and each of their threads that has replies.
fn chats_and_threads(site: &Site) -> Vec<ChatName> {
    let mut names = Vec::new();
    for chat in CHATS {
        let name: ChatName = chat.parse().unwrap();
        let query = PageQuery { with_unsent: true, include: EVERYTHING, ..newest(1_000) };
        let messages = site.page(chat, query).into_iter().flat_map(|page| page.messages);
        let roots = messages.filter(|it| it.extras.as_ref().is_some_and(|it| it.thread.is_some()));
        names.extend(roots.map(|root| name.thread_of(root.id)));
        names.push(name);
    }
    names
}

pub fn answers(site: &Site) -> Vec<Result<Reply, Refusal>> {
    let limit = 1_000;
    let mut queries =
        vec![Query::Conflicts { after: None, limit }, Query::Chats { after: None, limit }];
    for name in USERS {
        let all = |threads| InboxQuery { threads, with_hidden: true, ..inbox(name, limit) };
        queries.extend([false, true].map(all).map(Query::Inbox));
        queries.extend([Query::Badge(user(name)), Query::Groups(user(name))]);
        queries.push(Query::Sent(SentQuery { user: user(name), after: None, limit }));
    }
    for chat in chats_and_threads(site) {
        let mut asked = vec![
            ChatQuery::Chat,
            ChatQuery::Members { after: None, limit },
            ChatQuery::Bans { after: None, limit },
            ChatQuery::Pins { after: None, viewer: None, include: EVERYTHING, limit },
            ChatQuery::Page(PageQuery { with_read_by: true, ..newest(limit) }),
            ChatQuery::Page(PageQuery { with_unsent: true, include: EVERYTHING, ..newest(limit) }),
        ];
        let audiences =
            USERS.map(user).map(|it| [Audience::UnreadOf(it.clone()), Audience::Member(it)]);
        asked.extend(audiences.into_iter().flatten().map(|audience| {
            ChatQuery::Page(PageQuery { audience, include: EVERYTHING, ..newest(99) })
        }));
        for id in (1..12).map(MessageId) {
            let reaction = REACTIONS[0].parse().unwrap();
            asked
                .extend([ChatQuery::message(id), ChatQuery::Recipients { id, after: None, limit }]);
            asked.push(ChatQuery::Reactors { id, reaction, after: None, limit });
        }
        queries.extend(asked.into_iter().map(|query| Query::Chat(chat.clone(), query)));
    }
    let mut answers: Vec<_> = queries.iter().map(|query| site.ask(query)).collect();
    // These say how a replica came by its rows.
    for answer in &mut answers {
        if let Ok(Reply::Inbox(inbox)) = answer {
            for row in &mut inbox.rows {
                (row.version, row.cursor) = (0, ChangesCursor::at(Default::default()));
            }
        }
    }
    answers
}

fn assert_same(site: &Site, other: &Site) {
    other.assert_recount_is_clean();
    for (ours, theirs) in answers(site).into_iter().zip(answers(other)) {
        assert_eq!(ours, theirs);
    }
    assert_eq!(site.digests(), other.digests());
}

fn assert_no_twins_show(site: &Site) {
    for chat in chats_and_threads(site) {
        let query = ChatQuery::Page(PageQuery { with_unsent: true, ..newest(1_000) });
        let Ok(Reply::Page(page)) = site.ask_in(&chat, query) else { panic!() };
        assert!(page.messages.is_sorted_by(|a, b| a.id < b.id));
        let mut keys = std::collections::HashSet::new();
        for message in page.messages.iter().filter(|message| message.key.is_some()) {
            assert!(keys.insert((&message.sender, &message.key)), "{message:?}");
        }
    }
}

/// An export leaves out void rows, so whatever a site holds beyond its export was left behind.
fn assert_nothing_void_is_left(sites: &[Site; 2]) {
    let mut copy = Site::alone(2);
    copy.import(&sites[0].export());
    for table in [Table::Reaction, Table::Reactor, Table::Pinned, Table::Banned, Table::Expiry] {
        for site in sites {
            assert_eq!(site.keys(table), copy.keys(table), "{table:?}");
        }
    }
}

fn assert_order_does_not_matter((step, turns): (usize, Vec<Turn>)) {
    let mut sites = played(step, &turns);
    come_to_rest(&mut sites);
    sites[0].assert_recount_is_clean();
    assert_same(&sites[0], &sites[1]);
    assert_no_twins_show(&sites[0]);
    assert_nothing_void_is_left(&sites);

    let mut rng = Rng::with_seed(turns.first().map_or(0, |turn| turn.seed));
    let mut facts: Vec<_> = sites.iter().flat_map(Site::own_facts).collect();
    facts.extend(facts.clone().into_iter().filter(|_| rng.u8(..4) == 0));
    rng.shuffle(&mut facts);
    let mut shuffled = Site { now: sites[0].now, ..Site::alone(step) };
    shuffled.apply(facts.drain(..facts.len() / 2));
    shuffled.assert_recount_is_clean();
    shuffled.apply(facts);
    assert_same(&sites[0], &shuffled);

    // The chores that the facts left there find that all is done.
    shuffled.restart();
    shuffled.finish_chores();
    assert_same(&sites[0], &shuffled);
}

#[test]
fn facts_in_any_order_with_any_repeats_give_one_state() {
    check(20, history(2), assert_order_does_not_matter);
}

#[test]
fn threads_under_twins_end_as_one_in_any_order() {
    check(10, twin_history(), assert_order_does_not_matter);
}

#[test]
fn facts_in_any_order_give_heavy_users_one_inbox() {
    check(2, heavy_history(2), assert_order_does_not_matter);
}

#[test]
fn a_follower_gets_the_leaders_very_rows() {
    let property = |(step, turns): (usize, Vec<Turn>)| {
        for leader in played(step, &turns) {
            let mut follower = Site::new(leader.policy.clone());
            follower.replay(&leader.log);
            assert!(follower.rows() == leader.rows());
        }
    };
    check(10, history(2), property);
    check(1, heavy_history(2), property);
}

#[test]
fn an_imported_export_answers_and_decides_as_its_source() {
    check(20, history(2), |(step, turns)| {
        let [mut source, _] = played(step, &turns);
        let mut copy = Site { now: source.now, ..Site::new(source.policy.clone()) };
        source.finish_chores();
        copy.import(&source.export());
        copy.finish_chores();
        assert_same(&source, &copy);

        source.now = source.now + Span::millis(1);
        copy.now = source.now;
        for chat in CHATS {
            for command in [read("bob", None), ChatCommand::Send(draft("ann", None))] {
                assert_eq!(source.chat(chat, command.clone()), copy.chat(chat, command));
            }
        }
    });
}

#[test]
fn exports_exchanged_in_place_of_the_log_converge() {
    check(15, prop_oneof![history(2), twin_history()], |(step, turns)| {
        let mut sites = played(step, &turns);
        let exports = sites.each_ref().map(Site::export);
        sites[0].import(&exports[1]);
        sites[1].import(&exports[0]);
        sites.iter().for_each(Site::assert_recount_is_clean);
        come_to_rest(&mut sites);
        assert_same(&sites[0], &sites[1]);
    });
}

/// Two histories of one origin, as when a site is rolled back and then writes alone.
#[test]
fn counts_stay_exact_when_a_rolled_back_site_gets_its_lost_writes() {
    check(10, (history(1), history(1)), |((step, lost), (_, alone))| {
        let [lost, _] = played(step, &lost);
        let mut world = World::new(step, true, |_, _| {});
        world.sites[0].now = lost.now + Span::seconds(1);
        alone.iter().for_each(|turn| world.play(turn, |_, _| {}));
        let [mut site, _] = world.sites;
        let mut peer = Site { now: site.now, ..Site::alone(step) };
        peer.apply(lost.own_facts());
        peer.apply(site.own_facts());
        site.apply(lost.own_facts());
        peer.assert_recount_is_clean();
        // An erasure in one history has yet to take the reactions in the other.
        site.assert_recount_is_clean();
        peer.restart();
        peer.finish_chores();
        site.apply(peer.own_facts());
        peer.assert_recount_is_clean();
        assert_same(&peer, &site);
    });
}

#[test]
fn a_lower_id_sent_after_a_rollback_is_unread_despite_the_lost_read() {
    let (chat, mut lost, mut site) = (CHATS[1], Site::alone(1), Site::alone(1));
    lost.chat(chat, ChatCommand::Send(draft("ann", Some(100)))).unwrap();
    lost.chat(chat, read("bob", None)).unwrap();
    site.now = lost.now + Span::seconds(1);
    site.chat(chat, ChatCommand::Send(draft("ann", Some(50)))).unwrap();
    site.import(&lost.export());

    let audience = Audience::UnreadOf(user("bob"));
    let unread = site.page(chat, PageQuery { audience, ..newest(9) }).unwrap().messages;
    assert_eq!(unread.iter().map(|message| message.id.0).collect::<Vec<_>>(), [50]);
    site.assert_recount_is_clean();
}

#[test]
fn a_base_and_the_log_after_it_restore_the_answers_of_a_moment() {
    check(20, prop_oneof![history(2), twin_history()], |(step, turns)| {
        let mut world = World::new(step, true, |_, _| {});
        let (early, rest) = turns.split_at(turns.len() / 4);
        let (followed_turns, late) = rest.split_at(rest.len() * 2 / 3);
        early.iter().for_each(|turn| world.play(turn, |_, _| {}));
        let mut followed = Followed::from_base(&world.sites[0]);
        followed_turns.iter().for_each(|turn| world.play(turn, |_, _| {}));
        world.settle(&mut |_, _| {});
        let (moment, expected) = (world.sites[0].now, answers(&world.sites[0]));
        late.iter().for_each(|turn| world.play(turn, |_, _| {}));
        followed.catch_up(&world.sites[0]);

        let restored = followed.restore(moment);
        restored.assert_recount_is_clean();
        for (ours, theirs) in answers(&restored).into_iter().zip(expected) {
            assert_eq!(ours, theirs);
        }
    });
}
