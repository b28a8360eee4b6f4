//! Histories worth keeping by name. Playing one checks every promise.

use super::chats::Talk;
use super::conversation::{Act, Remark};
use super::device::Manner;
use super::play;
use super::turn::Event::*;
use super::turn::{Event, Turn};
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
        Turn(TOKYO, Cart(Deed::NewRequest { buyer: 0, item: 1, key: 0, quantity: 1 })),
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
    let order = |buyer| Cart(Deed::NewRequest { buyer, item: 0, key: 0, quantity: 2 });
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

/// Each of the devices makes this many calls, for one change at a time.
fn sync(at: usize, calls: u8) -> Vec<Turn> {
    let manner = Manner { limit: 9, messages: 1, takes_stale: false };
    (0..3).map(|device| Turn(at, Sync { device, calls, manner })).collect()
}

fn at(site: usize, events: &[Event]) -> Vec<Turn> {
    events.iter().map(|event| Turn(site, *event)).collect()
}

fn on_hello(act: Act) -> Event {
    Remark(Remark::On { direct: true, back: 0, user: 1, act })
}

#[test]
fn a_device_hears_of_a_reaction_that_came_with_half_a_reseed_and_then_from_the_log() {
    let react = on_hello(Act::React { reaction: 0, is_on: true });
    for steps in 1..6 {
        let cut_short = at(TOKYO, &[react, Trim, Ship(steps), Untrim]);
        play(&[at(TOKYO, &[Chat(HELLO), Heal]), sync(OSAKA, 9), cut_short].concat());
    }
}

#[test]
fn a_chats_cursor_passes_no_message_that_a_reseed_has_yet_to_bring() {
    // An export goes by id, so it brings the last of these first.
    let sends: Vec<_> = (1..16).rev().map(|id| Chat(Talk::GroupSend { user: 0, id })).collect();
    for steps in 1..6 {
        let part = at(TOKYO, &[Trim, Ship(steps)]);
        play(&[at(TOKYO, &sends), part, sync(OSAKA, 20)].concat());
    }
}

#[test]
fn a_device_gets_what_a_rolled_back_site_with_a_slow_clock_had_passed_over() {
    let shipped = [Copy, Chat(HELLO), Wait { seconds: 5 }, Chat(HELLO), Heal];
    let alone = [RollBack, Skew { seconds: -60 }, Chat(HELLO)];
    play(&[at(TOKYO, &shipped), at(TOKYO, &alone), sync(TOKYO, 9)].concat());
}

#[test]
fn a_device_drops_a_lost_message_that_only_a_chats_own_changes_showed_it() {
    let (shipped, lost) = ([Chat(HELLO), Chat(HELLO), Heal], [Chat(HELLO)]);
    let seen = [at(TOKYO, &shipped), sync(TOKYO, 1), at(TOKYO, &lost), sync(TOKYO, 2)];
    play(&[seen.concat(), at(TOKYO, &[Wipe])].concat());
}

#[test]
fn a_thread_that_moved_to_a_twin_is_followed_only_there() {
    let send = Chat(Talk::Send { user: 0, key: Some(0) });
    let reply = on_hello(Act::Reply { has_key: false, mentions: false });
    play(&[Turn(TOKYO, send), Turn(OSAKA, send), Turn(TOKYO, reply)]);
}

#[test]
fn a_device_that_goes_on_in_a_reseeded_site_misses_no_reaction() {
    let react = on_hello(Act::React { reaction: 0, is_on: true });
    let first = [Chat(HELLO), Heal];
    let later = at(TOKYO, &[Chat(HELLO), Chat(HELLO), Chat(HELLO), Chat(HELLO), Trim]);
    let mut turns = [at(TOKYO, &first), sync(TOKYO, 9), later].concat();
    let react_to_first = Remark(Remark::On {
        direct: true,
        back: 4,
        user: 1,
        act: Act::React { reaction: 1, is_on: true },
    });
    turns.extend(at(TOKYO, &[react_to_first, react, Trim, Heal, Chat(HELLO)]));
    turns.extend(at(OSAKA, &[Chat(HELLO), Heal]));
    play(&[turns, sync(TOKYO, 2), sync(OSAKA, 9)].concat());
}

#[test]
fn a_site_with_a_slow_clock_tells_of_a_lost_write_whose_stamp_would_be_its_next() {
    let shipped = [Turn(TOKYO, Chat(HELLO)), Turn(OSAKA, Chat(HELLO)), Turn(TOKYO, Heal)];
    let lost = at(TOKYO, &[Skew { seconds: -85 }, Chat(HELLO)]);
    let world = play(&[&shipped[..], &lost, &sync(TOKYO, 9), &[Turn(TOKYO, RollBack)]].concat());
    assert!(world.devices.iter().all(|device| device.resets == 1));
}

#[test]
fn a_reply_stays_unsent_when_its_thread_moves_and_both_sites_reseed_at_once() {
    let send = Chat(Talk::Send { user: 0, key: Some(0) });
    let reply = on_hello(Act::Reply { has_key: true, mentions: false });
    let moved = [Turn(OSAKA, send), Turn(TOKYO, Ship(4))];
    let ahead = at(OSAKA, &[Partition, Trim, Ship(1)]);
    let unsent = at(TOKYO, &[on_hello(Act::UnsendReply), Trim]);
    play(&[&at(TOKYO, &[send, reply]), &moved[..], &ahead, &unsent].concat());
}

