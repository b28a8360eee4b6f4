//! Which of its streams to a node a call takes.
//!
//! A stream's answers arrive in order, so a small one would wait behind all the megabytes before it.
//! QUIC sends from its streams by turns. Two full ones leave room in its send window for a third.

use kidoku_model::Query;
use kidoku_model::cart::CartQuery;
use kidoku_model::chat::ChatQuery;
use kidoku_model::protocol::{Admin, Call};

/// A list of more rows is more than a screen shows.
pub const SHORT_LIST: u16 = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Traffic {
    /// Writes, feeds, counts and single rows.
    Small,
    /// Lists whose rows may each be large.
    ShortLists,
    LongLists,
}

impl Traffic {
    pub const KINDS: usize = 3;

    pub fn of(call: &Call) -> Self {
        match call {
            Call::Read { query, .. } => Self::of_query(query),
            Call::ReadEach(reads) => {
                reads.iter().map(|read| Self::of_query(&read.query)).max().unwrap_or(Self::Small)
            }
            Call::Events { .. } => Self::ShortLists,
            Call::Admin(Admin::Export { .. } | Admin::Follow { .. }) => Self::LongLists,
            _ => Self::Small,
        }
    }

    fn of_query(query: &Query) -> Self {
        let limit = match query {
            Query::Chat(_, ChatQuery::Page(page)) => page.limit,
            Query::Inbox(inbox) => inbox.limit,
            Query::Sent(sent) => sent.limit,
            Query::UserChanges(changes) => changes.most_rows(),
            Query::Chat(_, ChatQuery::Changes { limit, .. } | ChatQuery::Pins { limit, .. })
            | Query::Cart(CartQuery::Requests { limit, .. })
            | Query::Chats { limit, .. }
            | Query::Conflicts { limit, .. } => *limit,
            _ => return Self::Small,
        };
        if limit <= SHORT_LIST { Self::ShortLists } else { Self::LongLists }
    }
}
