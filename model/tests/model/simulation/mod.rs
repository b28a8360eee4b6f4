//! Two datacenters under a seed: the real model and the link's real rules, with the sockets,
//! disks and clocks played by hand.
//!
//! `HISTORIES` sets how many are run, and `FIRST_SEED` where they start. `SEED_STEP=4` leaves
//! only the conversations. A failure prints its seed and the shortest story that still fails.

mod chats;
mod checks;
mod conversation;
pub mod device;
mod losses;
mod minutes;
mod session;
mod shrink;
mod stories;
mod turn;
mod world;

use self::turn::Turn;
use self::world::World;

/// A long run goes on past a failure, but not past this many.
const MOST_FAILURES: usize = 5;

fn play(turns: &[Turn]) -> World {
    let mut world = World::new();
    turns.iter().for_each(|turn| world.play(*turn));
    world.heal();
    world.finish_conversations();
    world.check();
    world
}

#[test]
fn random_histories_converge_and_lose_nothing() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().expect(name));
    let first: u64 = setting("FIRST_SEED", 0);
    let step = setting("SEED_STEP", 1);
    let seeds = (0..setting("HISTORIES", 600)).map(|number| first + step * number);
    let failures = seeds.filter_map(|seed| {
        let (story, failure) = shrink::shortest(turn::history(seed), |turns| drop(play(turns)))?;
        println!("with FIRST_SEED={seed} HISTORIES=1:");
        story.iter().for_each(|turn| println!("  {turn:?}"));
        println!("{failure}");
        Some(seed)
    });
    assert_eq!(failures.take(MOST_FAILURES).collect::<Vec<_>>(), [0; 0], "these seeds failed");
}
