//! What a shard does when the time that it is handed is unsettled, or goes back.

use kidoku_model::cart::{CartCommand, Executor, ItemPatch, Status};
use kidoku_model::chat::{ChatCommand, PutChat};
use kidoku_model::{Policy, Reply, Span};

use crate::cart::calls::{claim, name, order};
use crate::chat::calls::{draft, newest, user};
use crate::site::Site;

const DAY: u64 = 86_400;

fn put_shoe(site: &mut Site, patch: ItemPatch) {
    site.cart(CartCommand::PutItem(name("shoe"), patch)).unwrap();
}

fn stock(units: &str) -> ItemPatch {
    ItemPatch { stock: serde_json::from_str(units).unwrap(), ..ItemPatch::default() }
}

fn buy(site: &mut Site, buyer: &str) -> Reply {
    site.cart(CartCommand::Register(order(buyer, "shoe", b"key"))).unwrap()
}

#[test]
fn retention_waits_while_the_time_is_unsettled() {
    let mut site = Site::alone(Policy::STEP);
    let retention = Some(Span::seconds(30 * DAY));
    site.chat(
        "room",
        ChatCommand::Put(PutChat {
            members: vec![user("a")],
            meta: None,
            retention,
            default_role: None,
        }),
    )
    .unwrap();
    site.chat("room", ChatCommand::Send(draft("a", None))).unwrap();
    site.now = site.now + Span::seconds(40 * DAY);
    for (is_unsettled, left) in [(true, 1), (false, 0)] {
        site.agenda.is_time_unsettled = is_unsettled;
        site.batch(kidoku_model::tick).unwrap();
        site.tick();
        assert_eq!(site.page("room", newest(9)).unwrap().messages.len(), left);
    }
}

#[test]
fn keys_are_not_forgotten_while_the_time_is_unsettled() {
    let mut site = Site::alone(Policy::STEP);
    put_shoe(&mut site, stock("0"));
    buy(&mut site, "ann");
    site.now = site.now + Span::seconds(8 * DAY);
    for (is_unsettled, left) in [(true, 1), (false, 0)] {
        site.agenda.is_time_unsettled = is_unsettled;
        site.forget();
        assert_eq!(site.requests("shoe").len(), left);
    }
}

#[test]
fn a_sale_keeps_its_rate_when_the_clock_steps_back() {
    for restarts in [false, true] {
        let mut site = Site::alone(Policy::STEP);
        put_shoe(
            &mut site,
            ItemPatch { rate: Some(serde_json::from_str("1").unwrap()), ..stock("9") },
        );
        for buyer in ["ann", "bob", "cat", "dan", "eve"] {
            buy(&mut site, buyer);
        }
        site.tick();
        site.now = site.now - Span::seconds(3_600);
        if restarts {
            site.restart();
        }
        let started = [0; 3].map(|_| {
            site.batch(kidoku_model::tick).unwrap();
            site.now = site.now + Span::seconds(1);
            site.requests("shoe").iter().filter(|it| it.status == Status::Succeeded).count()
        });
        // A new leader does not know when the last request started.
        assert_eq!(started, if restarts { [2, 3, 4] } else { [1, 2, 3] });
    }
}

#[test]
fn requests_taken_by_a_leader_that_was_ahead_are_claimed_at_once() {
    let mut site = Site::alone(Policy::STEP);
    put_shoe(&mut site, ItemPatch { executor: Some(Executor::External), ..ItemPatch::default() });
    buy(&mut site, "ann");
    site.now = site.now - Span::seconds(30);
    site.restart();
    let Ok(Reply::Claimed(claimed)) = site.cart(CartCommand::Claim(claim(9))) else { panic!() };
    assert_eq!(claimed.requests.len(), 1);
}
