//! The settings of a cluster, from its file to the form that each crate takes.
//!
//! [`Source::load`] is the only way to read them, and it checks them, so code that holds a
//! [`Settings`] may rely on every rule in `check.rs`. An unknown setting is an error.
//!
//! Begin with `file.rs`, which lists every setting and its default. A new one gets a field there,
//! its limits in `check.rs`, and a line in `wiring.rs` that hands it to the node or the proxy.

mod check;
mod exact;
mod file;
mod keys;
mod source;
mod wiring;

pub use check::check_shape;
pub use file::{LogFormat, Settings};
pub use keys::read_key_file;
pub use source::Source;
