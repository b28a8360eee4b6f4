//! What the experiments share. Nothing here knows of any one experiment.
//!
//! Begin with [`Options`], which starts the servers (a [`rig::Rig`]) and scales sizes. [`batch`]
//! fills them, [`chat`] and [`traffic`] make checked calls, and [`timing`] holds figures to targets.
//! [`rounds`] compares CPU times.

pub mod batch;
pub mod chat;
mod options;
pub mod rig;
pub mod rounds;
pub mod timing;
pub mod traffic;

pub use options::Options;
