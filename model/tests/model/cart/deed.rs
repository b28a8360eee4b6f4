//! What buyers, workers and operators do at random. Names and keys are few, so that they meet.

use fastrand::Rng;
use kidoku_model::Span;
use kidoku_model::cart::{
    CartCommand, Claim, Executor, HoldMove, ItemPatch, NewRequest, Rate, Status, Transition,
};

use super::books::Books;
use super::calls::{claim, name, order, transition};

/// Kidoku keeps the stock of the first; workers run the requests of the second.
pub const ITEMS: [&str; 2] = ["shoe", "seat"];
pub const BUYERS: [&str; 2] = ["ann", "bob"];

/// A request is named by counting back from the latest, which still means something when a
/// history shrinks.
#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Supply { stock: u64, limit: Option<u64> },
    Pace { item: usize, per_second: Option<u64> },
    Restock { quantity: i64, key: u8 },
    NewRequest { buyer: usize, item: usize, key: u8, quantity: u64 },
    Claim { limit: u16, key: Option<u8> },
    Move { back: usize, to: Status, is_admin: bool },
    Hold { back: usize, change: HoldMove },
}

pub fn opening() -> [CartCommand; 2] {
    let hold = Some(Span::seconds(20));
    let shoe = ItemPatch { stock: Some(3), hold, ..ItemPatch::default() };
    let seat = ItemPatch { executor: Some(Executor::External), ..ItemPatch::default() };
    [CartCommand::PutItem(name(ITEMS[0]), shoe), CartCommand::PutItem(name(ITEMS[1]), seat)]
}

impl Deed {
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

    /// `seed` is different for every call.
    pub fn command(self, books: &Books, seed: u64) -> Option<CartCommand> {
        let key_name = |key: u8| name(&key.to_string());
        let put = |item: usize, patch| CartCommand::PutItem(name(ITEMS[item]), patch);
        Some(match self {
            Self::Supply { stock, limit } => {
                let (stock, limit_per_user) = (Some(stock), Some(limit));
                put(0, ItemPatch { stock, limit_per_user, ..ItemPatch::default() })
            }
            Self::Pace { item, per_second } => {
                let rate = Some(per_second.map(|rate| Rate(rate * 1_000_000)));
                let executor = Some([Executor::Stock, Executor::External][item]);
                put(item, ItemPatch { rate, executor, ..ItemPatch::default() })
            }
            Self::Restock { quantity, key } => {
                CartCommand::Restock { item: name(ITEMS[0]), quantity, key: Some(key_name(key)) }
            }
            Self::NewRequest { buyer, item, key, quantity } => CartCommand::Register(NewRequest {
                quantity,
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
        })
    }
}
