//! Members.

mod inbox;
mod membership;
mod read;

pub use inbox::{Badge, InboxKey, InboxQuery, InboxRow};
pub(crate) use inbox::{badge, chats_of, groups};
pub use read::Preferences;
