//! Histories worth keeping by name. Playing one checks every promise.

use super::chats::Talk;
use super::play;
use super::turn::Event::*;
use super::turn::Turn;
use crate::cart::deed::Deed;

const TOKYO: usize = 0;
const OSAKA: usize = 1;
const HELLO: Talk = Talk::Send { user: 0, key: None };

#[test]
fn what_half_a_reseed_brought_goes_back_to_a_sender_that_lost_it() {
    play(&[
        Turn(TOKYO, Chat(HELLO)),
        Turn(TOKYO, Ship(3)),
        Turn(TOKYO, Wipe),
        Turn(OSAKA, Ship(3)),
        Turn(OSAKA, RollBack),
    ]);
}

#[test]
fn home_does_not_wait_for_a_takeover_that_its_peer_lost() {
    play(&[Turn(OSAKA, TakeOver), Turn(TOKYO, Elect), Turn(TOKYO, Ship(6)), Turn(OSAKA, RollBack)]);
}

#[test]
fn rolled_back_site_with_a_slow_clock_reuses_no_stamp() {
    let edit = Chat(Talk::GroupEdit { id: 1 });
    play(&[
        Turn(OSAKA, Chat(Talk::GroupSend { user: 0, id: 1 })),
        Turn(OSAKA, Skew { seconds: -60 }),
        Turn(OSAKA, Copy),
        Turn(OSAKA, Chat(Talk::Hide { user: 0, hidden: true })),
        Turn(OSAKA, edit),
        Turn(OSAKA, Heal),
        Turn(OSAKA, RollBack),
        Turn(OSAKA, Chat(Talk::Hide { user: 0, hidden: false })),
        Turn(OSAKA, edit),
    ]);
}

#[test]
fn home_that_was_rolled_back_hands_no_request_out_again() {
    let claim = Cart(Deed::Claim { limit: 1, key: None });
    let world = play(&[
        Turn(TOKYO, Cart(Deed::Order { buyer: 0, item: 1, key: 0, quantity: 1 })),
        Turn(TOKYO, Copy),
        Turn(TOKYO, claim),
        Turn(TOKYO, Heal),
        Turn(TOKYO, RollBack),
        Turn(TOKYO, claim),
        Turn(TOKYO, Heal),
        Turn(TOKYO, claim),
    ]);
    assert!(world.books.double_starts(|_| true).is_empty());
}

#[test]
fn what_two_half_reseeds_passed_back_and_forth_reaches_both_sites() {
    play(&[
        Turn(TOKYO, Chat(Talk::Hide { user: 1, hidden: true })),
        Turn(OSAKA, RollBack),
        Turn(TOKYO, Trim),
        Turn(TOKYO, Ship(4)),
        Turn(TOKYO, Wipe),
        Turn(OSAKA, Ship(4)),
        Turn(OSAKA, RollBack),
    ]);
}

#[test]
fn home_handed_over_by_a_reseed_sells_nothing_before_its_end() {
    let order = |buyer| Cart(Deed::Order { buyer, item: 0, key: 0, quantity: 2 });
    let mut turns = vec![Turn(TOKYO, Chat(HELLO)); 12];
    turns.extend([Turn(TOKYO, order(0)), Turn(TOKYO, HandOver), Turn(TOKYO, Trim)]);
    turns.extend([Turn(TOKYO, Ship(1)), Turn(OSAKA, order(1))]);
    assert_eq!(play(&turns).sites[OSAKA].item("shoe").unwrap().held, 2);
}

#[test]
fn a_rolled_back_site_keeps_no_confirmation_of_what_it_lost() {
    play(&super::turn::history(885_761));
}

/// Leaves Osaka with the first two chunks of a reseed.
fn part_of_a_reseed() -> Vec<Turn> {
    let mut turns = vec![Turn(TOKYO, Chat(HELLO)); 20];
    turns.extend([Turn(TOKYO, Trim), Turn(TOKYO, Ship(2))]);
    turns
}

#[test]
fn a_reseed_resumes_after_a_break_or_a_change_of_the_receivers_leader() {
    for trouble in [Partition, Elect, Crash] {
        let rest = vec![Turn(OSAKA, trouble), Turn(TOKYO, Chat(Talk::Unsend { back: 19 }))];
        assert_eq!(play(&[part_of_a_reseed(), rest].concat()).reseeds, 1, "{trouble:?}");
    }
}

#[test]
fn a_reseed_starts_over_for_a_receiver_that_lost_what_it_has_shipped_since() {
    let rest = [Copy, Chat(HELLO), Ship(4), RollBack].map(|event| Turn(OSAKA, event));
    play(&[&part_of_a_reseed(), &rest[..], &[Turn(TOKYO, Ship(40))]].concat());
}

#[test]
fn nothing_that_interrupts_a_reseed_loses_data() {
    for seed in 0..100 {
        play(&[part_of_a_reseed(), super::turn::history(seed)].concat());
    }
}
