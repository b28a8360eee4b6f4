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
mod orders;
mod session;
pub mod shrink;
mod splits;
mod stories;
mod turn;
mod world;

use std::fmt::Debug;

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

fn seeds(by_default: u64) -> impl Iterator<Item = u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().expect(name));
    let (first, step) = (setting("FIRST_SEED", 0), setting("SEED_STEP", 1));
    (0..setting("HISTORIES", by_default)).map(move |number| first + step * number)
}

fn assert_histories_pass<T: Clone + Debug>(
    by_default: u64,
    history: fn(u64) -> Vec<T>,
    play: fn(&[T]),
) {
    let failures = seeds(by_default).filter_map(|seed| {
        let (story, failure) = shrink::shortest(history(seed), play)?;
        println!("with FIRST_SEED={seed} HISTORIES=1:");
        story.iter().for_each(|turn| println!("  {turn:?}"));
        println!("{failure}");
        Some(seed)
    });
    assert_eq!(failures.take(MOST_FAILURES).collect::<Vec<_>>(), [0; 0], "these seeds failed");
}

#[test]
fn random_histories_converge_and_lose_nothing() {
    assert_histories_pass(600, turn::history, |turns| drop(play(turns)));
}
