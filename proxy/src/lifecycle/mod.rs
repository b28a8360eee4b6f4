//! What all parts share about starting and stopping: [`StartError`] and [`Shutdown`].

mod shutdown;
mod start_error;

pub use shutdown::Shutdown;
pub use start_error::StartError;
