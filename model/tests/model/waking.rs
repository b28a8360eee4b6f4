//! A user's changes over several shards: whole, finite, small and cheap.

use fastrand::Rng;
use kidoku_model::chat::{ChatCommand, MessageId, Preferences, UserCursor, WakingOptions};
use kidoku_model::codec::Stored;
use kidoku_model::tables::Table;
use kidoku_model::{Name, Policy, Query, Reply, ShardId, Slot, Span};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::chat::calls::{draft, put, user};
use crate::property::check;
use crate::simulation::device::{Device, EVERYTHING, Manner, Outcome};
use crate::site::{Site, converge};

const HEAVY: &str = "heavy";
const LIGHT: &str = "light";
const GREEDY: Manner = Manner { limit: 1_000, messages: 10, takes_stale: false };

fn shard_of(chat: &str, shards: usize) -> usize {
    Slot::of(chat).shard(shards as u16).index()
}

/// Each shard in both datacenters.
struct Cluster(Vec<[Site; 2]>);

impl Cluster {
    fn new(shards: usize) -> Self {
        Self((0..shards).map(|_| Site::pair(Policy::STEP)).collect())
    }

    fn datacenter(&self, at: usize) -> Vec<&Site> {
        self.0.iter().map(|pair| &pair[at]).collect()
    }

    /// Returns whether the command was taken.
    fn write(&mut self, at: usize, chat: &str, thread: Option<u64>, command: ChatCommand) -> bool {
        let shard = shard_of(chat, self.0.len());
        self.0.iter_mut().flatten().for_each(|site| site.now = site.now + Span::millis(1));
        let chat: kidoku_model::chat::ChatName = chat.parse().unwrap();
        let chat = thread.map_or(chat.clone(), |root| chat.thread_of(MessageId(root)));
        let site = &mut self.0[shard][at];
        let is_taken = site.run(&kidoku_model::Command::Chat(chat, command)).is_ok();
        site.tick();
        is_taken
    }

    /// Adds groups to the first shard, at least so many, until the user has an index there.
    fn make_heavy(&mut self, least: usize) {
        let shards = self.0.len();
        let names = (0..).map(|n| format!("crowd {n}")).filter(|it| shard_of(it, shards) == 0);
        for (count, chat) in names.enumerate() {
            if count >= least && self.0[0][0].count(Table::Heavy) > 0 {
                return;
            }
            assert!(self.write(0, &chat, None, put(&[HEAVY])));
        }
    }

    fn converge(&mut self) {
        for pair in &mut self.0 {
            while {
                let logged = pair.each_ref().map(|site| site.log.len());
                converge(pair);
                pair.iter_mut().for_each(Site::tick);
                logged != pair.each_ref().map(|site| site.log.len())
            } {}
        }
    }

    fn write_at_random(&mut self, rng: &mut Rng) {
        let (name, id) = ([HEAVY, LIGHT][rng.usize(..2)], rng.u64(1..4));
        let (mut thread, reaction) = (None, "+1".parse().unwrap());
        let command = match rng.u8(..12) {
            0..4 => ChatCommand::Send(draft(name, Some(id))),
            4 => ChatCommand::Unsend(MessageId(id)),
            5 => ChatCommand::Leave(user(name)),
            6 => ChatCommand::Join { user: user(name), history: rng.bool() },
            7 => ChatCommand::Read { user: user(name), up_to: None, receipt: rng.bool() },
            8 => {
                let wishes = Preferences { pinned: Some(rng.bool()), ..Preferences::default() };
                ChatCommand::Prefer(user(name), wishes)
            }
            9 => {
                thread = Some(id);
                ChatCommand::Send(draft(name, None))
            }
            _ => ChatCommand::React { id: MessageId(id), user: user(name), reaction, is_on: true },
        };
        self.write(rng.usize(..2), &shared(rng.usize(..SHARED)), thread, command);
    }
}

/// How many groups the two users begin in together.
const SHARED: usize = 7;

/// They sort on both sides of the heavy user's other groups.
fn shared(number: usize) -> String {
    format!("{} {number}", ["a", "z"][number % 2])
}

