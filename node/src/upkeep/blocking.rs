//! Takes the upkeep's disk work off the threads that serve the network.

use kidoku_model::Damage;
use tokio::task::spawn_blocking;

use crate::shard::ShardData;

/// Unlike a query, `work` waits for no reader's permit.
pub async fn blocking<T: Send + 'static>(
    data: &ShardData,
    work: impl FnOnce(&ShardData) -> Result<T, Damage> + Send + 'static,
) -> Result<T, Damage> {
    let data = data.clone();
    spawn_blocking(move || work(&data)).await.map_err(|cause| Damage::Storage(cause.to_string()))?
}
