//! Histories that once failed, and races that few seeds reach. Each gets all the checks of a random one.

use kidoku_model::cart::HoldMove;
use kidoku_model::sites::sync::Holders;
use kidoku_model::{Home, Origin, Role, Span, Stamp};

use super::play;
use super::turn::Event::{self, *};
use super::turn::Outage::*;
use super::turn::Turn;
use super::world::World;
use crate::cart::deed::Deed;
use crate::follow::Followed;
use crate::site::Site;

const TAKE_OVER: Event = Press(4);
const SETTLE: Event = Run(Nothing, 8);

fn buy(key: u8) -> Event {
    Cart(Deed::NewRequest { buyer: 0, item: 0, key, quantity: 1 })
}

fn supply(stock: u64) -> Event {
    Cart(Deed::Supply { stock, limit: None })
}

fn tell(turns: &[(usize, Event)]) -> World {
    play(true, &Vec::from_iter(turns.iter().map(|(at, event)| Turn(*at, *event))))
}

impl World {
    fn is_in_doubt(&self) -> bool {
        self.state(0).homes.last_forced != Home::default()
    }

    fn held(&self) -> u64 {
        self.datacenters[0].site.item("shoe").unwrap().held
    }
}

#[test]
fn a_takeover_keeps_what_was_shown_and_voids_the_rest() {
    let world = tell(&[(0, buy(1)), (0, Ship(3)), (0, buy(2)), (0, Read), (1, TAKE_OVER)]);
    assert_eq!((world.state(0).homes.current.datacenter, world.held()), (Origin::Second, 1));
}

#[test]
fn a_backup_that_follows_the_old_home_gets_no_void_fact() {
    let world = tell(&[(0, buy(1)), (0, Ship(3)), (0, buy(2)), (1, TAKE_OVER)]);
    let mut followed = Followed::from_base(&Site::alone(2));
    followed.catch_up(&world.datacenters[0].site);
    assert_eq!(
        followed
            .replay(world.datacenters[0].site.now + Span::seconds(60))
            .item("shoe")
            .unwrap()
            .held,
        1
    );
}

#[test]
fn void_rows_make_no_conflict_with_facts_that_come_before_any_greeting() {
    let world = tell(&[(0, supply(5)), (1, TAKE_OVER), (1, supply(6)), (1, Ship(7))]);
    assert_eq!(world.datacenters[0].site.item("shoe").unwrap().stock, 6);
}

#[test]
fn void_rows_make_no_conflict_with_a_reseed_that_comes_before_any_greeting() {
    let world = tell(&[(0, supply(5)), (1, TAKE_OVER), (1, supply(6)), (1, Trim), (1, Ship(7))]);
    assert_eq!((world.reseeds, world.datacenters[0].site.item("shoe").unwrap().stock), (1, 6));
}

#[test]
fn a_late_greeting_does_not_bring_the_old_home_back() {
    let hello = [(1, HangUp), (1, Send(1)), (1, TAKE_OVER), (1, buy(1))];
    let yielded = [(0, HangUp), (0, Send(3)), (1, Send(1)), (0, supply(0)), (0, Ship(3))];
    assert_eq!(tell(&[&hello[..], &yielded].concat()).held(), 1);
}

#[test]
fn a_stalled_home_stands_aside_for_a_standby_that_never_heard_of_its_grant() {
    let world = tell(&[(1, Press(1)), (1, TimeOut), (0, OutliveLink)]);
    assert_eq!(world.state(0).homes.current.datacenter, Origin::Second);
}

#[test]
fn a_takeover_that_was_wiped_out_shows_as_a_forced_home() {
    assert!(tell(&[(1, TAKE_OVER), (1, buy(1)), (1, Wipe)]).is_in_doubt());
}

