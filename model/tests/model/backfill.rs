//! A derived table that is newer than its source rows is filled in steps, and never misleads.

use kidoku_model::cart::{CartCommand, CartQuery, ItemPatch, Lane, Popularity};
use kidoku_model::tables::Table;
use kidoku_model::{Query, Reply};

use crate::cart::calls::name;
use crate::site::Site;

fn put(site: &mut Site, item: &str, is_hot: bool) {
    let patch = ItemPatch { popular: Some(Popularity::Fixed(is_hot)), ..ItemPatch::default() };
    site.cart(CartCommand::PutItem(name(item), patch)).unwrap();
}

fn hot(site: &Site) -> Vec<String> {
    let query = CartQuery::Items { lane: Some(Lane::Hot), after: None, limit: 9 };
    let Ok(Reply::Items(items)) = site.ask(&Query::Cart(query)) else { panic!() };
    items.rows.iter().map(|item| item.item.to_string()).collect()
}

/// Items named `000` onwards, of which three are hot, as a release without the index left them.
fn upgraded(items: usize) -> Site {
    let mut old = Site::alone(2);
    (0..items).for_each(|n| put(&mut old, &format!("{n:03}"), [1, 6, 9].contains(&n)));
    Site::holding(old.rows().into_iter().filter(|(key, _)| key[0] != Table::HotItem as u8))
}

#[test]
fn answers_are_right_while_a_table_is_filled_through_restarts_and_writes() {
    for steps_before_writes in 0..7 {
        let (mut site, mut follower) = (upgraded(10), upgraded(10));
        for _ in 0..steps_before_writes {
            site.batch(kidoku_model::tick).unwrap();
            site.restart();
            assert_eq!(hot(&site), ["001", "006", "009"]);
        }
        for (item, is_hot) in [("000", true), ("001", false), ("008", true), ("009", false)] {
            put(&mut site, item, is_hot);
        }
        assert_eq!(hot(&site), ["000", "006", "008"]);
        site.tick();
        assert_eq!(hot(&site), ["000", "006", "008"]);
        site.assert_recount_is_clean();
        follower.replay(&site.log);
        assert!(follower.rows() == site.rows());
    }
}

#[test]
fn a_step_is_bounded_and_the_filled_table_spares_the_scan() {
    let costs = [20, 500].map(|items| {
        let mut site = upgraded(items);
        let step = site.cost(|site| site.batch(kidoku_model::tick).unwrap());
        site.tick();
        (step, site.cost(|site| hot(site)))
    });
    assert_eq!(costs[0], costs[1]);
}
