//! What calls cost, in rows touched.

use kidoku_model::chat::{
    Audience, Bounds, ChatChange, ChatCommand, ChatQuery, Draft, MessageId, PageQuery, Preferences,
};
use kidoku_model::tables::Table;
use kidoku_model::{Change, Command, Policy, Query, Records, Reply, Step, User};

use super::calls::{draft, newest, put, read, user};
use crate::site::Site;

const MANY: u64 = 4_000;

pub fn run_together(site: &mut Site, commands: impl Iterator<Item = Command>) {
    site.batch(|decider| {
        for command in commands {
            kidoku_model::decide(decider, &command, true).unwrap();
        }
    });
}

pub fn run_all(site: &mut Site, commands: impl Iterator<Item = ChatCommand>) {
    run_together(site, commands.map(|command| Command::Chat("g".parse().unwrap(), command)));
}

pub fn group(members: u64, messages: u64) -> Site {
    let mut site = Site::alone(Policy::STEP);
    site.chat("g", put(&["ann", "bob", "cat"])).unwrap();
    let join = |n| ChatCommand::Join { user: user(&format!("user{n}")), history: true };
    run_all(&mut site, (3..members).map(join));
    run_all(&mut site, (1..=messages).map(|id| ChatCommand::Send(draft("ann", Some(id)))));
    site
}

fn assert_pages_are_cheap(site: &mut Site, left: u64) {
    let from_start = Bounds::Between { after: Some(MessageId::NONE), before: None };
    for query in [
        newest(50),
        PageQuery { bounds: from_start, ..newest(50) },
        PageQuery { bounds: Bounds::Around(MessageId(MANY / 3)), ..newest(50) },
        PageQuery { audience: Audience::UnreadOf(user("bob")), ..newest(50) },
    ] {
        let cost = site.cost(|site| {
            let messages = site.page("g", query.clone()).unwrap().messages;
            assert_eq!(messages.iter().map(|message| message.id.0).collect::<Vec<_>>(), [left]);
        });
        assert!(cost <= 10, "{query:?} touched {cost} rows");
    }
}

fn unsend_all_but(left: u64, arrange: impl FnOnce(&mut [u64])) {
    let mut site = group(3, MANY);
    let mut ids: Vec<_> = (1..=MANY).filter(|id| *id != left).collect();
    arrange(&mut ids);
    let unsends = ids.into_iter().map(MessageId).map(ChatCommand::Unsend);
    let cost = site.cost(|site| run_all(site, unsends));
    assert!(cost < 40 * MANY as usize, "the unsends touched {cost} rows");
    assert_pages_are_cheap(&mut site, left);
}

#[test]
fn a_page_skips_thousands_unsent_oldest_first() {
    unsend_all_but(1, |_| {});
}

#[test]
fn a_page_skips_thousands_unsent_newest_first() {
    unsend_all_but(1, <[u64]>::reverse);
}

#[test]
fn a_page_skips_thousands_unsent_at_random() {
    unsend_all_but(MANY / 2, |ids| fastrand::Rng::with_seed(1).shuffle(ids));
}

#[test]
fn a_page_skips_thousands_that_were_cleared() {
    let mut site = group(3, MANY);
    site.chat("g", ChatCommand::Clear { up_to: MessageId(MANY - 1) }).unwrap();
    assert_pages_are_cheap(&mut site, MANY);
}

#[test]
fn everyday_calls_cost_the_same_in_a_big_chat_as_in_a_small_one() {
    let costs = |members, messages: u64| {
        let mut site = group(members, messages);
        let mentions: Vec<User> = vec![user("bob")];
        let commands = [
            ChatCommand::Send(Draft { mentions, ..draft("ann", None) }),
            read("bob", Some(2)),
            read("bob", Some(messages - 2)),
            read("cat", None),
            ChatCommand::Unsend(MessageId(5)),
            ChatCommand::Join { user: user("dan"), history: false },
        ];
        commands.map(|command| {
            [
                site.cost(|site| site.chat("g", command).unwrap()),
                site.cost(|site| site.ask_chat("g", ChatQuery::Member(user("bob"))).unwrap()),
                site.cost(|site| site.ask(&Query::Badge(user("cat"))).unwrap()),
                site.cost(|site| site.page("g", newest(5)).unwrap()),
            ]
        })
    };
    assert_eq!(costs(1_000, MANY), costs(3, 20));
}

#[test]
fn a_late_message_costs_the_same_however_much_is_unread() {
    let costs = |unread: u64| {
        let mut site = group(3, 0);
        let send = |id| ChatCommand::Send(draft("ann", Some(id)));
        let late = Draft { mentions: vec![user("bob")], ..draft("ann", Some(1)) };
        let story = [send(2), read("bob", None)].into_iter().chain((3..unread).map(send));
        run_all(&mut site, story.chain([ChatCommand::Send(late)]));
        let page = PageQuery { audience: Audience::UnreadOf(user("bob")), ..newest(5) };
        [
            site.cost(|site| site.ask(&Query::Badge(user("bob"))).unwrap()),
            site.cost(|site| site.page("g", page).unwrap()),
            site.cost(|site| site.chat("g", read("bob", Some(4))).unwrap()),
        ]
    };
    assert_eq!(costs(MANY), costs(20));
}

#[test]
fn a_count_costs_the_same_however_much_history_is_filled_in() {
    let cost = |older: u64| {
        let mut site = group(3, 0);
        let named = Draft { mentions: vec![user("bob")], ..draft("ann", Some(MANY)) };
        let history = (1..older).map(|id| ChatCommand::Send(draft("ann", Some(id))));
        run_all(
            &mut site,
            [ChatCommand::Send(named), read("bob", None)].into_iter().chain(history),
        );
        site.cost(|site| site.ask(&Query::Badge(user("bob"))).unwrap())
    };
    assert_eq!(cost(MANY), cost(20));
}

