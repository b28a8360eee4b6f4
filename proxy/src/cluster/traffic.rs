//! Which of its streams to a node a call takes.
//!
//! A stream's answers arrive in order, so a small one would wait behind all the megabytes before it.
//! QUIC sends from its streams by turns. Two full ones leave room in its send window for a third.

use kidoku_model::Query;
use kidoku_model::cart::CartQuery;
use kidoku_model::chat::ChatQuery;
use kidoku_model::protocol::{Admin, Call};

/// A list of more rows is more than a screen shows.
const SHORT_LIST: u16 = 100;

#[derive(Clone, Copy)]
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
        let limit = match call {
            Call::Read { query, .. } => match query {
                Query::Chat(_, ChatQuery::Page(page)) => page.limit,
                Query::Inbox(inbox) => inbox.limit,
                Query::Chat(_, ChatQuery::Changes { limit, .. })
                | Query::Cart(CartQuery::Requests { limit, .. })
                | Query::Conflicts { limit, .. } => *limit,
                _ => return Self::Small,
            },
            Call::Events { .. } => return Self::ShortLists,
            Call::Admin(Admin::Export { .. }) => return Self::LongLists,
            _ => return Self::Small,
        };
        if limit <= SHORT_LIST { Self::ShortLists } else { Self::LongLists }
    }
}
