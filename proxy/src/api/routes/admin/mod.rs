//! The operator's routes. Work of more than a call or two is done in [`crate::admin`].

pub mod backup;
pub mod blocks;
pub mod conflicts;
pub mod dashboard;
pub mod failover;
pub mod follow;
pub mod health;
pub mod reference;
pub mod replicas;
pub mod shards;
pub mod status;
pub mod verify;
