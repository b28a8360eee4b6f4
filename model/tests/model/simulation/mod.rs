//! Two datacenters under a seed: the real model and the link's real rules, with the sockets,
//! disks and clocks played by hand.
//!
//! `HISTORIES` sets how many are run, and `FIRST_SEED` where they start. A failure prints its seed
//! and the shortest story that still fails.

mod chats;
mod checks;
mod session;
mod shrink;
mod stories;
mod turn;
mod world;

use self::turn::Turn;
use self::world::World;

fn play(turns: &[Turn]) -> World {
    let mut world = World::new();
    turns.iter().for_each(|turn| world.play(*turn));
    world.heal();
    world.check();
    world
}

#[test]
fn random_histories_converge_and_lose_nothing() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().expect(name));
    let first: u64 = setting("FIRST_SEED", 0);
    for seed in first..first + setting("HISTORIES", 600) {
        if let Some((story, failure)) = shrink::shortest(turn::history(seed), |it| drop(play(it))) {
            let story: Vec<_> = story.iter().map(|turn| format!("  {turn:?}")).collect();
            if std::env::var_os("GO_ON").is_some() {
                println!("seed {seed} {} {:.500}", story.join("").replace("Turn", ""), failure);
                continue;
            }
            panic!("with FIRST_SEED={seed} HISTORIES=1:\n{}\n{failure}", story.join("\n"));
        }
    }
}
