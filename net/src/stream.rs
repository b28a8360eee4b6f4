//! Length-prefixed frames, both ways, on one QUIC stream.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, SinkExt, StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

use crate::error::Error;

/// Far above any frame: pages, batches and chunks have limits of their own.
const MAX_FRAME_BYTES: usize = 512 << 20;
/// How many frames a simulated distance keeps in flight.
const DELAYED_FRAMES: usize = 256;

pub struct Stream {
    pub sender: Sender,
    pub receiver: Receiver,
}

pub struct Sender(FramedWrite<quinn::SendStream, LengthDelimitedCodec>);

pub struct Receiver(BoxStream<'static, io::Result<Bytes>>);

impl Stream {
    pub(crate) fn new(
        (send, receive): (quinn::SendStream, quinn::RecvStream),
        delay: Duration,
    ) -> Self {
        let codec =
            || LengthDelimitedCodec::builder().max_frame_length(MAX_FRAME_BYTES).new_codec();
        let frames = FramedRead::new(receive, codec()).map_ok(Bytes::from).boxed();
        let frames = if delay.is_zero() { frames } else { delayed(frames, delay) };
        Self {
            sender: Sender(FramedWrite::new(send, codec())),
            receiver: Receiver(frames.fuse().boxed()),
        }
    }
}

/// Holds each frame back for `delay` after it arrived.
fn delayed<T: Send + 'static>(
    mut frames: BoxStream<'static, T>,
    delay: Duration,
) -> BoxStream<'static, T> {
    let (arrived, waiting) = mpsc::channel(DELAYED_FRAMES);
    tokio::spawn(async move {
        let pump = async {
            while let Some(frame) = frames.next().await
                && arrived.send((Instant::now() + delay, frame)).await.is_ok()
            {}
        };
        tokio::select! { () = pump => {}, () = arrived.closed() => {} }
    });
    let release = |mut waiting: mpsc::Receiver<_>| async move {
        let (due, frame) = waiting.recv().await?;
        sleep_until(due).await;
        Some((frame, waiting))
    };
    futures_util::stream::unfold(waiting, release).boxed()
}

impl Sender {
    /// Waits while the peer is not reading, which is what bounds a transfer's memory.
    pub async fn send(&mut self, frame: impl Into<Bytes>) -> Result<(), Error> {
        Ok(self.0.send(frame.into()).await?)
    }

    /// Sends all that comes through `frames`, writing those that are ready together.
    pub(crate) async fn drain(mut self, mut frames: mpsc::Receiver<Bytes>) -> Result<(), Error> {
        let mut frames = futures_util::stream::poll_fn(|context| frames.poll_recv(context)).map(Ok);
        Ok(self.0.send_all(&mut frames).await?)
    }
}

impl Receiver {
    pub async fn receive(&mut self) -> Result<Bytes, Error> {
        Ok(self.0.next().await.ok_or(Error::Closed)??)
    }

    /// A frame that has already arrived.
    pub fn ready(&mut self) -> Result<Option<Bytes>, Error> {
        Ok(self.0.next().now_or_never().flatten().transpose()?)
    }
}
