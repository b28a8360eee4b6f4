//! Removing messages.

mod clear;
mod erase;

pub(crate) use erase::Erasure;