#[test]
fn a_step_of_a_members_call_costs_the_same_however_many_unsends_they_are_behind() {
    let dearest_steps = |unsent: u64| {
        let mute = Preferences { muted: Some(true), ..Preferences::default() };
        let calls = [
            (read("bob", Some(3 * unsent + 1)), unsent - 1),
            (ChatCommand::Prefer(user("bob"), mute), unsent),
            (ChatCommand::Join { user: user("bob"), history: true }, unsent),
        ];
        calls.map(|(command, unread)| {
            let mut site = group(3, 4 * unsent);
            site.chat("g", read("bob", Some(3 * unsent))).unwrap();
            run_all(&mut site, (1..=unsent).map(MessageId).map(ChatCommand::Unsend));
            let mut step = Step::Then(Command::Chat("g".parse().unwrap(), command));
            let mut dearest = 0;
            while let Step::Then(command) = &step {
                let command = command.clone();
                dearest = dearest.max(site.cost(|site| step = site.begin(&command).unwrap()));
            }
            assert!(matches!(step, Step::Done(Reply::Member(member)) if member.unread == unread));
            site.assert_recount_is_clean();
            dearest
        })
    };
    let step = Policy::STEP as u64;
    assert_eq!(dearest_steps(5 * step), dearest_steps(3 * step));
}

#[test]
fn a_page_of_history_costs_what_the_newest_does() {
    let mut site = group(3, 100);
    let bounds = Bounds::Between { after: None, before: Some(MessageId(50)) };
    let [older, newest] = [PageQuery { bounds, ..newest(5) }, newest(5)]
        .map(|query| site.cost(|site| site.page("g", query).unwrap()));
    assert_eq!(older, newest);
}

fn unread_of_bob(site: &Site) -> u64 {
    let Ok(Reply::Member(bob)) = site.ask_chat("g", ChatQuery::Member(user("bob"))) else {
        panic!()
    };
    bob.unread
}

#[test]
fn only_the_first_count_after_many_unsends_goes_through_them() {
    for unsent in [MANY / 4, MANY / 2] {
        let mut site = group(3, MANY * 3 / 4);
        site.chat("g", read("bob", Some(MANY / 2))).unwrap();
        run_all(&mut site, (1..=unsent).map(MessageId).map(ChatCommand::Unsend));
        assert_eq!(unread_of_bob(&site), MANY / 4);
        site.chat("g", ChatCommand::Unsend(MessageId(MANY / 2 + 1))).unwrap();
        site.chat("g", ChatCommand::Send(draft("bob", None))).unwrap();
        let cost = site.cost(|site| assert_eq!(unread_of_bob(site), MANY / 4 - 1));
        assert!(cost < 100, "the second count touched {cost} rows");
    }
}

#[test]
fn a_read_after_an_import_of_lower_ids_goes_in_bounded_steps() {
    for above in [2, MANY] {
        let (mut site, first) = (group(3, 0), 10 * MANY);
        let send = |id| ChatCommand::Send(draft("ann", Some(id)));
        site.chat("g", send(first)).unwrap();
        site.chat("g", read("bob", None)).unwrap();
        run_all(
            &mut site,
            (first + 1..=first + above).chain(1..=MANY).chain([first * 2]).map(send),
        );
        let mut next = Some(Command::Chat("g".parse().unwrap(), read("bob", Some(first + 1))));
        while let Some(command) = next.take() {
            let cost = site.cost(|site| {
                if let Step::Then(command) = site.begin(&command).unwrap() {
                    next = Some(command);
                }
            });
            assert!(cost < 10 * Policy::STEP, "a step touched {cost} rows");
        }
        assert_eq!(unread_of_bob(&site), above);
        site.assert_recount_is_clean();
    }
}

#[test]
fn clears_of_ever_lower_ids_leave_the_head_no_larger() {
    let head_bytes = |clears: u64| {
        let mut site = group(3, 0);
        for id in (1..=clears).rev() {
            site.chat("g", ChatCommand::Send(draft("ann", Some(id)))).unwrap();
            site.chat("g", ChatCommand::Clear { up_to: MessageId(id) }).unwrap();
        }
        site.rows().into_iter().find(|(key, _)| key[0] == Table::Head as u8).unwrap().1.len()
    };
    assert_eq!(head_bytes(1), head_bytes(50));
}

#[test]
fn importing_a_member_of_a_group_made_again_costs_the_same_however_much_is_unread() {
    let cost = |unread: u64| {
        let mut site = group(3, 0);
        site.chat("g", ChatCommand::Disband).unwrap();
        site.chat("g", put(&["ann", "bob"])).unwrap();
        run_all(&mut site, (1..=unread).map(|id| ChatCommand::Send(draft("ann", Some(id)))));
        site.chat("g", read("bob", Some(1))).unwrap();
        let chunks = site.export();
        let facts = chunks.iter().flat_map(Records::iter).map(|it| it.unwrap().fact().unwrap());
        let (members, rest): (Vec<_>, _) =
            facts.partition(|fact| matches!(fact.change, Change::Chat(_, ChatChange::Member(..))));
        let mut copy = Site::alone(Policy::STEP);
        copy.apply(rest);
        let cost = copy.cost(|copy| copy.apply(members));
        assert_eq!(unread_of_bob(&copy), unread - 1);
        cost
    };
    assert_eq!(cost(500), cost(50));
}
