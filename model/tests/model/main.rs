//! The model's tests, as one binary so that they link once.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` steer the property tests. `UPDATE_GOLDENFILES=1`
//! rewrites the scripts' output and the golden bytes.

#![allow(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod backfill;
mod backup;
mod blocks;
mod cart;
mod chat;
mod clocks;
mod counting;
mod failover;
mod follow;
mod formats;
mod property;
mod simulation;
mod site;
mod upgrade;
mod waking;
