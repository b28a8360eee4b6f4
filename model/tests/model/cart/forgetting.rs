//! A request that is still in use keeps only itself from being forgotten.

use fastrand::Rng;
use kidoku_model::cart::{CartCommand, HoldMove, ItemPatch, NewRequest};
use kidoku_model::tables::Table;
use kidoku_model::{Round, Span};
use proptest::collection::vec;
use proptest::prelude::*;

use super::calls::{name, order};
use crate::property::check;
use crate::site::Site;

fn nth(number: usize) -> NewRequest {
    order("ann", "shoe", &number.to_le_bytes())
}

/// Requests that are past `cart.keep`. Those that `is_held` picks still are; the rest failed.
fn aged(is_held: &[bool]) -> Site {
    let mut site = Site::alone(3);
    let shoe = ItemPatch { stock: Some(1_000), ..ItemPatch::default() };
    site.cart(CartCommand::PutItem(name("shoe"), shoe)).unwrap();
    for (number, is_held) in is_held.iter().enumerate() {
        let quantity = if *is_held { 1 } else { 9_999 };
        site.cart(CartCommand::Register(NewRequest { quantity, ..nth(number) })).unwrap();
    }
    site.now = site.now + Span::seconds(61);
    site
}

#[test]
fn only_held_requests_stay_in_any_order_of_facts_and_their_holes_close() {
    check(50, (vec(any::<bool>(), 1..30), any::<u64>().no_shrink()), |(is_held, seed)| {
        let (mut site, mut rng) = (aged(&is_held), Rng::with_seed(seed));
        let mut held: Vec<_> =
            (0..is_held.len()).filter(|n| is_held[*n]).map(|n| nth(n).id).collect();
        let mut sold = 0;
        loop {
            site.forget();
            assert_eq!(site.requests("shoe").len(), held.len() + sold);
            assert!(site.count(Table::Forgotten) <= held.len());

            let mut facts = [site.own_facts(), site.own_facts()].concat();
            rng.shuffle(&mut facts);
            let [mut shuffled, mut imported] = [3; 2].map(Site::alone);
            shuffled.apply(facts);
            imported.import(&site.export());
            assert_eq!([shuffled.digests(), imported.digests()], [site.digests(), site.digests()]);

            if held.is_empty() {
                return site.assert_recount_is_clean();
            }
            rng.shuffle(&mut held);
            for id in held.split_off(held.len() / 2) {
                let change = rng.choice([HoldMove::Checkout, HoldMove::Release]).unwrap();
                sold += usize::from(matches!(change, HoldMove::Checkout));
                site.cart(CartCommand::Hold(id, change)).unwrap();
            }
            site.now = site.now + Span::seconds(61);
        }
    });
}

#[test]
fn a_step_costs_the_same_however_many_are_held() {
    let costs = [20, 400].map(|count| {
        let mut site = aged(&[true, false].repeat(count));
        site.forget();
        let shared = site.state().position();
        site.cost(|site| site.batch(|it| kidoku_model::forget(it, &Round::default(), shared)))
    });
    assert_eq!(costs[0], costs[1]);
}
