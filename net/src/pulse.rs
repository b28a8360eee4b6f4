//! Notices a path that has stopped carrying full packets.
//!
//! QUIC checks the path's MTU in its handshake, and never goes below 1,200 bytes afterwards. If the
//! path shrinks past that, keep-alives still arrive, so the connection stays open and moves no data.
//! Each end therefore sends a full packet every second. It is a datagram, which goes ahead of
//! streams and needs none of their flow control, so a busy line does not hold it back.

use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use quinn::Connection;
use tokio::time::sleep;

const EVERY: Duration = Duration::from_secs(1);
/// Longer than the idle timeout, which is for a peer that has gone altogether. They are counted,
/// not timed, so that a pause of this process is not held against the peer.
const MAX_MISSED: u32 = 6;
/// The largest datagram that quinn takes at QUIC's least MTU.
static PULSE: [u8; 1_162] = [0; _];

/// Sends pulses until the peer's stop coming, and then says what that means.
pub(crate) async fn until_missed(connection: &Connection) -> &'static str {
    let mut missed = 0;
    while missed < MAX_MISSED {
        let bytes = PULSE.len().min(connection.max_datagram_size().unwrap_or(0));
        connection.send_datagram(Bytes::from_static(&PULSE[..bytes])).ok();
        sleep(EVERY).await;
        missed += 1;
        while let Some(Ok(_)) = connection.read_datagram().now_or_never() {
            missed = 0;
        }
    }
    "only small packets get through; the path needs an MTU of at least 1280"
}
