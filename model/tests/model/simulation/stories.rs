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
