//! Those who come before an opening: their order, and what they cost.

use kidoku_model::cart::{
    CartCommand, Claim, Early, Executor, ItemPatch, NewRequest, Rate, Status, WhenSoldOut,
};
use kidoku_model::{Command, Policy, Span, Uid};

use super::calls::{claim, name, order};
use crate::site::{START, Site};

fn put(site: &mut Site, patch: ItemPatch) {
    site.cart(CartCommand::PutItem(name("shoe"), patch)).unwrap();
}

fn buyer(number: u64, seed: u64) -> NewRequest {
    NewRequest { seed, ..order(&format!("buyer{number}"), "shoe", b"") }
}

/// An item that opens in a minute, and its early buyers, who come over half of that.
fn drop_of(buyers: u64, seed: u64, terms: ItemPatch) -> Site {
    let mut site = Site::alone(Policy::STEP);
    let opens_at = Some(Some(START + Span::seconds(60)));
    put(&mut site, ItemPatch { opens_at, max_queue: Some(buyers + 9), ..terms });
    for number in 0..buyers {
        site.now = site.now + Span(30_000_000 / buyers);
        site.cart(CartCommand::Register(buyer(number, seed))).unwrap();
    }
    site
}

fn early(early: Early) -> ItemPatch {
    ItemPatch { early: Some(early), ..ItemPatch::default() }
}

/// Opens the doors to a paused item, lets two latecomers in, and returns everyone's place.
fn places(mut site: Site, buyers: u64) -> Vec<u64> {
    site.tick();
    site.restart();
    let (rate, stock) = (Some(Some(Rate(0))), Some(buyers / 2));
    put(&mut site, ItemPatch { opens_at: Some(None), rate, stock, ..ItemPatch::default() });
    for late in buyers..buyers + 2 {
        site.cart(CartCommand::Register(buyer(late, 0))).unwrap();
    }
    let ids: Vec<Uid> = (0..buyers + 2).map(|number| buyer(number, 0).id).collect();
    let places: Vec<_> = ids.iter().map(|id| site.request(*id).ahead.unwrap()).collect();
    let mut sorted = places.clone();
    sorted.sort();
    assert!(sorted.into_iter().eq(0..buyers + 2));
    assert_eq!(places[buyers as usize..], [buyers, buyers + 1]);

    put(&mut site, ItemPatch { rate: Some(None), ..ItemPatch::default() });
    site.tick();
    for (id, place) in ids.iter().zip(&places) {
        assert_eq!(site.request(*id).status == Status::Succeeded, *place < buyers / 2);
    }
    site.assert_recount_is_clean();
    places
}

#[test]
fn a_shuffle_gives_each_early_buyer_every_place_alike() {
    let mut tally = [[0; 3]; 3];
    for seed in 0..90 {
        let site = drop_of(3, seed, early(Early::Shuffle));
        assert_eq!(site.request(buyer(0, 0).id).ahead, None);
        for (row, place) in tally.iter_mut().zip(places(site, 3)) {
            row[place as usize] += 1;
        }
    }
    assert!(tally.iter().flatten().all(|times| (18..=42).contains(times)), "{tally:?}");
}

#[test]
fn changing_early_reorders_those_who_already_wait() {
    let [in_order, shuffled] =
        [Early::InOrder, Early::Shuffle].map(|it| places(drop_of(30, 7, early(it)), 30));
    assert!(in_order.is_sorted() && !shuffled.is_sorted());
    for (from, to, expected) in
        [(Early::InOrder, Early::Shuffle, shuffled), (Early::Shuffle, Early::InOrder, in_order)]
    {
        let mut site = drop_of(30, 7, early(from));
        site.policy.step = 4;
        put(&mut site, early(to));
        site.restart();
        assert_eq!(places(site, 30), expected);
    }
}

/// More than any one batch below may touch, and a fraction of what the whole queue would.
const BUYERS: u64 = 1_500;
const MOST_ROWS: usize = 4_000;

/// Does all that is due, and checks the cost of each batch.
fn tick_in_steps(site: &mut Site) {
    while site.agenda.due(&site.state(), &site.policy) <= site.now {
        let cost = site.cost(|site| site.batch(kidoku_model::tick).unwrap());
        assert!(cost < MOST_ROWS, "a batch touched {cost} rows");
    }
}

fn crowd(terms: ItemPatch) -> Site {
    let mut site = drop_of(BUYERS, 1, terms);
    site.policy.step = 50;
    // Their ten seconds pass before the opening.
    site.now = START + Span::seconds(59);
    tick_in_steps(&mut site);
    assert_eq!(site.item("shoe").unwrap().queued, BUYERS);
    site
}

#[test]
fn a_crowd_is_served_in_bounded_steps_and_is_told_its_places_cheaply() {
    let mut site = crowd(ItemPatch { stock: Some(100), ..early(Early::InOrder) });
    assert!(site.cost(|site| site.request(buyer(0, 0).id)) < 300);
    let reorder = Command::Cart(CartCommand::PutItem(name("shoe"), early(Early::Shuffle)));
    assert!(site.cost(|site| site.begin(&reorder).unwrap()) < MOST_ROWS);
    tick_in_steps(&mut site);
    let sooner = ItemPatch { opens_at: Some(None), ..ItemPatch::default() };
    assert!(site.cost(|site| put(site, sooner)) < 20);
    assert!(site.cost(|site| site.request(buyer(0, 0).id).ahead.unwrap()) < 300);
    tick_in_steps(&mut site);
    let item = site.item("shoe").unwrap();
    assert_eq!((item.held, item.queued), (100, 0));
}

#[test]
fn a_crowd_whose_waits_end_at_one_moment_times_out_in_bounded_steps() {
    for executor in [Executor::Stock, Executor::External] {
        let (executor, when_sold_out) = (Some(executor), Some(WhenSoldOut::Wait));
        let mut site = crowd(ItemPatch { executor, when_sold_out, ..ItemPatch::default() });
        site.now = START + Span::seconds(70);
        let claim = CartCommand::Claim(Claim { seed: 1, ..claim(9) });
        assert!(site.cost(|site| site.cart(claim).unwrap()) < MOST_ROWS);
        tick_in_steps(&mut site);
        assert_eq!(site.item("shoe").unwrap().queued, 0);
        assert_eq!(site.request(buyer(BUYERS - 1, 0).id).status, Status::TimedOut);
    }
}