#[test]
fn a_claim_that_waited_through_a_lost_takeover_is_never_answered() {
    let request = Cart(Deed::NewRequest { buyer: 0, item: 1, key: 1, quantity: 1 });
    let claim = Cart(Deed::Claim { limit: 1, key: None });
    let world = tell(&[
        (0, request),
        (0, Ship(3)),
        (0, claim),
        (1, TAKE_OVER),
        (1, claim),
        (1, Wipe),
        (0, Ship(20)),
    ]);
    assert_eq!(world.callers.books.told.iter().filter(|(_, it)| it.claim.is_some()).count(), 1);
}

#[test]
fn a_handover_that_crosses_a_takeover_does_not_stop_the_new_home() {
    for takeover in [TAKE_OVER, Force] {
        let world = tell(&[
            (0, Elect),
            (1, takeover),
            (1, Mirror(6)),
            (0, HandOver),
            (1, Ship(5)),
            (0, OutliveLink),
        ]);
        assert_eq!(world.state(0).homes.current.datacenter, Origin::Second);
    }
}

#[test]
fn a_reseeded_standby_does_not_trust_a_record_that_names_it() {
    let world = tell(&[(1, TAKE_OVER), (1, buy(1)), (1, Wipe), (0, Run(WayToWitness, 12))]);
    assert!(world.is_in_doubt());
}

#[test]
fn a_home_that_is_wiped_while_alone_shows_as_a_forced_one() {
    assert!(tell(&[(1, Run(Site, 8)), (0, buy(1)), (0, Wipe)]).is_in_doubt());
}

#[test]
fn a_wiped_home_is_forced_if_nobody_vouches_for_the_standbys_copy() {
    assert!(tell(&[(0, buy(1)), (0, Ship(3)), (1, RollBack), (0, Wipe)]).is_in_doubt());
}

#[test]
fn either_site_loses_its_disk_in_sync_and_nothing_is_in_doubt() {
    for (at, loss) in [(0, Wipe), (1, Wipe), (0, RollBack), (1, RollBack)] {
        let world = tell(&[(0, buy(1)), (0, Ship(3)), (at, loss)]);
        assert_eq!((world.is_in_doubt(), world.held()), (false, 1), "{loss:?} at {at}");
    }
}

#[test]
fn a_hold_is_not_forgotten_behind_a_sale_that_turns_out_void() {
    let world = tell(&[
        (0, buy(1)),
        (0, buy(2)),
        (0, Cart(Deed::Hold { back: 0, change: HoldMove::Release })),
        (0, supply(9)),
        (0, Wait { seconds: 70 }),
        (0, PrepareToForget),
        (0, Record),
        (0, Cart(Deed::Hold { back: 2, change: HoldMove::Checkout })),
        (0, Forget),
        (1, TAKE_OVER),
    ]);
    assert_eq!(world.held(), 1);
}

#[test]
fn an_undo_never_shows_an_erased_users_name() {
    let erased = [(0, buy(1)), (0, Ship(3)), (0, Erase { buyer: 0 }), (1, TAKE_OVER)];
    let world = tell(&[&erased[..], &[(1, HangUp), (1, Send(2)), (0, Read)]].concat());
    assert_eq!(world.datacenters[1].site.requests("shoe")[0].user, None);
}

#[test]
fn an_old_copy_brings_back_nothing_that_an_earlier_takeover_made_void() {
    let world = tell(&[
        (0, buy(1)),
        (0, Copy),
        (1, TAKE_OVER),
        (0, SETTLE),
        (1, HandOver),
        (0, SETTLE),
        (0, buy(2)),
        (0, SETTLE),
        (1, TAKE_OVER),
        (0, RollBack),
    ]);
    assert_eq!(world.held(), 1);
}

#[test]
fn an_undo_keeps_what_came_from_the_peer_meanwhile() {
    let restock = |quantity, key| Cart(Deed::Restock { quantity, key });
    let world = tell(&[
        (0, restock(10, 0)),
        (1, Force),
        (0, Run(Outbound, 8)),
        (1, restock(100, 1)),
        (0, Ship(7)),
        (0, TAKE_OVER),
    ]);
    assert_eq!(world.datacenters[1].site.item("shoe").unwrap().stock, 13);
}

