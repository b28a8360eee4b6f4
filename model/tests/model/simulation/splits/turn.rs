//! All that can happen around splits, and the history that a seed stands for.

use fastrand::Rng;
use kidoku_model::chat::{ChatCommand, ChatName, Draft, MessageId, Preferences};
use kidoku_model::{Command, Span};

use super::cluster::PARTS;
use super::traffic::{CHATS, LINES, ORDERS};
use crate::cart::calls::name;
use crate::cart::deed::Deed;
use crate::chat::calls::{draft, json, put, react, read, user};
use crate::simulation::chats::USERS;
use crate::simulation::device::Manner;

/// The datacenter, and what happens there.
#[derive(Clone, Debug)]
pub struct Turn(pub usize, pub Event);

/// A bare `usize` is one of the [`PARTS`], and stands for the shard that has it.
#[derive(Clone, Debug)]
pub enum Event {
    Split(usize),

    /// Only its first step is taken, which leaves any chore under way.
    Write(Box<Command>),
    Erase {
        user: usize,
    },
    /// Puts the first user in enough groups for an index, which has yet to be built.
    Crowd,
    Cart(Deed),
    /// A call places an order, with a bit for each line, and goes on to confirm or cancel it if it says which.
    Order {
        order: usize,
        lines: u8,
        confirms: Option<bool>,
    },
    /// This many commands of the calls that are under way are carried.
    Carry(u8),
    /// Their proxies die.
    Abandon,
    Sync {
        device: usize,
        calls: u8,
        manner: Manner,
    },
    /// The leader takes this many steps of its own work.
    Step(usize, u8),
    /// Every leader does all that is due.
    Tick,
    Wait {
        seconds: u8,
    },
    Skew {
        seconds: i8,
    },

    /// A wider side splits, and the session from here then takes this many steps.
    Send(usize, u8),
    /// The same, with each message delivered at once.
    Ship(usize, u8),
    Partition,
    Heal,
    /// The same, after which the homes forget what they can.
    Forget,

    Elect(usize),
    Crash,
    Trim(usize),
    Copy,
    RollBack,
    Wipe,
    HandOver(usize),
    TakeOver(usize),
}

/// Every body is different.
fn say(rng: &mut Rng, chats: &[&str]) -> Command {
    let mut chat: ChatName = rng.choice(chats).unwrap().parse().unwrap();
    let (who, id, is_on) = (USERS[rng.usize(..2)], MessageId(rng.u64(1..4)), rng.u8(..4) > 0);
    let message = Draft { body: Some(json(&rng.u64(..).to_string())), ..draft(who, None) };
    let command = match rng.u8(..32) {
        0..6 => ChatCommand::Send(Draft { id: Some(id), ..message }),
        6..9 => ChatCommand::Send(Draft { key: Some(name(who)), ..message }),
        9..11 => ChatCommand::Send(Draft { mentions: USERS.map(user).into(), ..message }),
        11 => ChatCommand::Send(Draft { expires_in: Some(Span::seconds(20)), ..message }),
        12..16 => {
            chat = chat.thread_of(id);
            ChatCommand::Send(message)
        }
        16..19 => react(id, who, "+1", is_on),
        19 => ChatCommand::Pin(id, is_on),
        20 => ChatCommand::Unsend(id),
        21..24 => ChatCommand::Clear { up_to: MessageId(id.0 * id.0) },
        24..26 => read(who, None),
        26 => ChatCommand::Leave(user(who)),
        27 => ChatCommand::Join { user: user(who), history: is_on },
        28 => {
            let wishes = Preferences { pinned: Some(is_on), ..Preferences::default() };
            ChatCommand::Prefer(user(who), wishes)
        }
        29 => ChatCommand::Ban(user(who), Some(Span::seconds(4))),
        30 if is_on => put(&USERS),
        30 => ChatCommand::Disband,
        _ if is_on => return Command::Block { source: name(who), lasts: Some(Span::seconds(9)) },
        _ => return Command::Unblock { source: name(who) },
    };
    Command::Chat(chat, command)
}

/// Each history has only some kinds of trouble, so that the stricter promises are tested too.
pub fn history(seed: u64) -> Vec<Turn> {
    use Event::*;
    let mut rng = Rng::with_seed(seed);
    let (loses, forces, takes_stale) = (rng.u8(..3) == 0, rng.u8(..3) == 0, rng.u8(..3) == 0);
    let (chat_share, device, length) = (rng.u8(..=4), rng.usize(..2), rng.usize(20..60));
    let chats = &CHATS[..rng.usize(2..=CHATS.len())];
    let mut turns = Vec::new();
    if seed.is_multiple_of(5) {
        turns.push(Turn(0, Crowd));
        turns.extend(
            [Turn(0, Heal), Turn(0, Tick), Turn(1, Tick)].into_iter().filter(|_| rng.bool()),
        );
    }
    while turns.len() < length {
        let (at, part) = (rng.usize(..2), rng.usize(..PARTS));
        let event = match rng.u8(..64) {
            0..26 if rng.u8(..4) < chat_share => Write(Box::new(say(&mut rng, chats))),
            0..16 => Cart(Deed::random(&mut rng)),
            16..20 => Cart(Deed::random_of_all(&mut rng)),
            20..23 => {
                let (order, lines) = (rng.usize(..ORDERS.len()), rng.u8(1..1 << LINES.len()));
                let confirms = rng.choice([None, Some(true), Some(false)]).unwrap();
                turns.push(Turn(at, Order { order, lines, confirms }));
                Carry(rng.u8(1..12))
            }
            23..25 => Carry(rng.u8(1..12)),
            25 => Abandon,
            26..31 => Split(part),
            31..38 => {
                let (limit, messages) = (rng.u16(1..4), rng.u16(1..4));
                let manner = Manner { limit, messages, takes_stale: takes_stale && rng.bool() };
                Sync { device, calls: rng.u8(1..6), manner }
            }
            38 if rng.bool() => Erase { user: rng.usize(..2) },
            39..41 => Step(part, rng.u8(1..6)),
            41 => Tick,
            42 => Wait { seconds: rng.choice([1, 5, 25, 70]).unwrap() },
            43 => Skew { seconds: rng.i8(-90..90) },
            44 => Send(part, rng.u8(1..6)),
            45..50 => Ship(part, rng.u8(1..12)),
            50 => Partition,
            51 => Heal,
            52 => Forget,
            53 => Elect(part),
            54 => Crash,
            55 => Trim(part),
            56 => HandOver(part),
            57..59 if forces => TakeOver(part),
            59..61 if loses => Copy,
            61..63 if loses => RollBack,
            63 if loses => Wipe,
            _ => continue,
        };
        turns.push(Turn(at, event));
    }
    turns
}
