//! Faults that orders once had, each as the shortest story that shows it.

use kidoku_model::cart::{Hold, HoldMove, OrderStatus};
use kidoku_model::{Code, Span};

use super::caller::{Outcome, SHARDS};
use super::shop::{Call, Shop};
use super::turn::{Event, Turn};

/// More commands than any call here takes.
const ALL: u8 = 40;

fn reserve(order: usize, lines: u8) -> Call {
    Call::Place { order, lines, confirm: false, seconds: 200 }
}

fn buy(order: usize, lines: u8) -> Call {
    Call::Place { order, lines, confirm: true, seconds: 200 }
}

fn cancel(order: usize) -> Call {
    Call::Finish { order, confirms: false }
}

fn confirm(order: usize) -> Call {
    Call::Finish { order, confirms: true }
}

impl Shop {
    /// Begins a call, and carries this many of its commands.
    fn start(&mut self, at: usize, call: Call, commands: u8) -> usize {
        let call = self.begin(at, call);
        self.advance(call, commands);
        call
    }

    fn outcome(&self, call: usize) -> &Outcome {
        self.calls[call].1.outcome.as_ref().unwrap()
    }

    fn status(&self, order: usize, at: usize) -> Option<OrderStatus> {
        self.order(order, at).map(|order| order.status)
    }

    /// The second datacenter takes over, with what has been shipped to it.
    fn force(&mut self) {
        self.set_cut(true);
        (0..SHARDS).for_each(|shard| self.take_over(shard, 1));
    }

    fn do_tasks(&mut self, at: usize) {
        (0..SHARDS).for_each(|shard| self.play(Turn(at, Event::Tasks(shard, ALL))));
    }
}

#[test]
fn a_slow_repeat_that_found_a_line_taken_does_not_cancel_the_order() {
    let mut shop = Shop::new();
    shop.start(0, reserve(1, 0b1), ALL);
    let slow = shop.start(0, reserve(0, 0b1), 3);
    shop.start(0, cancel(1), ALL);
    shop.start(0, reserve(0, 0b1), ALL);
    shop.advance(slow, ALL);
    assert_eq!(shop.status(0, 0), Some(OrderStatus::Reserved));
    shop.reunite();
}

#[test]
fn a_call_that_gave_up_its_attempt_did_not_make_the_next() {
    let mut shop = Shop::new();
    shop.start(0, reserve(1, 0b1), ALL);
    let slow = shop.start(0, reserve(0, 0b1), 4);
    shop.start(0, cancel(1), ALL);
    let quick = shop.start(0, reserve(0, 0b1), ALL);
    shop.advance(slow, ALL);
    let is_new = |call| matches!(shop.outcome(call), Ok(Some(reply)) if reply.is_new);
    assert_eq!([slow, quick].map(is_new), [false, true]);
}

#[test]
fn an_order_that_was_shown_as_expired_stays_so_when_the_clock_goes_back() {
    let mut shop = Shop::new();
    shop.start(0, reserve(0, 0b11), ALL);
    shop.wait(201);
    let late = shop.start(0, cancel(0), ALL);
    assert_eq!(shop.outcome(late).as_ref().unwrap_err().code, Code::InvalidTransition);
    assert_eq!(shop.line(1, 0).order, None);
    shop.clocks[0] = shop.clocks[0] - Span::seconds(30);
    shop.start(0, confirm(0), ALL);
    assert_eq!(shop.status(0, 0), Some(OrderStatus::Expired));
}

/// The first datacenter, whose clock is ahead, sold line 1 under order 0. Only that reached the second.
fn after_losing_an_order() -> Shop {
    let mut shop = Shop::new();
    shop.play(Turn(0, Event::Skew { seconds: 60 }));
    shop.start(0, buy(0, 0b110), ALL);
    shop.ship(1, 0, usize::MAX);
    shop.force();
    shop.do_tasks(1);
    assert_eq!(shop.incomplete(0, 1), [shop.lines[1]]);
    shop
}

