//! Orders under a seed: the real driver over three shards in two datacenters, a command at a time.
//!
//! Any call may be overtaken, lose an answer or die between two commands, and each shard has a link
//! and a home of its own. The variables that steer the other histories steer these too.

pub mod caller;
mod checks;
mod shop;
mod stories;
mod turn;

use fastrand::Rng;
use kidoku_model::Code;

use self::caller::SHARDS;
use self::shop::{Call, LINES, Shop};
use self::turn::{Event, Turn};
use super::{assert_histories_pass, seeds};

impl Shop {
    /// The other datacenter is gone, for all that this one knows for good.
    fn go_on_alone(&mut self, at: usize) {
        self.set_cut(true);
        let lost = self.calls.iter_mut().filter(|(_, caller)| caller.at != at);
        lost.for_each(|(_, caller)| caller.crash(true));
        for shard in 0..SHARDS {
            if !self.is_taken[shard][at] {
                self.take_over(shard, at);
            }
        }
        self.rest(&[at]);
        self.check_orders_are_whole(at);
    }

    fn reunite(&mut self) {
        self.set_cut(false);
        self.rest(&[0, 1]);
        self.check();
    }
}

fn play(turns: &[Turn]) {
    let mut shop = Shop::new();
    turns.iter().for_each(|turn| shop.play(*turn));
    let last_forced = turns.iter().rfind(|Turn(_, event)| matches!(event, Event::TakeOver(_)));
    if let Some(Turn(at, _)) = last_forced.filter(|_| shop.is_cut) {
        shop.go_on_alone(*at);
    }
    shop.reunite();
}

#[test]
fn random_histories_of_orders_leave_each_whole_or_listed() {
    assert_histories_pass(150, turn::history, play);
}

/// No timer or task helps, since no time passes.
#[test]
fn racing_orders_are_each_made_or_lose_to_one_that_is() {
    for seed in seeds(40) {
        let (mut rng, mut shop) = (Rng::with_seed(seed), Shop::new());
        let wanted: [u8; SHARDS] = std::array::from_fn(|_| rng.u8(1..1 << (LINES - 1)));
        let orders: Vec<_> = (0..SHARDS).chain([rng.usize(..SHARDS)]).collect();
        for &order in &orders {
            let call =
                Call::Place { order, lines: wanted[order], confirm: seed % 2 == 0, seconds: 200 };
            shop.begin(rng.usize(..2), call);
        }
        while let Some(call) = rng.choice(shop.busy()) {
            shop.carry(call, rng.usize(..LINES), false);
        }
        for ((_, caller), order) in shop.calls.iter().zip(orders) {
            if let Err(refusal) = caller.outcome.as_ref().unwrap() {
                assert_eq!(refusal.code, Code::LinesNotHeld, "with FIRST_SEED={seed}");
                let has_won = |rival: usize| {
                    rival != order
                        && wanted[rival] & wanted[order] != 0
                        && shop.order(rival, 0).is_some()
                };
                assert!((0..SHARDS).any(has_won), "refused for nothing with FIRST_SEED={seed}");
            }
        }
    }
}
