//! Two datacenters and a witness under a seed: the real mirror, witness and link rules, driven in the
//! order that a node drives them, with the sockets, disks and clocks played by hand.
//!
//! `HISTORIES` sets how many are run, and `FIRST_SEED` where they start. A failure prints its seed and
//! the shortest story that still fails. `turn.rs` lists what can happen; `truth.rs` has what must hold
//! at every moment, and `checks.rs` what must hold after healing.

mod checks;
mod leader;
mod session;
mod split;
mod stories;
mod traffic;
mod truth;
mod turn;
mod world;

use self::turn::{Event, Turn};
use self::world::World;
use crate::simulation::shrink;

/// A long run goes on past a failure, but not past this many.
const MOST_FAILURES: usize = 5;

fn play(has_witness: bool, turns: &[Turn]) -> World {
    let mut world = World::new(has_witness);
    world.truth.follows_half = turns.iter().any(|turn| matches!(turn.1, Event::Split));
    turns.iter().for_each(|turn| world.play(*turn));
    world.heal();
    world.check();
    world
}

#[test]
fn random_histories_have_one_home_and_lose_nothing_shown() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().expect(name));
    let first: u64 = setting("FIRST_SEED", 0);
    let failures = (first..first + setting("HISTORIES", 400)).filter_map(|seed| {
        let (has_witness, turns) = turn::history(seed);
        let (story, failure) = shrink::shortest(turns, |turns| drop(play(has_witness, turns)))?;
        println!("with FIRST_SEED={seed} HISTORIES=1 (a witness: {has_witness}):");
        story.iter().for_each(|turn| println!("  {turn:?},"));
        println!("{failure}");
        Some(seed)
    });
    assert_eq!(failures.take(MOST_FAILURES).collect::<Vec<_>>(), [0; 0], "these seeds failed");
}
