mod forward;
pub mod leadership;
mod proposer;
mod read;
pub mod term;
mod write;
