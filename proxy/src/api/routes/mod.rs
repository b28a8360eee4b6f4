//! The handlers, by subject, each with the types of its query string and body.
//! The doc comments on those types are what `/openapi.json` says of them.

pub mod admin;
pub mod bans;
pub mod batch;
pub mod chats;
pub mod events;
pub mod holds;
mod in_chat;
pub mod insights;
pub mod items;
pub mod members;
pub mod messages;
pub mod metrics;
pub mod orders;
pub mod pins;
pub mod reactions;
pub mod requests;
pub mod users;
