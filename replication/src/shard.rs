//! What the link needs from the node that runs it.

use kidoku_model::protocol::Failure;
use kidoku_model::sites::Frame;
use kidoku_model::{Damage, Decider, Error, ShardState, Tables, Tally};
use tokio::sync::watch;

/// A shard, for as long as this node leads it.
pub trait Shard: Send + Sync + 'static {
    type Tables: Tables + Send + Sync + 'static;

    /// The applied state, as it changes.
    fn state(&self) -> watch::Receiver<ShardState>;

    /// The tables as they are now, which stay that way.
    fn tables(&self) -> Self::Tables;

    /// Runs work that reads tables, away from the network's threads. Damage stops the node.
    fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Damage> + Send + 'static,
    ) -> impl Future<Output = Result<T, Failure>> + Send;

    /// Runs `decide` in the next batch and returns once that has been committed and applied. It
    /// goes ahead of callers' commands, which may themselves be waiting for the link.
    fn propose<T: Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Decider<'_>) -> Result<T, Error> + Send + 'static,
    ) -> impl Future<Output = Result<T, Failure>> + Send;

    /// This datacenter's next applied facts, or `None` if the log no longer reaches back to them.
    fn frame_after(
        &self,
        previous: Tally,
    ) -> impl Future<Output = Result<Option<Frame>, Failure>> + Send;
}
