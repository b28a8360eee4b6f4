//! All that can happen to a datacenter, and the history that a seed stands for.

use fastrand::Rng;

use super::chats::Talk;
use super::conversation::{self, likely_twin};
use super::device::Manner;
use crate::cart::deed::Deed;

/// The site, and what happens there.
#[derive(Clone, Copy, Debug)]
pub struct Turn(pub usize, pub Event);

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Chat(Talk),
    Remark(conversation::Remark),
    /// A user's device makes this many calls to the site.
    Sync {
        device: usize,
        calls: u8,
        manner: Manner,
    },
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
    /// A replica whose log was never trimmed becomes the leader.
    Untrim,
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
            0..22 if seed % 4 == 2 => Cart(Deed::random_of_all(&mut rng)),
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
    let turns = std::iter::repeat_with(turn).flatten().take(length);
    if seed.is_multiple_of(CONVERSATIONS) { conversation(seed, turns) } else { turns.collect() }
}

/// One history in this many is a conversation, which costs more to play and to check.
const CONVERSATIONS: u64 = 4;

/// The same troubles, with remarks and devices in place of carts.
fn conversation(seed: u64, turns: impl Iterator<Item = Turn>) -> Vec<Turn> {
    let mut rng = Rng::with_seed(!seed);
    let (takes_stale, reseeds, mut story) = (rng.bool(), rng.bool(), Vec::new());
    let device = rng.usize(..4) % 3;
    if rng.u8(..100) == 0 {
        story.push(Turn(rng.usize(..2), Event::Remark(conversation::Remark::Crowd)));
    }
    story.extend((0..4).map(|number| Turn(number % 2, Event::Chat(likely_twin(&mut rng)))));
    for Turn(at, event) in turns {
        let event = match event {
            Event::Cart(_) | Event::Chat(_) => match rng.u8(..8) {
                0 => Event::Chat(likely_twin(&mut rng)),
                1..3 => Event::Chat(Talk::random(&mut rng)),
                _ => Event::Remark(conversation::Remark::random(&mut rng)),
            },
            // A device then often finds a site in the middle of a reseed.
            Event::Repeat | Event::HandOver | Event::TakeOver | Event::Forget if reseeds => {
                Event::Trim
            }
            Event::Heal | Event::Send(_) if reseeds => Event::Ship(rng.u8(1..6)),
            Event::Elect if reseeds => Event::Untrim,
            trouble => trouble,
        };
        story.push(Turn(at, event));
        if rng.u8(..5) < 2 {
            let (limit, messages) = (rng.u16(1..4), rng.u16(1..4));
            let manner = Manner { limit, messages, takes_stale: takes_stale && rng.bool() };
            let sync = Event::Sync { device, calls: rng.u8(1..6), manner };
            story.push(Turn(rng.usize(..2), sync));
        }
    }
    story
}
