//! Hedged reads against a replica that is slow or frozen.
//!
//! A proxy hedges by asking a second replica when the first is late. Begin with [`stalls`], which
//! measures what that gains; [`frozen`] checks that the abandoned reads do not pile up. In both,
//! every read must still be answered correctly.

pub mod frozen;
mod setup;
pub mod stalls;
