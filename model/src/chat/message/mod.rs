//! Messages.

mod amend;
mod changes;
mod page;
mod send;
mod twins;
mod view;

pub use changes::{ChangeView, Changes, ChangesCursor};
pub use page::{Audience, Bounds, Page, PageQuery};
pub use send::Draft;
pub use view::{ChatView, MemberView, MessageView};
