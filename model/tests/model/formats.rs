//! The bytes of the log and the tables, which outlive the build that wrote them.
//!
//! Once a format is released its folder in `golden/` never changes, and `upgrade.rs` reads it. A
//! difference then means that a stored type needs a new version: see `format/` in the model.

use std::fmt::Write;
use std::path::Path;

use kidoku_model::cart::{
    CartCommand, Claim, Early, HoldMove, ItemPatch, NewRequest, SaleMove, Status, Transition, Way,
    WhenSoldOut,
};
use kidoku_model::chat::{ChatCommand, Draft, MessageId, Preferences, PutChat};
use kidoku_model::codec::FORMAT;
use kidoku_model::tables::Table;
use kidoku_model::{Command, Policy, Span, sites};

use crate::cart::calls::{claim, name, order, transition};
use crate::cart::deed::opening;
use crate::chat::calls::{draft, edit, json, put, read, user};
use crate::site::{START, Site, converge};

pub fn story() -> Site {
    let mut sites = Site::pair(Policy::STEP);
    let keyed = |id, body| Draft {
        key: Some("k".parse().unwrap()),
        body: Some(json(body)),
        mentions: vec![user("bob")],
        ..draft("ann", Some(id))
    };
    let (members, meta, retention) = (vec![], Some(json("meta")), Some(Span::seconds(60)));
    let wishes = Preferences { muted: Some(true), hidden: Some(true), ..Preferences::default() };
    sites[0].chat("g", put(&["ann", "bob"])).unwrap();
    converge(&mut sites);
    sites[1].chat("g", ChatCommand::Send(keyed(5, "theirs"))).unwrap();
    for command in [
        ChatCommand::Put(PutChat { members, meta, retention, default_role: None }),
        ChatCommand::Send(draft("ann", Some(1))),
        ChatCommand::Send(draft("bob", Some(2))),
        ChatCommand::Send(draft("bob", Some(3))),
        ChatCommand::Send(keyed(4, "ours")),
        edit(MessageId(2), json("edited")),
        read("ann", Some(3)),
        ChatCommand::Unsend(MessageId(3)),
        ChatCommand::Prefer(user("bob"), wishes),
        ChatCommand::Clear { up_to: MessageId(1) },
    ] {
        sites[0].chat("g", command).unwrap();
    }
    converge(&mut sites);
    let [first, _] = sites;
    first
}

/// Both homes of a forced failover sell, restock and run the same request.
pub fn sale() -> Site {
    let mut sites = Site::pair(Policy::STEP);
    let (shoe, seat) = (order("ann", "shoe", b"k"), order("bob", "seat", b"k"));
    opening().into_iter().for_each(|command| drop(sites[0].cart(command)));
    converge(&mut sites);
    sites[1].batch(sites::take_over).unwrap();
    for (site, quantity) in sites.iter_mut().zip([1, 2]) {
        site.policy.carts.hot_per_second = 1;
        let limit = ItemPatch { limit_per_user: Some(Some(9)), ..ItemPatch::default() };
        for command in [
            CartCommand::PutItem(name("shoe"), limit),
            CartCommand::Restock { item: name("shoe"), quantity, key: Some(name("k")) },
            CartCommand::Register(NewRequest { meta: Some(json("meta")), ..shoe.clone() }),
            CartCommand::Hold(shoe.id, HoldMove::Checkout),
            CartCommand::Register(NewRequest {
                quantity: 3,
                ..order("bob", "shoe", &[quantity as u8])
            }),
            CartCommand::Register(seat.clone()),
            CartCommand::Claim(Claim { key: Some(name("k")), ..claim(1) }),
        ] {
            site.cart(command).unwrap();
        }
    }
    sites[0].now = sites[0].now + Span::seconds(30);
    sites[0].batch(kidoku_model::tick).unwrap();
    let (result, reason) = (Some(json("result")), Some(name("reason")));
    let report = Transition { result, reason, is_admin: true, ..transition(Status::Failed) };
    sites[0].cart(CartCommand::Transition(seat.id, report)).unwrap();
    sites[0]
        .cart(CartCommand::Register(NewRequest { quantity: 3, ..order("cat", "shoe", b"k") }))
        .unwrap();
    sites[0].cart(CartCommand::Register(order("cat", "seat", b"k"))).unwrap();
    converge(&mut sites);
    let [first, _] = sites;
    first
}

