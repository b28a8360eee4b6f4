//! One shard's share of what is asked about a user: their inbox, badge, changes and messages.
//!
//! Nothing is kept per recipient, so for most users these are worked out when asked, from the head
//! and the member row of each of their chats. A user with many chats in a shard becomes *heavy*
//! there: `apply/inbox.rs` then keeps the same results as an index, and a query reads only what it
//! shows. Both ways go through [`Listed`](listed::Listed), so they agree.
//!
//! Begin with `listed.rs`, then `chats.rs`. `docs/design/inbox.md` gives the reasons.

mod changes;
mod chats;
mod cursor;
mod index;
mod listed;
mod page;
mod recount;
mod sent;

pub use changes::{UserChange, UserChanges, UserChangesQuery};
pub use cursor::{UserCursor, Waking, WakingOptions};
pub(crate) use index::{Indexed, Summary};
pub(crate) use listed::Listed;
pub use listed::{Badge, InboxCursor, InboxKey, InboxRow};
pub use page::InboxQuery;
pub(crate) use page::{badge, groups};
pub(crate) use recount::recount_indexes;
pub use sent::{SentMessages, SentPlace, SentQuery};
