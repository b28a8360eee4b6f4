//! All that can happen to orders, and the history that a seed stands for.

use fastrand::Rng;
use kidoku_model::cart::{CartCommand, HoldMove, SaleMove, Way};

use super::caller::SHARDS;
use super::shop::{Call, LINES, Shop};

/// The datacenter, and what happens there.
#[derive(Clone, Copy, Debug)]
pub struct Turn(pub usize, pub Event);

/// `back` counts from the newest call that is under way. A bare number is a shard.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// A call begins, and this many of its commands are carried.
    Begin(Call, u8),
    /// `which` picks among commands that were sent side by side.
    Carry {
        back: usize,
        which: usize,
        commands: u8,
    },
    LoseAnswer {
        back: usize,
    },
    Crash {
        back: usize,
        loses_commands: bool,
    },
    /// A proxy takes the shard's tasks, and this many commands of each are carried.
    Tasks(usize, u8),
    Hold {
        line: usize,
        change: HoldMove,
    },
    Return {
        line: usize,
    },
    Erase(usize),
    Tick(usize),
    Wait {
        seconds: u8,
    },
    Skew {
        seconds: i8,
    },
    Elect(usize),
    Ship {
        shard: usize,
        entries: usize,
    },
    ShipAll,
    Cut,
    Heal,
    HandOver(usize),
    TakeOver(usize),
}

impl Shop {
    pub fn play(&mut self, Turn(at, event): Turn) {
        let busy = self.busy();
        let call = |back: usize| busy.iter().rev().nth(back % busy.len().max(1)).copied();
        match event {
            Event::Begin(call, commands) => {
                let call = self.begin(at, call);
                self.check_reply(call);
                self.advance(call, commands);
            }
            Event::Carry { back, which, commands } => {
                if let Some(call) = call(back) {
                    (0..commands).for_each(|_| self.carry(call, which, false));
                }
            }
            Event::LoseAnswer { back } => {
                call(back).into_iter().for_each(|call| self.carry(call, 0, true))
            }
            Event::Crash { back, loses_commands } => {
                call(back).into_iter().for_each(|call| self.calls[call].1.crash(loses_commands))
            }
            Event::Tasks(shard, commands) => {
                let first = self.calls.len();
                self.tick(shard, at);
                self.take_tasks(shard, at);
                (first..self.calls.len()).for_each(|call| self.advance(call, commands));
            }
            Event::Hold { line, change } => {
                self.command(at, line % SHARDS, CartCommand::Hold(self.lines[line], change)).ok();
            }
            Event::Return { line } => {
                let all = SaleMove {
                    way: Way::Return { restocked: true, had_shipped: false },
                    quantity: None,
                };
                self.command(at, line % SHARDS, CartCommand::Sale(self.lines[line], all, None))
                    .ok();
            }
            Event::Erase(shard) => self.erase(shard, at),
            Event::Tick(shard) => self.tick(shard, at),
            Event::Wait { seconds } => self.wait(seconds),
            Event::Skew { seconds } => self.clocks[at].0 += i64::from(seconds) * 1_000_000,
            Event::Elect(shard) => self.shards[shard][at].restart(),
            Event::Ship { shard, entries } => self.ship(shard, at, entries),
            Event::ShipAll => self.ship_all(),
            Event::Cut => self.set_cut(true),
            Event::Heal => self.set_cut(false),
            Event::HandOver(shard) => self.hand_over(shard, at),
            Event::TakeOver(shard) => self.take_over(shard, at),
        }
    }

    pub fn advance(&mut self, call: usize, commands: u8) {
        (0..commands).for_each(|_| self.carry(call, 0, false));
    }
}

fn placing(rng: &mut Rng, order: usize) -> Call {
    let bobs = u8::from(rng.u8(..12) == 0) << (LINES - 1);
    let lines = (0..3).fold(bobs, |lines, _| lines | 1 << rng.usize(..LINES - 1));
    Call::Place { order, lines, confirm: rng.u8(..3) == 0, seconds: rng.choice([20, 200]).unwrap() }
}

/// Each history has only some kinds of trouble, so that the stricter promises are tested too.
pub fn history(seed: u64) -> Vec<Turn> {
    use Event::*;
    let mut rng = Rng::with_seed(seed);
    let (forces, hands_over, erases) = (rng.bool(), rng.bool(), rng.u8(..4) == 0);
    let is_stormy = rng.bool();
    // Most calls repeat an earlier one, and go to the datacenter that last became the home.
    let mut usual: Vec<_> = (0..SHARDS).map(|order| [placing(&mut rng, order); 2]).collect();
    let (orders, length, mut home, mut turns) =
        (rng.usize(1..=SHARDS), rng.usize(15..60), 0, Vec::new());
    // Two homes that each make the first order their own way, of lines that have one home.
    if forces && is_stormy && rng.bool() {
        usual[0][1] = placing(&mut rng, 0);
        turns.push(Turn(1, TakeOver(0)));
    }
    while turns.len() < length {
        let at = if rng.u8(..5) <= u8::from(is_stormy) { 1 - home } else { home };
        let (shard, order, line) = (rng.usize(..SHARDS), rng.usize(..orders), rng.usize(..LINES));
        let (back, commands) = (rng.usize(..4), if rng.u8(..3) == 0 { 20 } else { rng.u8(1..7) });
        let event = match if is_stormy && rng.u8(..5) == 0 { rng.u8(52..64) } else { rng.u8(..64) }
        {
            0..9 => Begin(usual[order][at], commands),
            9..12 => Begin(placing(&mut rng, order), commands),
            12..19 => Begin(Call::Finish { order, confirms: rng.u8(..5) < 3 }, commands),
            19 => Begin(Call::Get { order }, commands),
            20..31 => Carry { back, which: rng.usize(..3), commands },
            31 => LoseAnswer { back },
            32..35 => Crash { back, loses_commands: rng.bool() },
            35..41 => Tasks(shard, commands),
            41..43 => Hold {
                line,
                change: rng
                    .choice([HoldMove::Checkout, HoldMove::Release, HoldMove::Extend(None)])
                    .unwrap(),
            },
            43 => Return { line },
            44..46 if erases => {
                turns.push(Turn(rng.usize(..2), Erase(shard)));
                continue;
            }
            46 => Tick(shard),
            47..50 => Wait { seconds: rng.choice([2, 6, 6, 25, 90]).unwrap() },
            50 => Skew { seconds: rng.i8(-30..30) },
            51 => Elect(shard),
            52..57 => {
                let entries = rng.choice([1, 2, 3, 100]).unwrap();
                turns.push(Turn(rng.usize(..2), Ship { shard, entries }));
                continue;
            }
            57 => ShipAll,
            58..60 if forces => Heal,
            60..62 if hands_over => {
                for shard in (0..SHARDS).filter(|_| rng.u8(..3) > 0) {
                    turns.extend(
                        [HandOver(shard), Ship { shard, entries: 100 }].map(|it| Turn(home, it)),
                    );
                }
                turns.truncate(turns.len().saturating_sub(rng.usize(..2)));
                home = 1 - home;
                continue;
            }
            62 if forces => {
                home = 1 - home;
                turns.extend((rng.u8(..4) > 0).then_some(Turn(home, Cut)));
                turns.extend(
                    (0..SHARDS).filter(|_| rng.u8(..6) > 0).map(|it| Turn(home, TakeOver(it))),
                );
                continue;
            }
            63 if forces => TakeOver(shard),
            _ => continue,
        };
        turns.push(Turn(at, event));
    }
    turns
}
