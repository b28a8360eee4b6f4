//! The random histories that the property tests share. Names and ids are few, so that they meet.

use kidoku_model::chat::Preferences;
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;

pub const USERS: [&str; 3] = ["ann", "bob", "cat"];
pub const CHATS: [&str; 2] = ["group", "dm:ann,bob"];

#[derive(Clone, Debug)]
pub struct Turn {
    pub site: usize,
    pub chat: usize,
    pub user: usize,
    pub action: Action,
    /// Seeds whatever a test does after the turn.
    pub seed: u64,
}

/// A message id, chosen so that it still means something when a history shrinks.
#[derive(Clone, Copy, Debug)]
pub enum Pick {
    Id(u64),
    /// Counting back from the chat's latest send, in either datacenter.
    Recent(usize),
}

#[derive(Clone, Debug)]
pub enum Action {
    Send {
        id: Option<u64>,
        key: Option<u8>,
        body: u8,
        mention: Option<usize>,
        quirk: Quirk,
    },
    /// Sends `count` messages under ids that leave room between them, then unsends all but one.
    Flood {
        count: u64,
    },
    Edit(Pick, u8),
    Unsend(Pick),
    Read {
        up_to: Option<Pick>,
        receipt: bool,
    },
    Prefer(Preferences, Option<Pick>),
    Join {
        history: bool,
    },
    Leave,
    Retain {
        seconds: u64,
    },
    /// With whether its caller gives up after one step, which leaves the rest to a new leader.
    Clear(Pick, bool),
    Disband(bool),
    Erase(bool),
    Wait {
        seconds: u64,
    },
    /// Takes in this many more of the other datacenter's turns.
    Receive(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quirk {
    None,
    Silent,
    Imported,
    Backdated,
}

fn action() -> impl Strategy<Value = Action> {
    let id = || prop_oneof![4 => 1..12_u64, 1 => 1..400_u64];
    let pick = || prop_oneof![id().prop_map(Pick::Id), (0..6_usize).prop_map(Pick::Recent)];
    let flag = || weighted(0.35, any::<bool>());
    let quirk = prop_oneof![
        6 => Just(Quirk::None),
        1 => Just(Quirk::Silent),
        1 => Just(Quirk::Imported),
        1 => Just(Quirk::Backdated),
    ];
    let send = (weighted(0.7, id()), weighted(0.3, 0..2_u8), 0..2_u8, weighted(0.4, 0..3_usize));
    prop_oneof![
        60 => (send, quirk).prop_map(|((id, key, body, mention), quirk)| {
            Action::Send { id, key, body, mention, quirk }
        }),
        1 => (90..140_u64).prop_map(|count| Action::Flood { count }),
        10 => (pick(), 2..9_u8).prop_map(|(id, body)| Action::Edit(id, body)),
        12 => pick().prop_map(Action::Unsend),
        24 => (weighted(0.7, pick()), any::<bool>())
            .prop_map(|(up_to, receipt)| Action::Read { up_to, receipt }),
        10 => (flag(), flag(), flag(), weighted(0.3, pick())).prop_map(
            |(muted, hidden, marked_unread, id)| {
                Action::Prefer(Preferences { muted, hidden, marked_unread, ..Preferences::default() }, id)
            }
        ),
        10 => any::<bool>().prop_map(|history| Action::Join { history }),
        3 => Just(Action::Leave),
        2 => (0..6_u64).prop_map(|seconds| Action::Retain { seconds }),
        4 => (pick(), any::<bool>()).prop_map(|(id, quits)| Action::Clear(id, quits)),
        1 => any::<bool>().prop_map(Action::Disband),
        1 => any::<bool>().prop_map(Action::Erase),
        5 => (1..3_u64).prop_map(|seconds| Action::Wait { seconds }),
        20 => (1..12_usize).prop_map(Action::Receive),
    ]
}

/// A `Policy::step`, and the turns.
pub fn history(sites: usize) -> impl Strategy<Value = (usize, Vec<Turn>)> {
    let chat = prop_oneof![3 => Just(0), 1 => Just(1)];
    let turn = (0..sites, chat, 0..USERS.len(), action(), any::<u64>().no_shrink())
        .prop_map(|(site, chat, user, action, seed)| Turn { site, chat, user, action, seed });
    (1..4_usize, vec(turn, 0..70))
}