#[test]
fn an_order_that_was_lost_comes_back_with_its_user() {
    let mut shop = after_losing_an_order();
    shop.reunite();
    assert!(shop.order(0, 1).unwrap().user.is_some());
    assert_eq!(shop.incomplete(0, 1), []);
}

#[test]
fn a_repeat_completes_an_order_that_was_lost_whatever_the_clocks_say() {
    let mut shop = after_losing_an_order();
    shop.start(1, buy(0, 0b110), ALL);
    assert_eq!(shop.status(0, 1), Some(OrderStatus::Confirmed));
    assert_eq!(shop.incomplete(0, 1), []);
    shop.reunite();
}

#[test]
fn a_line_that_was_sold_under_a_lost_order_does_not_vouch_for_another_users() {
    let mut shop = after_losing_an_order();
    let call = shop.start(1, reserve(0, 0b10_0010), ALL);
    assert_eq!(shop.outcome(call).as_ref().unwrap_err().code, Code::LinesNotHeld);
    assert_eq!(shop.line(5, 1).hold, Some(Hold::Held));
    shop.reunite();
}

#[test]
fn a_slow_report_does_not_hide_an_incomplete_order() {
    let mut shop = Shop::new();
    shop.force();
    let slow = shop.start(1, buy(0, 0b10), 4);
    shop.wait(1);
    shop.play(Turn(0, Event::Hold { line: 1, change: HoldMove::Checkout }));
    shop.set_cut(false);
    shop.ship_all();
    shop.do_tasks(1);
    assert_eq!(shop.incomplete(0, 1), [shop.lines[1]]);
    shop.advance(slow, ALL);
    shop.reunite();
    assert_eq!(shop.incomplete(0, 1), [shop.lines[1]]);
}

#[test]
fn a_shard_that_was_handed_over_in_time_checks_its_orders_too() {
    let mut shop = Shop::new();
    shop.hand_over(0, 0);
    shop.ship_all();
    shop.start(1, buy(0, 0b11), ALL);
    shop.go_on_alone(1);
    assert_eq!(shop.line(1, 1).hold, Some(Hold::Sold));
}

#[test]
fn a_slow_sale_under_an_attempt_that_gave_way_is_listed() {
    let mut shop = Shop::new();
    shop.force();
    let slow = shop.start(1, buy(0, 0b10), 3);
    shop.calls[slow].1.crash(false);
    shop.start(0, buy(0, 0b100), ALL);
    shop.set_cut(false);
    shop.ship_all();
    shop.do_tasks(1);
    assert_eq!(shop.line(1, 1).order, None);
    shop.reunite();
    assert_eq!(shop.incomplete(0, 1), [shop.lines[1]]);
}

#[test]
fn an_erasure_reaches_an_attempt_that_comes_back() {
    let mut shop = Shop::new();
    shop.start(0, buy(0, 0b10), 1);
    shop.ship_all();
    shop.force();
    shop.advance(0, ALL);
    shop.erase(0, 1);
    shop.do_tasks(1);
    shop.start(1, reserve(0, 0b100), ALL);
    shop.reunite();
    let order = shop.order(0, 1).unwrap();
    assert_eq!((order.status, order.user), (OrderStatus::Confirmed, None));
}

#[test]
fn an_erased_users_line_is_released_once_its_order_lets_go() {
    let mut shop = Shop::new();
    shop.start(0, reserve(0, 0b10), ALL);
    shop.erase(1, 0);
    shop.start(0, cancel(0), ALL);
    shop.reunite();
    assert_eq!(shop.line(1, 0).hold, Some(Hold::Released));
}

#[test]
fn an_erasure_in_the_other_datacenter_releases_holds() {
    let mut shop = Shop::new();
    shop.erase(1, 1);
    shop.reunite();
    assert_eq!([1, 4].map(|line| shop.line(line, 0).hold), [Some(Hold::Released); 2]);
}