const KEYED: Event = Chat(Talk::Send { user: 0, key: Some(0) });

fn calls(device: usize, calls: u8, [limit, messages]: [u16; 2], takes_stale: bool) -> Event {
    Sync { device, calls, manner: Manner { limit, messages, takes_stale } }
}

fn to_group(user: usize, id: u64) -> Event {
    Chat(Talk::GroupSend { user, id })
}

#[test]
fn a_listing_that_goes_on_stale_skips_no_chat_whose_last_change_is_earlier_there() {
    let act = Act::React { reaction: 1, is_on: true };
    play(&[
        Turn(TOKYO, to_group(1, 1)),
        Turn(OSAKA, to_group(0, 3)),
        Turn(TOKYO, KEYED),
        Turn(OSAKA, to_group(0, 1)),
        Turn(OSAKA, Chat(Talk::Unsend { back: 0 })),
        Turn(OSAKA, Ship(2)),
        Turn(TOKYO, Remark(Remark::Unban { user: 1 })),
        Turn(TOKYO, Untrim),
        Turn(TOKYO, Remark(Remark::On { direct: false, back: 0, user: 0, act })),
        Turn(TOKYO, Chat(Talk::Send { user: 1, key: Some(1) })),
        Turn(OSAKA, calls(0, 4, [2, 3], true)),
        Turn(TOKYO, Ship(5)),
        Turn(TOKYO, calls(0, 3, [2, 1], true)),
        Turn(OSAKA, calls(0, 5, [3, 3], true)),
    ]);
}

#[test]
fn a_clear_from_half_a_reseed_takes_no_cursor_past_the_hiding_of_history() {
    play(&[
        Turn(TOKYO, Chat(Talk::Send { user: 0, key: Some(1) })),
        Turn(TOKYO, to_group(1, 3)),
        Turn(OSAKA, Chat(Talk::Send { user: 0, key: Some(1) })),
        Turn(OSAKA, on_hello(Act::Reply { has_key: true, mentions: true })),
        Turn(TOKYO, Remark(Remark::HideUpTo { user: 1, id: 2 })),
        Turn(OSAKA, Ship(4)),
        Turn(TOKYO, calls(1, 2, [1, 3], true)),
        Turn(TOKYO, Trim),
        Turn(TOKYO, Chat(Talk::GroupClear { id: 3 })),
        Turn(TOKYO, Crash),
        Turn(TOKYO, Ship(5)),
        Turn(OSAKA, to_group(0, 1)),
        Turn(OSAKA, calls(1, 3, [2, 2], true)),
    ]);
}

#[test]
fn a_loss_that_the_first_greeting_cannot_show_is_not_owed_to_devices_by_a_later_reseed() {
    let act = Act::Reply { has_key: false, mentions: false };
    let reply = Remark(Remark::On { direct: false, back: 0, user: 0, act });
    let patch = Remark(Remark::Patch { key: 1, is_set: true });
    let cut_short = at(TOKYO, &[to_group(1, 1), reply, Trim, Ship(5), patch, Trim, Ship(4)]);
    let send = Chat(Talk::Send { user: 1, key: None });
    let lost = at(OSAKA, &[Copy, send, calls(2, 3, [2, 3], false), RollBack]);
    play(&[cut_short, lost, at(TOKYO, &[Wipe])].concat());
}

#[test]
fn a_device_hears_of_a_loss_though_the_site_is_wiped_before_its_reseed_ends() {
    let first = [Turn(OSAKA, to_group(1, 2)), Turn(TOKYO, Wipe)];
    let lost = at(OSAKA, &[Ship(4), KEYED, calls(0, 2, [2, 2], false), RollBack]);
    let alone = Remark(Remark::Expiring { user: 0, id: 1, seconds: 3 });
    let world = play(&[&first[..], &lost, &at(OSAKA, &[alone, Ship(1), Ship(4), Wipe])].concat());
    assert_eq!(world.devices[0].resets, 1);
}

#[test]
fn half_a_reseed_brings_no_root_that_gave_way_without_its_twin() {
    let act = Act::Reply { has_key: false, mentions: false };
    play(&[
        Turn(TOKYO, KEYED),
        Turn(TOKYO, Remark(Remark::On { direct: true, back: 0, user: 0, act })),
        Turn(OSAKA, KEYED),
        Turn(TOKYO, Copy),
        Turn(OSAKA, Ship(4)),
        Turn(OSAKA, RollBack),
        Turn(TOKYO, Ship(3)),
        Turn(TOKYO, RollBack),
    ]);
}

#[test]
fn half_a_reseed_brings_no_message_that_gave_way_without_its_twin() {
    play(&[
        Turn(TOKYO, KEYED),
        Turn(OSAKA, to_group(0, 1)),
        Turn(OSAKA, Chat(Talk::GroupClear { id: 3 })),
        Turn(TOKYO, Ship(1)),
        Turn(TOKYO, RollBack),
        Turn(TOKYO, KEYED),
        Turn(OSAKA, Ship(6)),
        Turn(TOKYO, Ship(3)),
        Turn(TOKYO, RollBack),
    ]);
}
