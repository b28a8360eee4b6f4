//! Chats: random histories against an oracle and the laws, stories, and costs.

mod action;
mod batches;
pub mod calls;
mod conversation_costs;
mod costs;
mod device;
mod exactness;
pub mod laws;
mod oracle;
mod scripts;
mod world;
