//! Merges a chat's facts into its rows, and keeps every derived row in step.
//!
//! This runs on every replica of both datacenters, with the facts in different orders, so it decides
//! nothing and reads no clock. Begin with `fact.rs`.

mod attached;
mod clear;
mod fact;
mod inbox;
mod member;
mod message;
mod removed;
mod twin;
mod writer;

pub(crate) use clear::forget_sends;
pub(crate) use fact::{apply, apply_note, merge_erased};
pub(crate) use inbox::{OutdatedEntries, backfill_heavy, drop_foreign_entry};
pub(crate) use twin::backfill_twin;
