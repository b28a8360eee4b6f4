//! Splits under a seed: each datacenter begins with one shard and splits any of them wherever it stands,
//! amid chats, carts, orders and devices, and all the troubles of the other histories.
//!
//! `fork.rs` has what must hold at each split, and `checks.rs` what must hold after healing. The
//! variables that steer the other histories steer these too.

mod checks;
mod cluster;
mod fork;
mod stories;
mod traffic;
mod turn;

use self::cluster::Cluster;
use self::turn::Turn;
use super::assert_histories_pass;

fn play(turns: &[Turn]) {
    let mut cluster = Cluster::new();
    turns.iter().for_each(|turn| cluster.play(turn));
    cluster.rest();
    cluster.check();
}

#[test]
fn random_histories_of_splits_converge_and_lose_nothing() {
    assert_histories_pass(16, turn::history, play);
}
