//! What two homes of a forced failover did to one item, once the link or a reseed has merged it.

use std::collections::BTreeSet;

use kidoku_model::cart::{CartCommand, ItemPatch};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Policy, Span, sites};
use proptest::collection::vec;
use proptest::prelude::*;

use super::calls::name;
use crate::property::check;
use crate::site::{Site, converge};

const FIRST_STOCK: u64 = 1_000;

/// Each home sets values of its own, so that setting one field in both is a clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Edit {
    /// A key always comes with the same quantity.
    Restock {
        quantity: i64,
        is_keyed: bool,
    },
    Count,
    Limit,
    MaxQueue,
}

impl Edit {
    fn command(self, home: u64) -> CartCommand {
        let (item, none) = (name("shoe"), ItemPatch::default());
        let patch = match self {
            Self::Restock { quantity, is_keyed } => {
                let key = is_keyed.then(|| name(&quantity.to_string()));
                return CartCommand::Restock { item, quantity, key };
            }
            Self::Count => ItemPatch { stock: Some(2_000 + 1_000 * home), ..none },
            Self::Limit => ItemPatch { limit_per_user: Some(Some(1 + home)), ..none },
            Self::MaxQueue => ItemPatch { max_queue: Some(1 + home), ..none },
        };
        CartCommand::PutItem(item, patch)
    }

    fn is_restock(&self) -> bool {
        matches!(self, Self::Restock { .. })
    }
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let restock = (prop_oneof![-3..0_i64, 1..4_i64], any::<bool>())
        .prop_map(|(quantity, is_keyed)| Edit::Restock { quantity, is_keyed });
    let edit = prop_oneof![
        9 => restock,
        1 => Just(Edit::Count),
        1 => Just(Edit::Limit),
        1 => Just(Edit::MaxQueue),
    ];
    vec(edit, 0..7)
}

fn restocked(edits: &[Edit]) -> i64 {
    let mut keys = BTreeSet::new();
    let added = edits.iter().map(|edit| match *edit {
        Edit::Restock { quantity, is_keyed } if !is_keyed || keys.insert(quantity) => quantity,
        _ => 0,
    });
    added.sum()
}

fn last_told(site: &Site) -> Option<u64> {
    site.cart_events(0).into_iter().rev().find_map(|event| event.stock)
}

#[test]
fn restocks_add_up_fields_merge_and_only_clashes_are_conflicts() {
    check(200, ([edits(), edits()], any::<bool>()), |(edits, is_reseeded)| {
        let mut sites = Site::pair(Policy::STEP);
        let shoe = ItemPatch { stock: Some(FIRST_STOCK), ..ItemPatch::default() };
        sites[0].cart(CartCommand::PutItem(name("shoe"), shoe)).unwrap();
        converge(&mut sites);
        sites[1].batch(sites::take_over).unwrap();
        for ((site, edits), home) in sites.iter_mut().zip(&edits).zip(0..) {
            for edit in edits {
                site.now = site.now + Span::millis(1);
                site.cart(edit.command(home)).unwrap();
            }
        }
        if is_reseeded {
            let export = sites[0].export();
            sites[1].import(&export);
            assert_eq!(last_told(&sites[1]), Some(sites[1].item("shoe").unwrap().stock));
        }
        converge(&mut sites);

        let did = |edit| edits.each_ref().map(|edits| edits.contains(&edit));
        let (counted, moved) =
            (did(Edit::Count), edits.each_ref().map(|it| it.iter().any(Edit::is_restock)));
        let clash = [Edit::Count, Edit::Limit, Edit::MaxQueue].map(did).contains(&[true; 2])
            || (counted[0] && moved[1])
            || (counted[1] && moved[0]);
        let last_set = |edit| did(edit).iter().rposition(|did| *did).map(|home| 1 + home as u64);
        let (item, conflicts) = (sites[0].item("shoe").unwrap(), sites[0].conflicts());
        assert_eq!(item.limit_per_user, last_set(Edit::Limit));
        assert_eq!(item.max_queue, last_set(Edit::MaxQueue).unwrap_or(10_000));
        if counted == [false; 2] {
            assert_eq!(item.stock as i64, FIRST_STOCK as i64 + restocked(&edits.concat()));
        }
        assert_eq!(conflicts.len(), usize::from(clash));
        assert!(conflicts.iter().all(|it| matches!(it, ConflictKind::StockOverwritten { .. })));
        for site in &sites {
            assert_eq!((site.item("shoe").as_ref(), &site.conflicts()), (Some(&item), &conflicts));
            assert_eq!(last_told(site), Some(item.stock));
        }

        // The past is settled: what comes later adds to the stock, and to no conflict.
        sites[1].cart(Edit::Restock { quantity: 50, is_keyed: false }.command(1)).unwrap();
        converge(&mut sites);
        assert_eq!(sites[0].item("shoe").unwrap().stock, item.stock + 50);
        assert_eq!(sites[0].conflicts(), conflicts);
    });
}
