//! What the release of format 1 stored means the same today.
//!
//! That release wrote the `.hex` files in `golden/` from the stories in `formats.rs`. It also wrote
//! `histories.rkyv`: the logs of ten two-datacenter histories, and their rows at three moments each.

use fastrand::Rng;
use kidoku_model::cart::{CartCommand, ItemView, RequestView, Status};
use kidoku_model::chat::{ChatCommand, EventKind};
use kidoku_model::codec::{FromBytes, Stored};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::export::{BackupError, BackupReader, BackupWriter};
use kidoku_model::sites::Frame;
use kidoku_model::tables::{Row, Table};
use kidoku_model::{Change, Command, Damage, Entry, Fact, Kind, Origin, Tally};
use proptest::prelude::*;

use crate::cart::calls::{name, order};
use crate::cart::deed::{BUYERS, ITEMS};
use crate::chat::calls::{draft, newest, user};
use crate::chat::laws::answers;
use crate::formats::{sale, story};
use crate::property::check;
use crate::site::Site;

fn unhex(text: &str) -> Vec<u8> {
    (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap())
        .collect()
}

fn golden(name: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("tests/golden/{name}.hex")).unwrap();
    text.lines().map(str::to_owned).collect()
}

fn golden_log(name: &str) -> Vec<Entry> {
    golden(name).iter().map(|line| Entry::parse(unhex(line).into()).unwrap()).collect()
}

fn golden_rows(name: &str) -> Vec<Row> {
    let lines = golden(name);
    let rows = lines.iter().map(|line| line.split_once(' ').unwrap());
    rows.map(|(key, value)| (unhex(key).into(), unhex(value).into())).collect()
}

fn facts(log: &[Entry]) -> Vec<Fact> {
    let records = log.iter().flat_map(Entry::records).map(Result::unwrap);
    records.filter(|record| record.kind != Kind::Note).map(|it| it.fact().unwrap()).collect()
}

fn assert_same(site: &Site, other: &Site) {
    other.assert_recount_is_clean();
    assert_eq!(answers(site), answers(other));
    assert_eq!(site.cart_answers(&ITEMS, &BUYERS), other.cart_answers(&ITEMS, &BUYERS));
    assert_eq!(site.digests(), other.digests());
}

#[test]
fn released_rows_and_logs_give_what_the_same_story_gives_today() {
    let (today, log, mut replayed) = (story(), golden_log("chat_log"), Site::alone(2));
    assert_same(&today, &Site::holding(golden_rows("chat_rows")));
    replayed.replay(&log);
    assert_same(&today, &replayed);
    let events = |log| {
        let events = facts(log).into_iter().filter_map(|fact| fact.event(&today.tables).unwrap());
        events.collect::<Vec<_>>()
    };
    // Format 1 logged a member's settings as no event.
    let mut expected = events(&today.log);
    expected.retain(|event| event.kind != EventKind::MemberUpdated);
    assert_eq!(events(&log), expected);
}

/// It differs from today's in two ways: its sale counts as shipped, and its restocks did not add up.
#[test]
fn released_sale_opens_whole() {
    let (today, old, mut replayed) =
        (sale(), Site::holding(golden_rows("cart_rows")), Site::alone(2));
    replayed.replay(&golden_log("cart_log"));
    assert_same(&old, &replayed);
    for item in ITEMS {
        let expected = today.item(item).unwrap();
        let (shipped, on_hand) = (expected.sold, expected.stock - expected.sold);
        assert_eq!(old.item(item), Some(ItemView { shipped, on_hand, ..expected }));
        assert_eq!(old.requests(item).len(), today.requests(item).len());
        for (old, today) in old.requests(item).into_iter().zip(today.requests(item)) {
            let shipped = today.shipped.map(|_| today.quantity);
            assert_eq!(old, RequestView { shipped, sold_at: None, born: old.born, ..today });
        }
    }
    let lost = ConflictKind::StockOverwritten { item: name("shoe"), lost_stock: 4, kept_stock: 5 };
    assert_eq!(old.conflicts(), [vec![lost], today.conflicts()].concat());
}

