//! However a set of facts reaches a replica, the replica ends in the same state.

use fastrand::Rng;
use kidoku_model::chat::{Audience, ChatCommand, ChatQuery, MessageId, PageQuery};
use kidoku_model::{Query, Refusal, Reply, Span};

use super::action::{CHATS, Turn, USERS, history};
use super::calls::{draft, newest, read, user};
use super::world::World;
use crate::property::check;
use crate::site::{Site, converge};

fn played(step: usize, turns: &[Turn]) -> [Site; 2] {
    let mut world = World::new(step, true, |_, _| {});
    for turn in turns {
        world.play(turn, |_, _| {});
    }
    world.sites
}

pub fn answers(site: &Site) -> Vec<Result<Reply, Refusal>> {
    let mut queries = vec![Query::Conflicts { after: None, limit: 1_000 }];
    queries.extend(USERS.map(user).map(Query::Badge));
    queries.extend(USERS.map(user).map(Query::Groups));
    for chat in CHATS {
        let mut asked = vec![
            ChatQuery::Chat,
            ChatQuery::Members { after: None, limit: 9 },
            ChatQuery::Page(PageQuery { with_read_by: true, ..newest(1_000) }),
            ChatQuery::Page(PageQuery { with_unsent: true, ..newest(1_000) }),
        ];
        let unread = USERS.map(user).map(Audience::UnreadOf);
        asked.extend(unread.map(|audience| ChatQuery::Page(PageQuery { audience, ..newest(99) })));
        asked.extend((1..12).map(MessageId).map(ChatQuery::message));
        queries.extend(asked.into_iter().map(|query| Query::Chat(chat.parse().unwrap(), query)));
    }
    queries.iter().map(|query| site.ask(query)).collect()
}

fn assert_same(site: &Site, other: &Site) {
    other.assert_recount_is_clean();
    for (ours, theirs) in answers(site).into_iter().zip(answers(other)) {
        assert_eq!(ours, theirs);
    }
    assert_eq!(site.digests(), other.digests());
}

fn assert_no_twins_show(site: &Site) {
    for chat in CHATS {
        let page = site.page(chat, PageQuery { with_unsent: true, ..newest(1_000) }).unwrap();
        assert!(page.messages.is_sorted_by(|a, b| a.id < b.id));
        let mut keys = std::collections::HashSet::new();
        for message in page.messages.iter().filter(|message| message.key.is_some()) {
            assert!(keys.insert((&message.sender, &message.key)), "{message:?}");
        }
    }
}

#[test]
fn facts_in_any_order_with_any_repeats_give_one_state() {
    check(30, history(2), |(step, turns)| {
        let mut sites = played(step, &turns);
        converge(&mut sites);
        sites[0].assert_recount_is_clean();
        assert_same(&sites[0], &sites[1]);
        assert_no_twins_show(&sites[0]);

        let mut rng = Rng::with_seed(turns.first().map_or(0, |turn| turn.seed));
        let mut facts: Vec<_> = sites.iter().flat_map(Site::own_facts).collect();
        facts.extend(facts.clone().into_iter().filter(|_| rng.u8(..4) == 0));
        rng.shuffle(&mut facts);
        let mut shuffled = Site::alone(step);
        shuffled.apply(facts.drain(..facts.len() / 2));
        shuffled.assert_recount_is_clean();
        shuffled.apply(facts);
        assert_same(&sites[0], &shuffled);
    });
}

#[test]
fn a_follower_gets_the_leaders_very_rows() {
    check(15, history(2), |(step, turns)| {
        for leader in played(step, &turns) {
            let mut follower = Site::new(leader.policy.clone());
            follower.replay(&leader.log);
            assert!(follower.rows() == leader.rows());
        }
    });
}

#[test]
fn an_imported_export_answers_and_decides_as_its_source() {
    check(30, history(2), |(step, turns)| {
        let [mut source, _] = played(step, &turns);
        let mut copy = Site::new(source.policy.clone());
        copy.import(&source.export());
        assert_same(&source, &copy);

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
    check(20, history(2), |(step, turns)| {
        let mut sites = played(step, &turns);
        let exports = sites.each_ref().map(Site::export);
        sites[0].import(&exports[1]);
        sites[1].import(&exports[0]);
        sites.iter().for_each(Site::assert_recount_is_clean);
        converge(&mut sites);
        assert_same(&sites[0], &sites[1]);
    });
}

/// Two histories of one origin, as when a site is rolled back and then writes alone.
#[test]
fn counts_stay_exact_when_a_rolled_back_site_gets_its_lost_writes() {
    check(20, (history(1), history(1)), |((step, lost), (_, alone))| {
        let [lost, _] = played(step, &lost);
        let mut world = World::new(step, true, |_, _| {});
        world.sites[0].now = lost.now + Span::seconds(1);
        alone.iter().for_each(|turn| world.play(turn, |_, _| {}));
        let [mut site, _] = world.sites;
        let mut peer = Site::alone(step);
        peer.apply(lost.own_facts());
        peer.apply(site.own_facts());
        site.apply(lost.own_facts());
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
