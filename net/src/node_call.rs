//! One call to a node in another process, as proxies, the link and verification all make it.

use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_model::protocol::{Failure, Request, Response};

use crate::calls::{CallError, Caller};

impl Caller {
    /// A request that the node never started fails with [`Failure::Elsewhere`], and is safe to
    /// send again. One that it may have run fails with [`Failure::Lost`].
    pub async fn call_node(&self, request: &Request) -> Response {
        match self.call(&request.to_bytes()).await {
            Ok(reply) => Response::from_bytes(&reply)
                .unwrap_or_else(|bad| Err(Failure::Lost(bad.to_string()))),
            Err(CallError::NotSent(_)) => Err(Failure::Elsewhere(None)),
            Err(lost) => Err(Failure::Lost(lost.to_string())),
        }
    }
}
