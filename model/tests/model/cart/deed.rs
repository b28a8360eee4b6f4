//! What buyers, workers and operators do at random. Names and keys are few, so that they meet.

use fastrand::Rng;
use kidoku_model::Span;
use kidoku_model::cart::{
    CartCommand, Claim, Early, Executor, HoldMove, ItemPatch, NewRequest, Rate, SaleMove, Status,
    Transition, Way, WhenSoldOut,
};

use super::books::Books;
use super::calls::{claim, name, order, transition};
use crate::site::START;

/// Kidoku keeps the stock of the first; workers run the requests of the second.
pub const ITEMS: [&str; 2] = ["shoe", "seat"];
pub const BUYERS: [&str; 2] = ["ann", "bob"];

/// A request is named by counting back from the latest, which still means something when a
/// history shrinks.
#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Supply {
        stock: u64,
        limit: Option<u64>,
    },
    Pace {
        item: usize,
        per_second: Option<u64>,
    },
    Restock {
        quantity: i64,
        key: u8,
    },
    NewRequest {
        buyer: usize,
        item: usize,
        key: u8,
        quantity: u64,
    },
    Claim {
        limit: u16,
        key: Option<u8>,
    },
    Move {
        back: usize,
        to: Status,
        is_admin: bool,
    },
    Hold {
        back: usize,
        change: HoldMove,
    },
    /// Of a request that was seen sold.
    Sale {
        back: usize,
        change: SaleMove,
        key: Option<u8>,
    },
    Cancel {
        item: usize,
        back: usize,
    },
    TakeBack {
        buyer: usize,
    },
    /// This many seconds after the history's start.
    Open {
        item: usize,
        at: Option<u64>,
    },
    Early {
        item: usize,
        early: Early,
    },
    Queue {
        item: usize,
        when_sold_out: WhenSoldOut,
        per_user: Option<u64>,
    },
    Delete,
    /// The one deed by which a single home can be oversold.
    Count {
        on_hand: u64,
    },
}

pub fn opening() -> [CartCommand; 2] {
    let hold = Some(Span::seconds(20));
    let shoe = ItemPatch { stock: Some(3), hold, ..ItemPatch::default() };
    let seat = ItemPatch { executor: Some(Executor::External), ..ItemPatch::default() };
    [CartCommand::PutItem(name(ITEMS[0]), shoe), CartCommand::PutItem(name(ITEMS[1]), seat)]
}

impl Deed {
    /// Buying, and what workers do.
    pub fn random(rng: &mut Rng) -> Self {
        use Status::*;
        let (item, back) = (rng.usize(..2), rng.usize(..3));
        match rng.u8(..24) {
            0 => Self::Supply { stock: rng.u64(..7), limit: rng.bool().then_some(2) },
            1 => Self::Pace { item, per_second: rng.choice([None, Some(0), Some(1)]).unwrap() },
            2 => Self::Restock { quantity: rng.i64(-1..3), key: rng.u8(..2) },
            3..13 => {
                let (buyer, key) = (rng.usize(..2), rng.u8(..3));
                Self::NewRequest { buyer, item, key, quantity: 1 + u64::from(key == 0) }
            }
            13..17 => Self::Claim { limit: rng.u16(1..3), key: rng.bool().then(|| rng.u8(..3)) },
            17..21 => {
                let to = rng.choice([IsRequested, Succeeded, Failed, InDoubt, TimedOut]).unwrap();
                Self::Move { back, to, is_admin: rng.u8(..4) == 0 }
            }
            _ => {
                let changes = [HoldMove::Checkout, HoldMove::Release, HoldMove::Extend(None)];
                Self::Hold { back, change: rng.choice(changes).unwrap() }
            }
        }
    }

