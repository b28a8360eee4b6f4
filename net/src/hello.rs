//! What two processes tell each other on a connection's first stream, before any call.
//!
//! Each end sends its own hello and judges the other's by the same rule, so both know of a refusal
//! and of its reason. The first byte is the protocol, in every release. The rest is that protocol's
//! to define, and is read only by a process that speaks it. To compare something new, add a field
//! to [`Hello`] and a variant to [`Mismatch`].

use std::io;

use kidoku_model::protocol::MismatchKind;
use quinn::{RecvStream, SendStream};

/// Raised when a release changes the bytes or the meaning of anything that processes exchange.
pub const PROTOCOL: u8 = 2;
/// It has no hello: it reads two bytes of a stream, logs the first if that is not 1, and hangs up.
const SILENT_PROTOCOL: u8 = 1;

#[derive(Clone, Debug)]
pub struct Hello {
    pub protocol: u8,
}

/// Why two processes cannot work together. It reads as the end of a sentence about the peer.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Mismatch {
    #[error("speaks protocol {theirs}, and this Kidoku speaks {ours}")]
    Protocol { ours: u8, theirs: u8 },
}

impl Mismatch {
    pub fn kind(&self) -> MismatchKind {
        match self {
            Self::Protocol { .. } => MismatchKind::Protocol,
        }
    }
}

impl Hello {
    /// The same for the end that dialled and the end that accepted.
    pub(crate) async fn exchange(
        &self,
        (mut send, mut receive): (SendStream, RecvStream),
    ) -> io::Result<Option<Mismatch>> {
        // Two bytes, for the silent protocol's log. Should the peer have stopped reading already,
        // its own hello still says why.
        send.write_all(&[self.protocol, 0]).await.ok();
        let first = receive.read_chunk(1, true).await?;
        let theirs = first.map_or(SILENT_PROTOCOL, |chunk| chunk.bytes[0]);
        Ok((theirs != self.protocol).then_some(Mismatch::Protocol { ours: self.protocol, theirs }))
    }
}
