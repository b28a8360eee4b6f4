//! The random histories that the property tests share. Names and ids are few, so that they meet.

use kidoku_model::chat::{MemberRole, Preferences};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{Index, select};

pub const USERS: [&str; 3] = ["ann", "bob", "cat"];
pub const CHATS: [&str; 2] = ["group", "dm:ann,bob"];
pub const REACTIONS: [&str; 2] = ["+1", "eyes"];
/// With [`USERS`], one more heavy member than a chat keeps indexed.
pub const BYSTANDERS: [&str; 2] = ["dan", "eve"];

#[derive(Clone, Debug)]
pub struct Turn {
    pub site: usize,
    pub chat: usize,
    /// The turn is in this thread of the chat.
    pub root: Option<Root>,
    pub user: usize,
    /// Whose right is checked, for the actions that take one.
    pub by: Option<usize>,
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

#[derive(Clone, Copy, Debug)]
pub enum Root {
    Any(Pick),
    /// Counting back from the chat's latest thread.
    Answered(usize),
    /// Counting from the chat's first send.
    Sent(usize),
}

/// A top-level key of `meta`, and its new value or its removal.
pub type Patch = (char, Option<u8>);

#[derive(Clone, Debug)]
pub enum Action {
    Send {
        id: Option<u64>,
        key: Option<u8>,
        body: u8,
        mention: Option<usize>,
        quirk: Quirk,
    },
    /// Makes the chat's last send again, which in the other datacenter gives it a twin.
    Retry,
    /// Sends `count` messages under ids that leave room between them, then unsends all but one.
    Flood {
        count: u64,
    },
    /// With the new body, and whom it now mentions.
    Edit(Pick, Option<u8>, Option<Option<usize>>),
    React(Pick, usize, bool),
    Pin(Pick, bool),
    Unsend(Pick),
    Read {
        up_to: Option<Pick>,
        receipt: bool,
    },
    Prefer(Preferences, Option<Pick>, Option<Patch>),
    Role(MemberRole),
    DefaultRole(MemberRole),
    /// An even number makes an object.
    PutMeta(u8),
    PatchMeta(Patch),
    /// Lists the user in a `PUT` of the chat.
    Invite,
    Ban {
        seconds: Option<u64>,
    },
    Unban,
    /// Gives the user, or five users, enough chats to be heavy.
    Crowd {
        five: bool,
    },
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
    MentionAll,
    Expiring,
}

fn action() -> impl Strategy<Value = Action> {
    let id = || prop_oneof![4 => 1..12_u64, 1 => 1..400_u64];
    let pick = || prop_oneof![id().prop_map(Pick::Id), (0..6_usize).prop_map(Pick::Recent)];
    let recent = || prop_oneof![1 => pick(), 3 => (0..2_usize).prop_map(Pick::Recent)];
    let patch = || (prop_oneof![Just('a'), Just('b')], weighted(0.7, 0..9_u8));
    let role = || select(&[MemberRole::Admin, MemberRole::Member, MemberRole::Reader][..]);
    let flag = || weighted(0.35, any::<bool>());
    let quirk = prop_oneof![
        6 => Just(Quirk::None),
        1 => Just(Quirk::Silent),
        1 => Just(Quirk::Imported),
        1 => Just(Quirk::Backdated),
        1 => Just(Quirk::MentionAll),
        1 => Just(Quirk::Expiring),
    ];
    let send = (weighted(0.7, id()), weighted(0.3, 0..2_u8), 0..2_u8, weighted(0.4, 0..3_usize));
    prop_oneof![
        60 => (send, quirk).prop_map(|((id, key, body, mention), quirk)| {
            Action::Send { id, key, body, mention, quirk }
        }),
        1 => (90..140_u64).prop_map(|count| Action::Flood { count }),
        8 => Just(Action::Retry),
        12 => (pick(), weighted(0.8, 2..9_u8), weighted(0.4, weighted(0.7, 0..3_usize)))
            .prop_map(|(id, body, mention)| Action::Edit(id, body, mention)),
        22 => (recent(), 0..REACTIONS.len(), prop::bool::weighted(0.75))
            .prop_map(|(id, reaction, is_on)| Action::React(id, reaction, is_on)),
        7 => (recent(), prop::bool::weighted(0.7)).prop_map(|(id, is_on)| Action::Pin(id, is_on)),
        12 => pick().prop_map(Action::Unsend),
        24 => (weighted(0.7, pick()), any::<bool>())
            .prop_map(|(up_to, receipt)| Action::Read { up_to, receipt }),
        12 => (flag(), flag(), flag(), flag(), weighted(0.3, pick()), weighted(0.3, patch())).prop_map(
            |(muted, hidden, marked_unread, pinned, id, patch)| {
                let rest = Preferences::default();
                Action::Prefer(Preferences { muted, hidden, marked_unread, pinned, ..rest }, id, patch)
            }
        ),
        4 => role().prop_map(Action::Role),
        1 => role().prop_map(Action::DefaultRole),
        1 => (0..4_u8).prop_map(Action::PutMeta),
        4 => patch().prop_map(Action::PatchMeta),
        2 => Just(Action::Invite),
        7 => weighted(0.6, 1..3_u64).prop_map(|seconds| Action::Ban { seconds }),
        4 => Just(Action::Unban),
        12 => any::<bool>().prop_map(|history| Action::Join { history }),
        4 => Just(Action::Leave),
        2 => (0..6_u64).prop_map(|seconds| Action::Retain { seconds }),
        4 => (pick(), any::<bool>()).prop_map(|(id, quits)| Action::Clear(id, quits)),
        1 => any::<bool>().prop_map(Action::Disband),
        1 => any::<bool>().prop_map(Action::Erase),
        6 => (1..3_u64).prop_map(|seconds| Action::Wait { seconds }),
        24 => (1..12_usize).prop_map(Action::Receive),
    ]
}

fn turn(sites: usize) -> impl Strategy<Value = Turn> {
    let chat = prop_oneof![3 => Just(0), 1 => Just(1)];
    let root = prop_oneof![
        1 => (1..12_u64).prop_map(|id| Root::Any(Pick::Id(id))),
        2 => (0..2_usize).prop_map(|back| Root::Any(Pick::Recent(back))),
        7 => (0..2_usize).prop_map(Root::Answered),
    ];
    let (user, by) = (0..USERS.len(), weighted(0.3, 0..USERS.len()));
    (0..sites, chat, weighted(0.35, root), user, by, action(), any::<u64>().no_shrink()).prop_map(
        |(site, chat, root, user, by, action, seed)| Turn {
            site,
            chat,
            root,
            user,
            by,
            action,
            seed,
        },
    )
}

/// What would undo a turn, done in the other datacenter. Chance alone seldom brings the two together.
fn rival(turn: &Turn, sites: usize) -> Option<Turn> {
    let action = match turn.action {
        Action::React(id, reaction, is_on) => Action::React(id, reaction, !is_on),
        Action::Pin(id, is_pinned) => Action::Pin(id, !is_pinned),
        Action::PatchMeta((key, _)) => Action::PatchMeta((key, None)),
        Action::Role(_) => Action::Role(MemberRole::Member),
        Action::Ban { .. } | Action::Leave => Action::Join { history: true },
        Action::Unban => Action::Ban { seconds: Some(1) },
        _ => return None,
    };
    Some(Turn { site: sites - 1 - turn.site, by: None, action, ..turn.clone() })
}

/// A `Policy::step`, and the turns.
pub fn history(sites: usize) -> impl Strategy<Value = (usize, Vec<Turn>)> {
    let turns = vec((turn(sites), any::<bool>()), 0..80).prop_map(move |turns| {
        let played = |(turn, is_contested)| match rival(&turn, sites).filter(|_| is_contested) {
            Some(rival) => vec![Turn { action: Action::Receive(99), ..rival.clone() }, turn, rival],
            None => vec![turn],
        };
        turns.into_iter().flat_map(played).collect()
    });
    (1..4_usize, turns)
}

/// One in whose first half some users become heavy.
pub fn heavy_history(sites: usize) -> impl Strategy<Value = (usize, Vec<Turn>)> {
    (history(sites), turn(sites), any::<Index>(), any::<bool>()).prop_map(
        |((step, mut turns), turn, moment, five)| {
            let crowd = Turn { action: Action::Crowd { five }, ..turn };
            turns.insert(moment.index(turns.len() / 2 + 1), crowd);
            (step, turns)
        },
    )
}

/// One that begins with a message in both datacenters, and goes on mostly in the threads under them.
pub fn twin_history() -> impl Strategy<Value = (usize, Vec<Turn>)> {
    (1..4_usize, weighted(0.5, 1..12_u64), vec((turn(2), 0..4_u8), 0..60)).prop_map(
        |(step, id, rest)| {
            let send =
                Action::Send { id, key: Some(0), body: 0, mention: None, quirk: Quirk::None };
            let twins = [send, Action::Retry].into_iter().enumerate().map(|(site, action)| Turn {
                site,
                chat: 0,
                root: None,
                user: 0,
                by: None,
                action,
                seed: 0,
            });
            let rest =
                rest.into_iter().filter(|(turn, _)| !matches!(turn.action, Action::Flood { .. }));
            let rest = rest.map(|(turn, place)| {
                let root = (place > 0).then_some(Root::Sent(turn.site));
                Turn { chat: 0, root, by: None, ..turn }
            });
            (step, twins.chain(rest).collect())
        },
    )
}