    /// Also the books and drops.
    pub fn random_of_all(rng: &mut Rng) -> Self {
        let (item, back) = (rng.usize(..3) / 2, rng.usize(..3));
        match rng.u8(..40) {
            0..3 => {
                Self::NewRequest { buyer: rng.usize(..2), item, key: rng.u8(3..9), quantity: 2 }
            }
            3..6 => Self::Hold { back, change: HoldMove::Change(rng.u64(1..4)) },
            6..9 => Self::Hold { back, change: HoldMove::Checkout },
            9..15 => {
                let back_in = Way::Return { restocked: rng.bool(), had_shipped: rng.u8(..3) == 0 };
                let way = if rng.bool() { Way::Ship } else { back_in };
                let quantity = rng.choice([None, Some(1), Some(1), Some(2)]).unwrap();
                Self::Sale {
                    back,
                    change: SaleMove { way, quantity },
                    key: rng.bool().then_some(0),
                }
            }
            15 => Self::Cancel { item, back },
            16 if rng.bool() => Self::TakeBack { buyer: rng.usize(..2) },
            16 => Self::Delete,
            17..19 => Self::Open { item, at: (rng.u8(..3) > 0).then(|| rng.u64(..60)) },
            19 => {
                let early = rng.choice([Early::InOrder, Early::Shuffle, Early::Refuse]).unwrap();
                Self::Early { item, early }
            }
            20..22 => {
                let ways = [WhenSoldOut::InTurn, WhenSoldOut::Fail, WhenSoldOut::Wait];
                let (when_sold_out, per_user) = (rng.choice(ways).unwrap(), rng.u64(1..5));
                Self::Queue { item, when_sold_out, per_user: (per_user < 3).then_some(per_user) }
            }
            _ => Self::random(rng),
        }
    }

    pub fn random_or_count(rng: &mut Rng) -> Self {
        if rng.u8(..25) == 0 {
            Self::Count { on_hand: rng.u64(..9) }
        } else {
            Self::random_of_all(rng)
        }
    }

    /// Which of [`ITEMS`] it is about.
    pub fn item(self) -> usize {
        match self {
            Self::Pace { item, .. }
            | Self::NewRequest { item, .. }
            | Self::Cancel { item, .. }
            | Self::Open { item, .. }
            | Self::Early { item, .. }
            | Self::Queue { item, .. } => item,
            Self::Claim { .. } | Self::Move { .. } => 1,
            _ => 0,
        }
    }

    /// `seed` is different for every call.
    pub fn command(self, books: &Books, seed: u64) -> Option<CartCommand> {
        let key_name = |key: u8| name(&key.to_string());
        let put = |item: usize, patch| CartCommand::PutItem(name(ITEMS[item]), patch);
        // A site that has lost its data makes the item anew.
        let terms = |item: usize| ItemPatch {
            executor: Some([Executor::Stock, Executor::External][item]),
            ..ItemPatch::default()
        };
        Some(match self {
            Self::Supply { stock, limit } => {
                let (stock, limit_per_user) = (Some(stock), Some(limit));
                put(0, ItemPatch { stock, limit_per_user, ..ItemPatch::default() })
            }
            Self::Pace { item, per_second } => {
                let rate = Some(per_second.map(|rate| Rate(rate * 1_000_000)));
                put(item, ItemPatch { rate, ..terms(item) })
            }
            Self::Restock { quantity, key } => {
                CartCommand::Restock { item: name(ITEMS[0]), quantity, key: Some(key_name(key)) }
            }
            Self::NewRequest { buyer, item, key, quantity } => CartCommand::Register(NewRequest {
                quantity,
                seed,
                ..order(BUYERS[buyer], ITEMS[item], &[key])
            }),
            Self::Claim { limit, key } => {
                CartCommand::Claim(Claim { key: key.map(key_name), seed, ..claim(limit) })
            }
            Self::Move { back, to, is_admin } => {
                let id = books.recent(ITEMS[1], back)?;
                let claim = books.claim_of(id).filter(|_| !is_admin);
                CartCommand::Transition(id, Transition { claim, seed, is_admin, ..transition(to) })
            }
            Self::Hold { back, change } => CartCommand::Hold(books.recent(ITEMS[0], back)?, change),
            Self::Sale { back, change, key } => {
                CartCommand::Sale(books.recent_sale(back)?, change, key.map(key_name))
            }
            Self::Cancel { item, back } => CartCommand::Cancel(books.recent(ITEMS[item], back)?),
            Self::TakeBack { buyer } => CartCommand::TakeBack(name(BUYERS[buyer]), None),
            Self::Open { item, at } => {
                let opens_at = Some(at.map(|at| START + Span::seconds(at)));
                put(item, ItemPatch { opens_at, ..terms(item) })
            }
            Self::Early { item, early } => {
                put(item, ItemPatch { early: Some(early), ..terms(item) })
            }
            Self::Queue { item, when_sold_out, per_user } => {
                let (when_sold_out, max_queue_per_user) = (Some(when_sold_out), Some(per_user));
                put(item, ItemPatch { when_sold_out, max_queue_per_user, ..terms(item) })
            }
            Self::Delete => CartCommand::DeleteItem(name(ITEMS[0])),
            Self::Count { on_hand } => put(0, ItemPatch { on_hand: Some(on_hand), ..terms(0) }),
        })
    }
}
