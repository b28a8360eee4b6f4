//! Settings: the cluster's file, then `KIDOKU__…` variables, then `--set`.

mod check;
mod file;
mod source;
mod wiring;

pub use check::check_shape;
pub use file::Settings;
pub use source::Source;
