//! What a command found, as one value that is shown three ways: text, JSON and HTML.
//!
//! A command passes only if all its checks do. Text from files and servers is escaped in HTML.
//! Begin with [`Report`]; [`Output`] writes it.

mod escape;
mod findings;
mod html;
mod measurement;
mod output;
mod plot;
mod table;
mod text;

pub use findings::{Check, Figure, Report, throughput};
pub use measurement::{Latency, Measurement, Second};
pub use output::Output;
pub use table::grouped;
