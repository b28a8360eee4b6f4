//! Merges cart facts into their rows, and keeps totals, indexes and conflicts in step.
//!
//! This runs on every replica of both datacenters, so it decides nothing. Begin with `fact.rs`.

mod fact;
mod item;
mod request;
mod writer;

pub(crate) use fact::{apply, forget};
pub(crate) use item::update_hot_item;
