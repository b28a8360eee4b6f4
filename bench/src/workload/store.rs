//! What a system must do to be measured. Every operation answers with one number to check.

use crate::Failure;
use crate::http::Consistency;

/// Rows in a page of messages or of an inbox.
pub const PAGE: u64 = 50;
/// More of the hot item than any run can take.
pub const STOCK: u64 = 1_000_000_000;

/// Chats, owners and buyers are numbers; see [`Dataset`](super::Dataset).
#[derive(Clone, Copy, Debug)]
pub enum Op<'a> {
    /// The contact sends a message. Answers how many were stored.
    Send(usize),
    /// A send to each of these chats in one round trip. Answers how many were stored.
    Batch(&'a [usize]),
    /// Answers the owner's unread count.
    Unread(usize, Consistency),
    /// Fetches the newest page, and answers its length.
    Page(usize, Consistency),
    /// The owner reads to the newest message. Answers what is still unread.
    Read(usize),
    /// Fetches an owner's first page of chats, and answers its length.
    Inbox(usize, Consistency),
    /// Answers how many messages the chat holds.
    Stored(usize),
    /// Supplies [`STOCK`] units of the hot item. The answer means nothing.
    Supply,
    /// A buyer puts one unit in their cart. Answers how many they got.
    Buy(usize),
    /// Answers how many units are left.
    Available,
}

/// One connection to a system.
pub trait Store: Send + 'static {
    fn perform(&mut self, op: Op<'_>) -> impl Future<Output = Result<u64, Failure>> + Send;
}
