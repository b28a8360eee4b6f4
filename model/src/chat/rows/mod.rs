//! A chat's rows.

mod head;
mod mark;
mod member;
mod message;
mod name;

pub(crate) use head::{Head, Settings};
pub use mark::{Mark, MessageId, MessageRef, Reach};
pub(crate) use member::{Member, Standing};
pub(crate) use message::{Amendments, Edit, Message, Retired, Sent};
pub use name::ChatName;
