//! All that can happen to the three sites, and the history that a seed stands for.

use fastrand::Rng;
use kidoku_model::cart::HoldMove;

use crate::cart::deed::Deed;

/// A datacenter, and what happens there. A process that no turn moves is paused.
#[derive(Clone, Copy, Debug)]
pub struct Turn(pub usize, pub Event);

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// A datacenter that is not the home forwards these two.
    Cart(Deed),
    /// A driver takes at most this many steps of an order for a recent request.
    Order {
        back: usize,
        steps: u8,
        confirms: bool,
    },
    Erase {
        buyer: usize,
    },
    /// A caller reads all about carts and a stream takes the next events. A backup waits just so.
    Read,
    /// The leader does what is due.
    Tick,
    /// The home has seen that each site holds what the other has written.
    PrepareToForget,
    /// It then takes its round of forgetting.
    Forget,

    /// The session from here takes this many steps: a greeting, or one message put on the wire.
    Send(u8),
    /// The same, with each message delivered and confirmed at once.
    Ship(u8),
    /// This many messages from here arrive. Their confirmations stay on the wire.
    Deliver(u8),
    /// The leader logs the confirmation that it has.
    Record,
    /// The session from here ends. What was on the wire may still arrive.
    HangUp,
    /// It does.
    Straggle,

    /// The mirror takes this many steps: it looks, commits, has its call arrive, or hears the reply.
    Mirror(u8),
    /// Time flies here and at the witness until the mirror would write the record. It then takes this
    /// many steps: with one the record is written, and with four it has acted on that.
    Press(u8),
    /// The mirror gives up on its call, which may still arrive.
    TimeOut,
    /// A write that either site sent arrives, late or again. It is named by counting back.
    Stray(usize),
    /// The last leader that was deposed here goes on calling the witness.
    Haunt,
    /// This site claims another shard under a new grant.
    Neighbour,
    /// The shard splits here, and this site goes on as one half.
    Split,
    /// The other half has the record name this site alone, or both.
    OtherHalf {
        is_alone: bool,
    },

    /// Everything runs for this many rounds, but for what the outage takes away.
    Run(Outage, u8),
    /// From a healed cluster, carts must be served again in spite of the outage.
    Outlive(Outage),
    /// They must also if the link between the datacenters is lost just now.
    OutliveLink,
    /// All wall clocks move on.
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
    RestartWitness,
    WipeWitness,
    HandOver,
    Force,
}

/// As seen from the turn's datacenter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outage {
    Nothing,
    Site,
    Link,
    WayToWitness,
    Witness,
    /// Only the session from here stands still.
    Outbound,
    /// Only the mirror here stands still.
    Pause,
}

/// Whether there is a witness, and the turns. Each history has only some kinds of trouble, so that
/// the stricter promises are tested too.
pub fn history(seed: u64) -> (bool, Vec<Turn>) {
    use Event::*;
    use Outage::*;
    let mut rng = Rng::with_seed(seed);
    let (has_witness, loses, forces) = (rng.u8(..8) > 0, rng.u8(..5) < 2, rng.u8(..4) == 0);
    let (trims, ages, length) = (rng.u8(..3) == 0, rng.u8(..3) == 0, rng.usize(10..50));
    let mut turns = Vec::new();
    while turns.len() < length {
        let (at, back) = (rng.usize(..2), rng.usize(..2));
        let event = match rng.u8(..78) {
            0..12 => Cart(Deed::random(&mut rng)),
            12..15 => {
                Cart(Deed::NewRequest { buyer: back, item: 0, key: rng.u8(3..), quantity: 1 })
            }
            15 => Cart(Deed::Hold { back, change: HoldMove::Checkout }),
            16..18 => Order { back, steps: rng.u8(1..7), confirms: rng.bool() },
            18..20 => Erase { buyer: back },
            20..23 => Read,
            23 => Tick,
            24..26 => Send(rng.u8(1..5)),
            26..32 => Ship(rng.u8(1..8)),
            32 => Deliver(rng.u8(1..4)),
            33 => Record,
            34..37 => HangUp,
            37 => Straggle,
            38..42 => Mirror(rng.u8(1..8)),
            42..50 => Press(rng.u8(..7).min(4)),
            50 => TimeOut,
            51..53 => Stray(rng.usize(..4)),
            53 => Haunt,
            54..60 => {
                let all = [Nothing, Site, Site, Link, WayToWitness, Witness, Outbound, Pause];
                Run(rng.choice(all).unwrap(), rng.u8(1..10))
            }
            60 => Elect,
            61 => Crash,
            62..64 => HandOver,
            64 => rng.choice([RestartWitness, WipeWitness, WipeWitness, Neighbour]).unwrap(),
            65 => Skew { seconds: rng.i8(-90..90) },
            66..68 if ages => {
                let seconds = rng.choice([15, 70, 70]).unwrap();
                turns.extend([Wait { seconds }, PrepareToForget].map(|it| Turn(at, it)));
                continue;
            }
            68..70 if ages => Forget,
            70..72 if trims => {
                turns.extend([Trim, HangUp, Ship(rng.u8(3..9))].map(|it| Turn(at, it)));
                continue;
            }
            72 if loses => Copy,
            73..75 if loses => RollBack,
            75 if loses => Wipe,
            76..78 if forces => Force,
            _ => continue,
        };
        turns.push(Turn(at, event));
    }
    let outage = rng.choice([Site, Site, Link, WayToWitness, Witness]).unwrap();
    if seed % 3 == 1 {
        let mut rng = Rng::with_seed(!seed);
        let (at, mut place) = (rng.usize(..2), 0);
        for event in [Split, OtherHalf { is_alone: true }, OtherHalf { is_alone: rng.bool() }] {
            place = rng.usize(place..=turns.len().min(place + 20));
            turns.insert(place, Turn(at, event));
            place += 1;
        }
    }
    turns.push(Turn(rng.usize(..2), if rng.bool() { Outlive(outage) } else { OutliveLink }));
    (has_witness, turns)
}