#[test]
fn an_old_home_that_is_handed_back_a_shard_at_a_time_lists_what_it_lost() {
    let mut shop = Shop::new();
    shop.force();
    shop.start(0, buy(0, 0b10), ALL);
    shop.play(Turn(1, Event::Hold { line: 1, change: HoldMove::Checkout }));
    shop.set_cut(false);
    for shard in 0..SHARDS {
        shop.hand_over(shard, 1);
        shop.ship(shard, 1, usize::MAX);
        shop.do_tasks(0);
    }
    shop.reunite();
    assert_eq!(shop.incomplete(0, 0), [shop.lines[1]]);
}

#[test]
fn only_a_lookup_that_finds_no_order_asks_to_catch_up() {
    let mut shop = Shop::new();
    let is_missing = |shop: &Shop| {
        shop.find(0, 1).is_err_and(|refusal| refusal.code == Code::OrderNotFound && refusal.stale)
    };
    assert!(is_missing(&shop));
    let placing = shop.start(0, reserve(0, 0b11), 1);
    shop.ship_all();
    for order in [0, 1] {
        let early = shop.start(1, confirm(order), ALL);
        let refusal = shop.outcome(early).as_ref().unwrap_err();
        assert_eq!((refusal.code, refusal.stale), (Code::OrderNotFound, false));
    }
    shop.advance(placing, ALL);
    assert!(is_missing(&shop), "the other datacenter has heard only of the attempt");
    shop.ship_all();
    assert_eq!(shop.status(0, 1), Some(OrderStatus::Reserved));
}

#[test]
fn a_sale_under_an_attempt_that_arrives_and_loses_is_listed() {
    let mut shop = Shop::new();
    shop.start(0, buy(0, 0b10), ALL);
    shop.take_over(0, 1);
    shop.start(1, buy(0, 0b100), ALL);
    shop.reunite();
    assert_eq!(shop.incomplete(0, 1), [shop.lines[1]]);
}

#[test]
fn a_reservation_that_arrives_and_loses_lets_go_of_its_lines() {
    let mut shop = Shop::new();
    shop.take_over(0, 1);
    shop.start(0, reserve(0, 0b10), ALL);
    shop.wait(6);
    shop.do_tasks(0);
    shop.start(1, buy(0, 0b100), ALL);
    shop.reunite();
    assert_eq!(shop.line(1, 0).order, None);
}

#[test]
fn a_slow_word_that_a_line_stays_pinned_does_not_cover_its_next_pin() {
    let mut shop = Shop::new();
    let dead = shop.start(0, reserve(0, 0b10), 1);
    shop.calls[dead].1.crash(false);
    shop.start(0, reserve(0, 0b10), ALL);
    shop.wait(6);
    shop.play(Turn(0, Event::Tasks(1, 2)));
    let task = *shop.busy().last().unwrap();
    shop.start(0, cancel(0), ALL);
    [dead, task].into_iter().for_each(|call| shop.advance(call, ALL));
    assert!(shop.line(1, 0).order.is_some());
    shop.reunite();
    assert_eq!(shop.line(1, 0).order, None);
}

#[test]
fn a_slow_report_of_one_check_does_not_end_the_next() {
    let mut shop = Shop::new();
    shop.start(0, buy(0, 0b10), ALL);
    shop.ship_all();
    shop.force();
    shop.play(Turn(1, Event::Tasks(0, 2)));
    let [slow] = shop.busy()[..] else { panic!("one report is on its way") };
    shop.wait(6);
    shop.do_tasks(1);
    shop.take_over(0, 1);
    shop.tick(0, 1);
    shop.advance(slow, ALL);
    shop.take_tasks(0, 1);
    assert_eq!(shop.busy().len(), 1);
}

#[test]
fn a_slow_pin_does_not_hide_a_slow_sale_under_a_lost_order() {
    let mut shop = Shop::new();
    shop.take_over(0, 1);
    shop.start(1, buy(1, 0b1_1010), 1);
    shop.start(1, buy(1, 0b1_1010), 5);
    shop.go_on_alone(1);
    assert!(shop.incomplete(1, 1).contains(&shop.lines[1]));
    shop.reunite();
}

