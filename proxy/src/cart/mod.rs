//! Carts.

pub mod blocks;
pub mod claims;
pub mod worker;
