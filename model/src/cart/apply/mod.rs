//! Merges cart facts into their rows, and keeps totals, indexes and conflicts in step.
//!
//! This runs on every replica of both datacenters, so it decides nothing. Begin with `fact.rs`.

mod fact;
mod item;
mod order;
mod queue;
mod request;
mod undo;
mod writer;

pub(crate) use fact::{apply, apply_note, forget};
pub(crate) use item::update_hot_item;
pub(crate) use queue::backfill_queue;
pub(crate) use request::backfill_owned;
pub(crate) use undo::{RowId, UndoRow, last_settled_birth, log_foreign, log_own, trim_undo, undo};