#[test]
fn pages_of_a_users_changes_end_and_leave_nothing_out() {
    let seeds = vec(any::<u64>().no_shrink(), 0..120);
    check(24, (1..5_usize, seeds), |(shards, seeds)| {
        let mut cluster = Cluster::new(shards);
        for number in 0..SHARED {
            cluster.write(0, &shared(number), None, put(&[HEAVY, LIGHT]));
        }
        cluster.make_heavy(0);
        cluster.converge();
        let mut devices = [HEAVY, LIGHT].map(|name| Device::new(name, EVERYTHING));
        for mut rng in seeds.into_iter().map(Rng::with_seed) {
            let (index, at) = (rng.usize(..2), rng.usize(..2));
            let limit = if index == 0 && rng.bool() { 30 } else { rng.u16(1..4) };
            let manner = Manner { limit, messages: rng.u16(1..3), takes_stale: rng.bool() };
            match rng.u8(..20) {
                0..8 => cluster.write_at_random(&mut rng),
                8..16 => drop(devices[index].call(&cluster.datacenter(at), manner)),
                16..19 => {
                    let [ours, theirs] =
                        cluster.0[rng.usize(..shards)].get_disjoint_mut([at, 1 - at]).unwrap();
                    ours.receive(&theirs.log);
                }
                _ => {
                    cluster.converge();
                    let both = [0, 1].map(|at| cluster.datacenter(at));
                    devices[index].catch_up(manner, || &both[rng.usize(..2)]);
                    devices[index].assert_equals(&both[at]);
                }
            }
        }
        cluster.converge();
        let both = [0, 1].map(|at| cluster.datacenter(at));
        for device in &mut devices {
            let mut turns = both.iter().cycle();
            device.catch_up(Manner { limit: 3, ..GREEDY }, || turns.next().unwrap());
            device.assert_equals(&both[0]);
            for datacenter in &both {
                assert_eq!(device.call(datacenter, GREEDY), Outcome::Woke(0));
            }
            assert_eq!(device.resets, 0, "nothing was lost");
        }
    });
}

#[test]
fn a_first_listing_that_goes_stale_still_tells_of_a_chat_that_was_left() {
    let mut cluster = Cluster::new(1);
    for chat in ["a", "b"] {
        cluster.write(0, chat, None, put(&[LIGHT]));
    }
    cluster.converge();
    cluster.write(0, "b", None, ChatCommand::Send(draft(LIGHT, None)));
    cluster.write(1, "a", None, ChatCommand::Leave(user(LIGHT)));
    let (mut device, manner) = (Device::new(LIGHT, EVERYTHING), Manner { limit: 1, ..GREEDY });
    assert_eq!(device.call(&cluster.datacenter(0), manner), Outcome::HasMore);

    let behind = cluster.datacenter(1);
    device.catch_up(Manner { takes_stale: true, ..manner }, || &behind);
    device.assert_equals(&behind);
}

#[test]
fn the_longest_cursor_of_256_shards_is_under_7000_bytes() {
    const SHARDS: u16 = 256;
    let [name, other] = ["a", "b"].map(|letter| letter.repeat(Name::MAX_BYTES));
    let longest = format!("dm:{name},{other}");
    let mut site = Site::alone(Policy::STEP);
    site.chat(&longest, ChatCommand::Send(draft(&name, None))).unwrap();
    site.chat("last", put(&[&name])).unwrap();

    // One site plays every shard, and each is left half done after the longest name.
    let options = WakingOptions { user: user(&name), limit: 1, messages: 0, include: EVERYTHING };
    let (mut cursor, mut most, mut listed) = (UserCursor::default(), 0, 0);
    let shards = Vec::from_iter(ShardId::all_initial(SHARDS));
    while listed < 2 * SHARDS {
        let queries = cursor.queries(&shards, &options).into_iter().take(1);
        let answers =
            queries.map(|(_, query)| match site.ask(&Query::UserChanges(Box::new(query))) {
                Ok(Reply::UserChanges(answer)) => *answer,
                reply => panic!("{reply:?}"),
            });
        let page = cursor.advance(&shards, 1, answers.collect()).unwrap();
        assert_eq!(page.changes.len(), 1);
        (cursor, listed) = (page.cursor, listed + 1);
        most = most.max(cursor.encode().len());
    }
    let sealed = (most + 4).div_ceil(3) * 4;
    assert!(most > 255 * 16 + longest.len(), "{most} bytes cannot name every shard");
    assert!(sealed < 7_000, "{sealed} bytes");
}

#[test]
fn changes_after_one_message_cost_a_heavy_user_no_more_with_many_chats() {
    let cost = |chats| {
        let mut cluster = Cluster::new(1);
        cluster.make_heavy(chats);
        let mut device = Device::new(HEAVY, EVERYTHING);
        let shards = cluster.datacenter(0);
        device.catch_up(GREEDY, || &shards);
        assert!(cluster.write(0, "crowd 7", None, ChatCommand::Send(draft(HEAVY, None))));
        cluster.0[0][0].cost(|site| assert_eq!(device.call(&[site], GREEDY), Outcome::Woke(1)))
    };
    let (few, many) = (cost(0), cost(1_500));
    assert!(many <= few, "{many} rows with many chats, and {few} with few");
}
