//! What buying one item writes.

use kidoku_model::cart::{CartCommand, HoldMove, ItemPatch};
use kidoku_model::tables::Table::{self, *};
use kidoku_model::{Command, Decider, Policy};

use super::calls::{name, order};
use crate::site::Site;

/// The table of each row that a command would put or delete.
fn writes(site: &Site, command: &CartCommand) -> Vec<Table> {
    let mut agenda = kidoku_model::Agenda::rebuild(&site.tables).unwrap();
    let mut decider = Decider::open(&site.tables, &mut agenda, &site.policy, site.now).unwrap();
    kidoku_model::decide(&mut decider, &Command::Cart(command.clone()), true).unwrap();
    assert_eq!(decider.facts(), 1);
    let rows = decider.close().unwrap().unwrap().1.writes;
    let in_table = |table: &Table| {
        std::iter::repeat_n(*table, rows.iter().filter(|(key, _)| key[0] == *table as u8).count())
    };
    Table::ALL.iter().filter(|table| **table != State).flat_map(in_table).collect()
}

#[test]
fn a_hold_and_its_checkout_are_one_fact_each_and_write_only_what_changes() {
    let (mut site, buy) = (Site::alone(Policy::STEP), order("ann", "shoe", b"k"));
    let shoe = ItemPatch { stock: Some(9), ..ItemPatch::default() };
    site.cart(CartCommand::PutItem(name("shoe"), shoe)).unwrap();
    let checkout = CartCommand::Hold(buy.id, HoldMove::Checkout);
    for (command, mut expected) in [
        (CartCommand::Register(buy), vec![Request, Totals, Taken, Held, ItemRequest, Age, Owned]),
        (checkout, vec![Request, Totals, Held, Age]),
    ] {
        expected.sort_by_key(|table| *table as u8);
        assert_eq!(writes(&site, &command), expected);
        site.cart(command).unwrap();
    }
}