/// What came after format 1: orders, shipments and returns, a drop, an erasure and a deleted item.
pub fn shop() -> Site {
    let mut site = Site::alone(2);
    let [sold, pinned, gone] = [b"1", b"2", b"3"].map(|key| order("ann", "shoe", key));
    let shoe =
        ItemPatch { on_hand: Some(9), meta: Some(Some(json("meta"))), ..ItemPatch::default() };
    for command in [
        CartCommand::PutItem(name("shoe"), shoe),
        CartCommand::Register(sold.clone()),
        CartCommand::Register(pinned.clone()),
        CartCommand::Register(NewRequest { user: user("cat"), ..gone }),
        CartCommand::Hold(sold.id, HoldMove::Change(3)),
    ] {
        site.cart(command).unwrap();
    }
    site.reserve("paid", "ann", vec![sold.id]).unwrap();
    site.finish_order("paid", true).unwrap();
    site.reserve("unpaid", "ann", vec![pinned.id]).unwrap();
    site.run(&Command::Erase(user("cat"))).unwrap();
    let sale = |way, units| {
        CartCommand::Sale(sold.id, SaleMove { way, quantity: Some(units) }, Some(name("k")))
    };
    let drop = ItemPatch {
        opens_at: Some(Some(START + Span::seconds(60))),
        max_queue_per_user: Some(Some(2)),
        when_sold_out: Some(WhenSoldOut::Wait),
        ..ItemPatch::default()
    };
    let early = |key| NewRequest { source: Some(name("bot")), ..order("bob", "sock", key) };
    let shuffle = ItemPatch { early: Some(Early::Shuffle), ..ItemPatch::default() };
    for command in [
        sale(Way::Ship, 2),
        sale(Way::Return { restocked: false, had_shipped: true }, 1),
        CartCommand::PutItem(name("hat"), ItemPatch::default()),
        CartCommand::DeleteItem(name("hat")),
        CartCommand::PutItem(name("sock"), drop),
        CartCommand::Register(early(b"1")),
        CartCommand::Register(early(b"2")),
        CartCommand::PutItem(name("sock"), shuffle),
    ] {
        site.cart(command).unwrap();
    }
    site
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        write!(text, "{byte:02x}").unwrap();
        text
    })
}

fn assert_golden(name: &str, lines: impl Iterator<Item = String>) {
    let path = Path::new("tests/golden").join(format!("format-{FORMAT}")).join(name);
    let text: String = lines.map(|line| line + "\n").collect();
    if std::env::var_os("UPDATE_GOLDENFILES").is_some_and(|update| update == "1") {
        std::fs::write(&path, &text).unwrap();
    }
    let golden = std::fs::read_to_string(&path).unwrap();
    assert!(text == golden, "{path:?} differs; UPDATE_GOLDENFILES=1 rewrites it");
}

#[test]
fn log_entries_keep_their_bytes() {
    assert_golden("chat_log.hex", story().log.iter().map(|entry| hex(entry.as_bytes())));
    assert_golden("cart_log.hex", sale().log.iter().map(|entry| hex(entry.as_bytes())));
    assert_golden("shop_log.hex", shop().log.iter().map(|entry| hex(entry.as_bytes())));
}

#[test]
fn rows_keep_their_bytes() {
    for (name, site) in
        [("chat_rows.hex", story()), ("cart_rows.hex", sale()), ("shop_rows.hex", shop())]
    {
        let rows = site.rows().into_iter();
        assert_golden(name, rows.map(|(key, row)| format!("{} {}", hex(&key), hex(&row))));
    }
}

#[test]
fn tables_are_listed_in_the_order_of_their_keys() {
    assert!(Table::ALL.iter().map(|table| *table as u8).is_sorted());
}
