//! The kinds of steady work, and how much history each needs.

use super::PAGE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Sends,
    Batches,
    Unread,
    Pages,
    /// A read when the chat has something unread, and else a send: a read that covers nothing
    /// need not be written, and would make the store look faster than it is.
    Reads,
    Inboxes,
    Mix,
    HotItem,
}

impl Workload {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sends => "sends",
            Self::Batches => "batches",
            Self::Unread => "unread",
            Self::Pages => "pages",
            Self::Reads => "reads",
            Self::Inboxes => "inboxes",
            Self::Mix => "mix",
            Self::HotItem => "hot-item",
        }
    }

    /// How many messages a chat needs for this work to mean something.
    pub fn history(self) -> u64 {
        match self {
            Self::Sends | Self::Batches | Self::Reads | Self::HotItem => 0,
            Self::Unread | Self::Inboxes => 1,
            Self::Pages | Self::Mix => PAGE,
        }
    }
}
