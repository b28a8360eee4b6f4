//! What every rule may know while a leader decides.

use super::policy::Policy;
use super::state::ShardState;
use crate::error::{Code, Error, Refusal};
use crate::tables::Tables;
use crate::value::{Stamp, Timestamp};

/// Each subject extends this with the facts that its rules may emit, so that a rule about chats
/// cannot write a cart's row.
pub(crate) trait Context {
    /// The tables, with all that this batch has decided so far.
    fn tables(&self) -> &dyn Tables;

    fn state(&self) -> &ShardState;

    fn policy(&self) -> &Policy;

    fn now(&self) -> Timestamp;

    /// Whether the current command has already had its chance to catch up with the peer.
    fn is_caught_up(&self) -> bool;

    /// The stamp that the next fact will have.
    fn stamp(&self) -> Stamp {
        self.state().clock.next(self.policy().origin, self.now())
    }

    /// Has the node fetch the peer's newest facts and run the command again, unless it has.
    fn catch_up_first(&self) -> Result<(), Error> {
        if self.is_caught_up() {
            return Ok(());
        }
        Err(Refusal::missing(Code::Unavailable, "not caught up").into())
    }
}