#[test]
fn released_log_is_shipped_as_it_is() {
    let (log, [_, mut peer]) = (golden_log("chat_log"), Site::pair(2));
    let mut frame = Frame::after(Tally::default());
    log.iter().for_each(|entry| frame.extend(entry, Origin::First).unwrap());
    peer.batch(|decider| kidoku_model::sites::accept(decider, &frame)).unwrap();
    assert_eq!(peer.state().held[Origin::First], log.last().unwrap().held()[Origin::First]);

    let mut follower = Site::alone(2);
    follower.replay(&peer.log);
    assert!(follower.rows() == peer.rows());
}

/// A log, and the rows that the release had after so many of its entries.
type History = (Vec<Vec<u8>>, Vec<(u32, Vec<(Vec<u8>, Vec<u8>)>)>);

fn holding(rows: &[(Vec<u8>, Vec<u8>)]) -> Site {
    Site::holding(rows.iter().map(|(key, value)| (key[..].into(), value[..].into())))
}

fn histories() -> Vec<History> {
    Vec::from_bytes(&std::fs::read("tests/golden/histories.rkyv").unwrap()).unwrap()
}

#[test]
fn released_queues_keep_their_order_and_tell_it_while_their_index_is_filled() {
    let mut longest = 0;
    for (_, rows) in histories().iter().flat_map(|(_, moments)| moments) {
        let mut site = holding(rows);
        site.policy.step = 1;
        for step in 0..12 {
            for item in ITEMS {
                let mut queued = site.requests(item);
                queued.retain(|request| request.status == Status::IsQueuing);
                longest = longest.max(queued.len());
                for (request, place) in queued.iter().zip(0..) {
                    assert_eq!(site.request(request.id).ahead, Some(place));
                }
                // In a site that is not the home these are refused.
                match (step, queued.last()) {
                    (1, _) => drop(site.cart(CartCommand::Register(order("cat", item, b"")))),
                    (0 | 2, Some(last)) if queued.len() > 2 => {
                        drop(site.cart(CartCommand::Cancel(last.id)))
                    }
                    _ => {}
                }
            }
            site.assert_recount_is_clean();
            site.batch(kidoku_model::tick).unwrap();
        }
    }
    assert!(longest > 2, "{longest}");
}

#[test]
fn converting_and_merging_commute() {
    let histories = histories();
    check(
        40,
        (0..histories.len(), 0..3_usize, any::<u64>().no_shrink()),
        |(history, moment, seed)| {
            let (log, moments) = &histories[history];
            let log: Vec<_> =
                log.iter().map(|it| Entry::parse(it.clone().into()).unwrap()).collect();
            let merged_by_the_release = holding(&moments[2].1);

            // The release merged some facts, and the rest are converted first: with repeats, in any order.
            let (merged, rows) = &moments[moment];
            let (mut rng, mut upgraded) = (Rng::with_seed(seed), holding(rows));
            let mut rest = facts(&log[rng.usize(..=*merged as usize)..]);
            rng.shuffle(&mut rest);
            upgraded.apply(rest);
            assert_same(&merged_by_the_release, &upgraded);

            // Every row is rewritten in today's format.
            let mut rewritten = Site::alone(2);
            rewritten.import(&merged_by_the_release.export());
            assert_same(&merged_by_the_release, &rewritten);
        },
    );
}

#[test]
fn fact_or_backup_of_a_later_version_is_refused_naming_both() {
    let mut fact = Change::Nothing.encode();
    fact[0] += 1;
    assert_eq!(Change::decode(&fact), Err(Damage::Version { found: 3, reads: 2 }));

    let mut header = BackupWriter::header();
    *header.last_mut().unwrap() += 1;
    let Err(BackupError::Unreadable(damage)) = BackupReader::open(&header[..]) else { panic!() };
    assert_eq!(damage, Damage::Version { found: 3, reads: 2 });
}

#[test]
fn erasure_that_was_left_half_done_is_finished() {
    let (mut old, chat) = (Site::alone(2), "dm:ann,bob");
    for id in 1..=9 {
        old.chat(chat, ChatCommand::Send(draft("ann", Some(id)))).unwrap();
    }
    old.begin(&Command::Erase(user("ann"))).unwrap();
    // Format 1 had the chore, but no record of the erasure.
    let rows = old.rows().into_iter().filter(|(key, _)| key[0] != Table::Erased as u8);
    let mut site = Site::holding(rows);
    assert_ne!(site.page(chat, newest(9)).unwrap().messages, []);
    site.tick();
    assert_eq!(site.page(chat, newest(9)).unwrap().messages, []);
}