#[test]
fn a_dead_proxys_pin_does_not_hide_a_slow_sale_under_a_lost_order() {
    let mut shop = Shop::new();
    shop.take_over(0, 1);
    let dead = shop.start(1, reserve(2, 0b1011), 2);
    shop.start(1, reserve(2, 0b1011), ALL);
    shop.calls[dead].1.crash(false);
    shop.start(1, confirm(2), 2);
    shop.go_on_alone(1);
    assert!(shop.incomplete(2, 1).contains(&shop.lines[1]));
    shop.reunite();
}

#[test]
fn a_slow_sale_under_an_attempt_that_the_new_home_gives_up_is_listed() {
    let mut shop = Shop::new();
    shop.start(0, reserve(2, 0b11), ALL);
    let slow = shop.start(1, buy(0, 0b1_0110), 2);
    shop.start(1, reserve(1, 0b1_0011), 2);
    shop.ship_all();
    shop.start(1, cancel(2), 1);
    shop.advance(slow, 6);
    shop.force();
    shop.start(1, buy(0, 0b1_0110), 3);
    shop.go_on_alone(1);
    assert!(shop.incomplete(0, 1).contains(&shop.lines[4]));
    shop.reunite();
}

#[test]
fn a_slow_sale_confirms_an_order_that_the_new_home_had_found_reserved() {
    let mut shop = Shop::new();
    shop.start(0, reserve(0, 0b110), ALL);
    shop.ship_all();
    let slow = shop.start(1, confirm(0), 1);
    shop.force();
    shop.do_tasks(1);
    assert_eq!(shop.status(0, 1), Some(OrderStatus::Reserved));
    shop.advance(slow, ALL);
    shop.do_tasks(1);
    assert_eq!(shop.status(0, 1), Some(OrderStatus::Confirmed));
    shop.reunite();
}

#[test]
fn an_old_home_that_is_handed_back_a_sold_line_no_longer_lists_it() {
    let mut shop = Shop::new();
    shop.take_over(0, 1);
    let slow = shop.start(1, buy(1, 0b1_1000), 5);
    shop.start(0, reserve(0, 0b1001), 3);
    shop.start(0, buy(1, 0b1_1000), ALL);
    assert_eq!(shop.incomplete(1, 0), [shop.lines[3]]);
    shop.hand_over(1, 0);
    shop.hand_over(0, 1);
    shop.advance(slow, ALL);
    shop.reunite();
    assert_eq!(shop.incomplete(1, 0), []);
}

#[test]
fn a_listed_line_that_a_check_sells_is_no_longer_listed() {
    let mut shop = Shop::new();
    shop.start(0, reserve(0, 0b1011), ALL);
    shop.hand_over(0, 0);
    shop.ship(0, 0, usize::MAX);
    shop.start(1, cancel(0), ALL);
    shop.start(1, reserve(1, 0b1_1000), ALL);
    shop.take_over(0, 0);
    shop.start(0, confirm(1), ALL);
    shop.play(Turn(0, Event::Tasks(1, ALL)));
    assert_eq!(shop.incomplete(1, 0), [shop.lines[3]]);
    shop.ship_all();
    shop.take_over(0, 1);
    shop.reunite();
    assert_eq!(shop.incomplete(1, 0), []);
}

#[test]
fn a_slow_pin_does_not_hide_a_slow_sale_under_an_attempt_that_gave_way() {
    let mut shop = Shop::new();
    shop.force();
    for commands in [1, 3] {
        let slow = shop.start(1, buy(0, 0b10), commands);
        shop.calls[slow].1.crash(false);
    }
    shop.start(0, buy(0, 0b100), ALL);
    shop.set_cut(false);
    shop.ship_all();
    shop.do_tasks(1);
    assert_eq!(shop.line(1, 1).order, None);
    shop.reunite();
    assert_eq!(shop.incomplete(0, 1), [shop.lines[1]]);
}
