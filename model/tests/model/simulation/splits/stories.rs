//! Histories that once failed, and races that few seeds reach. Each gets all the checks of a random one.

use kidoku_model::Command;
use kidoku_model::chat::{ChatCommand, MessageId};

use super::play;
use super::traffic::CHATS;
use super::turn::Event::{self, *};
use super::turn::Turn;
use crate::cart::deed::Deed;
use crate::simulation::device::Manner;

fn tell(turns: impl IntoIterator<Item = (usize, Event)>) {
    play(&Vec::from_iter(turns.into_iter().map(|(at, event)| Turn(at, event))));
}

fn wake(calls: u8) -> Event {
    Sync { device: 0, calls, manner: Manner { limit: 1, messages: 9, takes_stale: false } }
}

/// Each home makes the order its own way, and the order's shard then notes checks of all those lines.
#[test]
fn checks_of_other_shards_lines_outlive_a_split() {
    let order = |lines| Order { order: 0, lines, confirms: Some(true) };
    let quarters = [(0, Split(0)), (0, Split(0)), (0, Split(7)), (0, Heal)];
    let forced = [0, 2, 4, 6].map(|part| (1, TakeOver(part)));
    let orders = [(0, order(0b011)), (0, Carry(30)), (1, order(0b110)), (1, Carry(30)), (0, Heal)];
    let eighths = [0, 1].into_iter().flat_map(|at| [0, 2, 4, 6].map(|part| (at, Split(part))));
    tell(quarters.into_iter().chain(forced).chain(orders).chain(eighths));
}

#[test]
fn chores_that_are_under_way_go_on_in_the_half_that_they_are_about() {
    let clear = |chat: &str| {
        Command::Chat(chat.parse().unwrap(), ChatCommand::Clear { up_to: MessageId(9) })
    };
    let disband = |chat: &str| Command::Chat(chat.parse().unwrap(), ChatCommand::Disband);
    for command in [clear, disband] {
        let writes = CHATS.map(|chat| (0, Write(Box::new(command(chat)))));
        tell(writes.into_iter().chain([(0, Split(0))]));
    }
    tell([(0, Erase { user: 0 }), (0, Split(0)), (0, Step(0, 1)), (0, Split(0))]);
}

#[test]
fn a_device_goes_on_from_the_middle_of_a_listing_that_is_split_twice() {
    tell([(0, wake(1)), (0, Split(0)), (0, wake(1)), (0, Split(0)), (0, wake(1)), (0, Split(7))]);
}

#[test]
fn a_heavy_users_badge_is_right_while_two_splits_are_being_mended() {
    tell([(0, Crowd), (0, Tick), (0, Split(0)), (0, Step(0, 9)), (0, Split(0)), (1, Split(0))]);
}

#[test]
fn queued_and_claimed_requests_are_in_one_half_only() {
    let ask = |key| (0, Cart(Deed::NewRequest { buyer: 0, item: 1, key, quantity: 1 }));
    let claim = (0, Cart(Deed::Claim { limit: 1, key: Some(0) }));
    tell([ask(0), ask(1), claim.clone(), (0, Split(0)), claim]);
}
