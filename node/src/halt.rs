//! A node that cannot trust its disk stops, and says why; the other replicas carry on.

use std::fmt::Display;
use std::io;
use std::sync::Arc;

use kidoku_model::Damage;
use kidoku_model::protocol::Failure;
use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Halt(Arc<watch::Sender<Option<String>>>);

impl Halt {
    /// Stops the node, and returns what to tell the call that found out. The first cause is kept.
    pub fn because(&self, cause: impl Display) -> Failure {
        self.0.send_if_modified(|first| {
            first.is_none() && first.replace(cause.to_string()).is_none()
        });
        Failure::Lost("the node's storage failed".to_owned())
    }

    /// The same, in the form that openraft's storage traits return.
    pub fn io_error(&self, damage: Damage) -> io::Error {
        self.because(&damage);
        io::Error::other(damage)
    }

    /// Waits until the node halts.
    pub async fn cause(&self) -> String {
        let mut cause = self.0.subscribe();
        let cause = cause.wait_for(Option::is_some).await.ok().and_then(|cause| cause.clone());
        cause.unwrap_or_default()
    }
}
