//! All that can happen to a datacenter, and the history that a seed stands for.

use fastrand::Rng;

use super::chats::Talk;
use crate::cart::deed::Deed;

/// The site, and what happens there.
#[derive(Clone, Copy, Debug)]
pub struct Turn(pub usize, pub Event);

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Chat(Talk),
    Cart(Deed),
    /// This site's session takes this many steps: a greeting, or one message put on the wire.
    Send(u8),
    /// The same, with each message delivered at once.
    Ship(u8),
    /// This many of the messages on the wire from this site arrive.
    Deliver(u8),
    /// The last frame that this site delivered arrives again.
    Repeat,
    /// Both sessions end, and what was on the wire is lost.
    Partition,
    /// The link carries everything.
    Heal,
    /// The same, after which the home forgets what it can.
    Forget,
    Wait {
        seconds: u8,
    },
    Skew {
        seconds: i8,
    },
    Elect,
    Crash,
    Trim,
    /// An operator copies the site's disks.
    Copy,
    RollBack,
    Wipe,
    HandOver,
    TakeOver,
}

/// Each history has only some kinds of trouble, so that the stricter promises are tested too.
pub fn history(seed: u64) -> Vec<Turn> {
    use Event::*;
    let mut rng = Rng::with_seed(seed);
    let (loses, forces, chat_share) = (rng.bool(), rng.bool(), rng.u8(..=4));
    let length = rng.usize(10..50);
    let turn = move || {
        let event = match rng.u8(..48) {
            0..22 if rng.u8(..4) < chat_share => Chat(Talk::random(&mut rng)),
            0..22 => Cart(Deed::random(&mut rng)),
            22..24 => Send(rng.u8(1..6)),
            24..29 => Ship(rng.u8(1..8)),
            29..31 => Deliver(rng.u8(1..4)),
            31 => Repeat,
            32 => Partition,
            33 => Heal,
            34 => Forget,
            35..37 => Wait { seconds: rng.choice([1, 5, 25, 70]).unwrap() },
            37 => Skew { seconds: rng.i8(-90..90) },
            38 => Elect,
            39 => Crash,
            40 => Trim,
            41 => HandOver,
            42..44 if forces => TakeOver,
            44 if loses => Copy,
            45..47 if loses => RollBack,
            47 if loses => Wipe,
            _ => return None,
        };
        Some(Turn(rng.usize(..2), event))
    };
    std::iter::repeat_with(turn).flatten().take(length).collect()
}
