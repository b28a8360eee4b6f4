//! Random sales: one home keeps its promises, and two homes' facts obey the law of `apply`.

use fastrand::Rng;
use kidoku_model::cart::{Hold, Status};
use kidoku_model::{Command, Policy, Span, sites};
use proptest::collection::vec;
use proptest::prelude::*;

use super::books::{Books, assert_places_are_exact, assert_stock_is_conserved};
use super::deed::{BUYERS, Deed, ITEMS, opening};
use crate::chat::calls::user;
use crate::follow::Followed;
use crate::property::check;
use crate::site::{Site, converge};

#[derive(Clone, Copy, Debug)]
enum Turn {
    Do(Deed),
    Wait {
        seconds: u64,
    },
    Restart,
    /// Of a buyer, in the site that is not the home if it `is_abroad`.
    Erase {
        buyer: usize,
        is_abroad: bool,
    },
    /// Makes the other site the home by force; with whether the link carries everything first.
    Switch(bool),
}

fn history(deed: fn(&mut Rng) -> Deed) -> impl Strategy<Value = Vec<Turn>> {
    let deed = any::<u64>().no_shrink().prop_map(move |seed| deed(&mut Rng::with_seed(seed)));
    let erasure = (0..2_usize, any::<bool>());
    let turn = prop_oneof![
        40 => deed.prop_map(Turn::Do),
        6 => prop_oneof![1..4_u64, 1..70_u64].prop_map(|seconds| Turn::Wait { seconds }),
        2 => Just(Turn::Restart),
        1 => erasure.prop_map(|(buyer, is_abroad)| Turn::Erase { buyer, is_abroad }),
        4 => any::<bool>().prop_map(Turn::Switch),
    ];
    vec(turn, 0..80)
}

fn open(site: &mut Site) {
    for command in opening() {
        site.cart(command).unwrap();
    }
}

fn play(site: &mut Site, books: &mut Books, number: usize, turn: Turn) {
    site.now = site.now + Span::millis(1);
    match turn {
        Turn::Do(deed) => {
            let reply = deed.command(books, number as u64).map(|command| site.cart(command));
            reply.into_iter().flatten().for_each(|reply| books.record(number, &reply));
        }
        Turn::Wait { seconds } => site.now = site.now + Span::seconds(seconds),
        Turn::Restart => site.restart(),
        Turn::Erase { buyer, .. } => drop(site.run(&Command::Erase(user(BUYERS[buyer]))).unwrap()),
        Turn::Switch(_) => site.forget(),
    }
    site.tick();
}

#[test]
fn one_home_conserves_stock_serves_in_order_and_starts_nothing_twice() {
    check(100, history(Deed::random), |turns| {
        let (mut site, mut books) = (Site::alone(Policy::STEP), Books::default());
        open(&mut site);
        for (number, turn) in turns.into_iter().enumerate() {
            play(&mut site, &mut books, number, turn);
            assert_eq!(assert_stock_is_conserved(&site), 0);
            let shoes = site.requests(ITEMS[0]);
            assert!(shoes.iter().filter_map(|request| request.requested_at).is_sorted());
            let mut behind = shoes.iter().skip_while(|it| it.status != Status::IsQueuing);
            assert!(behind.all(|request| request.requested_at.is_none()), "one jumped the queue");
            for seat in site.requests(ITEMS[1]) {
                let deadline = seat.created_at + Span::seconds(10);
                assert!(seat.requested_at.is_none_or(|start| start < deadline));
                assert!(seat.status != Status::IsQueuing || site.now < deadline);
            }
        }
        // A key that has been forgotten makes a new request.
        assert!(books.double_starts(|_| true).iter().all(|[a, b]| a.born != b.born));
        books.assert_kept(&site, |_| true);
        site.assert_recount_is_clean();
    });
}

#[test]
fn facts_in_any_order_with_any_repeats_give_one_state() {
    check(100, (history(Deed::random_or_count), any::<u64>().no_shrink()), |(turns, seed)| {
        let (mut sites, mut books, mut at) = (Site::pair(2), Books::default(), 0);
        open(&mut sites[0]);
        converge(&mut sites);
        for (number, turn) in turns.into_iter().enumerate() {
            let is_abroad = matches!(turn, Turn::Erase { is_abroad: true, .. });
            let site = &mut sites[at ^ usize::from(is_abroad)];
            play(site, &mut books, number, turn);
            assert_stock_is_conserved(site);
            site.assert_backlog_is_exact();
            if let Turn::Switch(is_linked) = turn {
                if is_linked {
                    converge(&mut sites);
                }
                (sites[1 - at].now, at) = (sites[at].now, 1 - at);
                sites[at].batch(sites::take_over).unwrap();
            }
        }
        // An erasure that has just arrived has yet to be carried out.
        for _ in 0..3 {
            converge(&mut sites);
            sites.iter_mut().for_each(Site::tick);
        }
        converge(&mut sites);
        for site in &sites {
            books.assert_kept(site, |_| true);
            assert_stock_is_conserved(site);
            let told = site.cart_events(0).into_iter().rev().find_map(|event| event.stock);
            assert!(site.item(ITEMS[0]).is_none_or(|item| Some(item.stock) == told));
            for item in ITEMS {
                assert_places_are_exact(site, item);
                let mut erased = site.requests(item).into_iter().filter(|it| it.user.is_none());
                assert!(
                    erased.all(|it| it.status != Status::IsQueuing && it.hold != Some(Hold::Held))
                );
            }
        }

        let mut rng = Rng::with_seed(seed);
        let mut facts: Vec<_> = sites.iter().flat_map(Site::own_facts).collect();
        facts.extend(facts.clone().into_iter().filter(|_| rng.u8(..4) == 0));
        rng.shuffle(&mut facts);
        let [mut shuffled, mut imported, mut follower] = [2; 3].map(Site::alone);
        shuffled.apply(facts);
        imported.import(&sites[0].export());
        follower.replay(&sites[0].log);
        assert!(follower.rows() == sites[0].rows());
        (shuffled.now, imported.now, sites[1].now) = (sites[0].now, sites[0].now, sites[0].now);
        for other in [&sites[1], &shuffled, &imported] {
            other.assert_recount_is_clean();
            assert_eq!(other.cart_answers(&ITEMS, &BUYERS), sites[0].cart_answers(&ITEMS, &BUYERS));
            assert_eq!(other.digests(), sites[0].digests());
        }
    });
}

#[test]
fn a_base_and_the_log_after_it_restore_the_carts_of_a_moment_and_nothing_forgotten() {
    check(60, history(Deed::random_or_count), |turns| {
        let (mut site, mut books) = (Site::alone(2), Books::default());
        open(&mut site);
        let (mut followed, mut moments) = (Followed::from_base(&site), Vec::new());
        for (number, turn) in turns.into_iter().enumerate() {
            play(&mut site, &mut books, number, turn);
            if number == 5 {
                followed = Followed::from_base(&site);
            } else if number % 20 == 19 {
                moments.push((site.now, site.cart_answers(&ITEMS, &BUYERS)));
            }
        }
        followed.catch_up(&site);
        for (moment, expected) in moments {
            let restored = followed.replay(moment);
            restored.assert_recount_is_clean();
            assert_eq!(restored.cart_answers(&ITEMS, &BUYERS), expected);
        }
    });
}