#[test]
fn an_old_copy_does_not_take_over_before_it_is_greeted_or_before_it_has_caught_up() {
    for greeting_steps in [0, 2] {
        let rolled_back = [(0, buy(1)), (0, Ship(3)), (1, RollBack), (0, Send(greeting_steps))];
        let world = tell(&[&rolled_back[..], &[(1, TAKE_OVER)]].concat());
        assert_eq!((world.state(0).homes.current.datacenter, world.held()), (Origin::First, 1));
    }
}

#[test]
fn a_grant_lapses_with_a_confirmation() {
    let world = tell(&[(1, Press(1)), (0, buy(1)), (0, Ship(3)), (1, Mirror(3))]);
    assert_eq!((world.state(0).homes.current.datacenter, world.held()), (Origin::First, 1));
}

#[test]
fn a_probe_counts_only_for_the_version_that_was_read_before_it() {
    let fresh = [(0, Elect), (0, Ship(3)), (1, Ship(3))];
    let probed = [(1, Press(1)), (1, TimeOut), (0, Mirror(5)), (0, Ship(3))];
    let world =
        tell(&[&fresh[..], &probed, &[(1, TAKE_OVER), (1, buy(1)), (0, Mirror(8))]].concat());
    assert_eq!((world.state(0).homes.current.datacenter, world.held()), (Origin::Second, 1));
}

#[test]
fn a_standby_does_not_take_over_with_part_of_a_reseed() {
    let world = tell(&[(0, buy(1)), (0, buy(2)), (0, Trim), (0, Ship(2)), (1, TAKE_OVER)]);
    assert_eq!((world.state(0).homes.current.datacenter, world.held()), (Origin::First, 2));
}

#[test]
fn a_record_from_before_a_forced_home_allows_no_takeover() {
    let world = tell(&[(1, Force), (1, Ship(3)), (1, buy(1)), (0, TAKE_OVER)]);
    assert_eq!((world.state(0).homes.current.datacenter, world.held()), (Origin::Second, 1));
}

#[test]
fn a_late_call_means_nothing_to_a_witness_with_a_new_disk() {
    let world = tell(&[(1, Run(Site, 8)), (0, buy(1)), (0, WipeWitness), (0, Stray(9))]);
    assert_eq!(world.held(), 1);
}

#[test]
fn a_half_undoes_only_its_own_share_of_what_a_takeover_made_void() {
    let seat = Cart(Deed::NewRequest { buyer: 0, item: 1, key: 0, quantity: 1 });
    let world =
        tell(&[(0, buy(1)), (0, Ship(3)), (0, seat), (0, buy(2)), (1, Split), (1, TAKE_OVER)]);
    assert_eq!((world.state(0).homes.current.datacenter, world.held()), (Origin::Second, 1));
    assert!(world.datacenters[0].site.item("seat").is_none(), "both items are in one half");
}

#[test]
fn forced_halves_stop_an_old_home_that_has_not_split() {
    let mut world = World::new(true);
    let alone = [(0, HangUp), (1, HangUp), (0, buy(1)), (0, Press(4)), (1, Split), (1, Force)];
    alone.into_iter().for_each(|(at, event)| world.play(Turn(at, event)));
    assert_eq!([0, 1].map(|at| world.role(at)), [Role::Decides; 2]);

    let forced = world.state(1).homes.last_forced;
    let a_moment_later = Home { stamp: Stamp(forced.stamp.0 + 2), ..forced };
    world.write_as_other_half(1, Holders::Only(Origin::Second), a_moment_later);
    world.play(Turn(0, Run(Link, 8)));
    assert_eq!([0, 1].map(|at| world.role(at)), [Role::Unsure, Role::Decides]);
}
