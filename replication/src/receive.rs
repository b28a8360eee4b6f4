//! The receiving end: commit what arrives through this side's own Raft group, then confirm it.

use std::convert::Infallible;

use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_model::sites::Greeting;
use kidoku_model::{Refusal, ShardId, sites};
use kidoku_net::Stream;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::link::Link;
use crate::sessions::Sessions;
use crate::shard::Shard;
use crate::wire::{Ended, FromReceiver, FromSender, Welcome, receive_message};

/// Frames that have already arrived are committed together, up to this much.
const BATCH_BYTES: usize = 512 << 10;

/// A session that the other datacenter has opened.
pub struct Incoming {
    pub shard: ShardId,
    greeting: Greeting,
    stream: Stream,
}

impl Incoming {
    /// Reads the hello with which a session opens.
    pub async fn accept(mut stream: Stream) -> Option<Self> {
        match receive_message(&mut stream.receiver).await {
            Ok(FromSender::Hello(shard, greeting)) => Some(Self { shard, greeting, stream }),
            Err(Ended::Damage(damage)) => {
                tracing::warn!("cannot understand the other datacenter: {damage}");
                None
            }
            _ => None,
        }
    }

    /// Says that this node does not lead the shard.
    pub async fn redirect(mut self, leader: Option<String>) {
        self.stream.sender.send(FromReceiver::Elsewhere(leader).to_bytes()).await.ok();
    }

    /// Takes in the peer's facts until the session ends.
    pub async fn receive(self, link: &Link<impl Shard>) {
        let Err(ended) = tokio::select! {
            biased;
            () = link.until_cut() => Err(Ended::CUT),
            ended = self.run_session(link) => ended,
        };
        tracing::debug!(shard = %link.id, "stopped receiving: {ended}");
    }

    async fn run_session(self, link: &Link<impl Shard>) -> Result<Infallible, Ended> {
        let Incoming { greeting, stream: Stream { mut sender, mut receiver }, .. } = self;
        link.sessions.send_modify(|sessions| sessions.greeted(Instant::now()));
        let confirmed = link.confirmed();
        let ours = link.shard.propose(move |decider| {
            sites::confirm(decider, confirmed)?;
            sites::greet(decider, &greeting)?;
            let progress = sites::reseed_progress(decider)?;
            Ok(Welcome { greeting: Greeting::of(decider.state()), progress })
        });
        let ours = ours.await?;
        if ours.greeting.wants_reseed {
            tracing::warn!(shard = %link.id, "this datacenter lost data that the other holds; waiting for a reseed");
        }
        let welcome = ours.greeting;
        sender.send(FromReceiver::Welcome(ours).to_bytes()).await?;
        link.sessions.send_modify(|sessions| sessions.inbound += 1);
        let _inbound = InboundGuard(&link.sessions);

        let peer = link.peer.origin.other();
        let (mut is_leaving, mut has_told) = (link.is_leaving.subscribe(), false);
        loop {
            let first = tokio::select! {
                biased;
                _ = is_leaving.wait_for(|is_leaving| *is_leaving), if !has_told => None,
                first = receiver.receive() => Some(first?),
            };
            let Some(first) = first else {
                sender.send(FromReceiver::Leaving.to_bytes()).await?;
                has_told = true;
                continue;
            };
            let (mut bytes, mut batch) = (first.len(), vec![FromSender::from_bytes(&first)?]);
            while bytes < BATCH_BYTES
                && let Some(next) = receiver.ready()?
            {
                bytes += next.len();
                batch.push(FromSender::from_bytes(&next)?);
            }
            let ends_reseed = matches!(batch.last(), Some(FromSender::Reseeded(_)));
            if ends_reseed {
                // The shard serves from this commit on, a moment before the link is up.
                link.sessions.send_modify(|sessions| sessions.reseeded(Instant::now()));
            }
            let committed = link.shard.propose(move |decider| {
                sites::check_session(decider, &welcome)?;
                for message in &batch {
                    match message {
                        FromSender::Frame(frame) => sites::accept(decider, frame)?,
                        FromSender::Import(facts, progress) => {
                            sites::continue_reseed(decider, facts, progress.clone())?;
                        }
                        FromSender::Reseeded(held) => sites::finish_reseed(decider, *held)?,
                        FromSender::Hello(..) => {
                            return Err(Refusal::invalid("a second hello").into());
                        }
                    }
                }
                Ok(decider.state().held[peer])
            });
            sender.send(FromReceiver::Confirm(committed.await?).to_bytes()).await?;
            if ends_reseed {
                tracing::info!(shard = %link.id, "reseeded by the other datacenter");
                return Err(Ended::Because("the reseed is complete"));
            }
        }
    }
}

/// Counts a session as inbound for as long as it lives.
struct InboundGuard<'a>(&'a watch::Sender<Sessions>);

impl Drop for InboundGuard<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|sessions| {
            sessions.close(Instant::now(), |sessions| sessions.inbound -= 1);
        });
    }
}
