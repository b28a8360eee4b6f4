//! The handlers.

pub mod admin;
pub mod batch;
pub mod chats;
pub mod insights;
pub mod items;
pub mod messages;
pub mod requests;
pub mod users;
