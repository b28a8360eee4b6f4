//! The sending end: find the peer's leader, greet it, then ship the log or reseed.

use std::convert::Infallible;
use std::time::Duration;

use kidoku_model::codec::ToBytes;
use kidoku_model::export::Export;
use kidoku_model::sites::{Greeting, Plan};
use kidoku_model::{Tally, sites};
use kidoku_net::{Purpose, Receiver, Role, Sender, Stream};
use tokio::time::{Instant, sleep, timeout};

use crate::link::Link;
use crate::reseed::Reseed;
use crate::shard::Shard;
use crate::wire::{Ended, FromReceiver, FromSender, Welcome, receive_message};

const REDIAL_AFTER: Duration = Duration::from_millis(100);
/// While callers are waiting for the link.
const REDIAL_SOON: Duration = Duration::from_millis(20);
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);

/// How often the peer's confirmation is written to our own log, for the next leader and the WAL.
/// It is also written before each greeting, since it may be all that shows the peer what it has lost.
const RECORD_CONFIRMATION_EVERY: Duration = Duration::from_secs(1);

/// Runs the outbound session of a link, and starts another whenever one ends.
pub struct Shipper<'a, S> {
    pub link: &'a Link<S>,
}

impl<S: Shard> Shipper<'_, S> {
    /// Runs until dropped.
    pub async fn run(self) {
        tokio::join!(self.keep_shipping(), self.record_confirmations());
    }

    async fn record_confirmations(&self) {
        loop {
            sleep(RECORD_CONFIRMATION_EVERY).await;
            let confirmed = self.link.confirmed();
            if confirmed > self.link.shard.state().borrow().link.confirmed {
                self.link
                    .shard
                    .propose(move |decider| Ok(sites::confirm(decider, confirmed)?))
                    .await
                    .ok();
            }
        }
    }

    async fn keep_shipping(&self) {
        let (mut hint, mut reseed) = (None, None);
        for turn in self.link.id.index().. {
            let datacenter = self.link.peer.origin.other() as usize;
            let nodes = self.link.peer.endpoint.directory().names(Role::Node, datacenter);
            let node = hint.take().or_else(|| nodes.get(turn % nodes.len().max(1)).cloned());
            if let Some(node) = node.filter(|_| !self.link.is_cut()) {
                let Err(ended) = tokio::select! {
                    ended = self.send_session(&node, &mut reseed) => ended,
                    () = self.link.until_cut() => Err(Ended::CUT),
                };
                if self.stop_shipping() {
                    tracing::info!(shard = %self.link.id, "stopped shipping to {node}: {ended}");
                    hint = Some(node);
                } else if let Ended::Elsewhere(leader) = ended {
                    hint = leader;
                }
            }
            self.pause_reseed(&mut reseed);
            sleep(if self.link.is_worth_waiting_for() { REDIAL_SOON } else { REDIAL_AFTER }).await;
        }
    }

    /// Keeps an unfinished reseed, and the log that must follow it, for a while.
    fn pause_reseed(&self, reseed: &mut Option<Reseed<S::Tables>>) {
        let now = Instant::now();
        match reseed.as_mut().map(|reseed| reseed.pause(now)) {
            Some(until) if now < until => {
                self.link.sessions.send_modify(|sessions| sessions.log_pin.pause(until));
            }
            _ => self.drop_reseed(reseed),
        }
    }

    fn drop_reseed(&self, reseed: &mut Option<Reseed<S::Tables>>) {
        if reseed.take().is_some() {
            self.link.sessions.send_modify(|sessions| sessions.log_pin.end());
        }
    }

    /// What is left to send of `reseed`, if the peer has a part of it and can use the rest.
    fn rest_of(&self, reseed: &Reseed<S::Tables>, peer: &Welcome) -> Option<Export> {
        let progress = peer.progress.as_ref().filter(|progress| progress.export == reseed.id)?;
        let now = *self.link.shard.state().borrow();
        sites::may_resume(&reseed.state, &now, self.link.peer.origin, &peer.greeting)
            .then(|| Export::after(&progress.last_key))
    }

    /// Returns whether it was shipping.
    fn stop_shipping(&self) -> bool {
        self.link.sessions.send_if_modified(|sessions| {
            sessions.close(Instant::now(), |sessions| sessions.outbound.take().is_some())
        })
    }

    async fn send_session(
        &self,
        node: &str,
        reseed: &mut Option<Reseed<S::Tables>>,
    ) -> Result<Infallible, Ended> {
        let mut stream = self.link.peer.endpoint.open(node, Purpose::Link).await?;
        let greeted = timeout(GREETING_TIMEOUT, self.exchange_greetings(&mut stream)).await;
        let (theirs, plan) = greeted.map_err(|_| Ended::Because("the peer did not greet us"))??;
        self.link.sessions.send_modify(|sessions| {
            sessions.confirmed = theirs.greeting.held[self.link.peer.origin]
        });
        let resumable = reseed.as_ref().filter(|_| plan != Plan::Wait);
        let rest = resumable.and_then(|reseed| self.rest_of(reseed, &theirs));
        if rest.is_none() {
            self.drop_reseed(reseed);
        }
        let Stream { mut sender, mut receiver } = stream;
        let send = async {
            match plan {
                Plan::Ship(from) if rest.is_none() => self.ship(node, &mut sender, from).await?,
                Plan::Ship(_) | Plan::Reseed => {}
                Plan::Wait => {
                    self.link.shard.state().wait_for(|state| !state.link.wants_reseed).await.ok();
                    return Err(Ended::Because("this side has been reseeded"));
                }
            }
            self.stop_shipping();
            let reseed = match reseed {
                Some(reseed) => {
                    tracing::info!(shard = %self.link.id, "resuming the reseed of the other datacenter");
                    reseed
                }
                none @ None => none.insert(self.begin_reseed().await?),
            };
            reseed.send(&self.link.shard, &mut sender, rest.unwrap_or_default()).await?;
            self.link.sessions.send_modify(|sessions| sessions.reseeded(Instant::now()));
            // The receiver hangs up once it has committed the end of the reseed.
            std::future::pending().await
        };
        tokio::select! { ended = send => ended, ended = self.take_confirmations(&mut receiver) => ended }
    }

    async fn exchange_greetings(&self, stream: &mut Stream) -> Result<(Welcome, Plan), Ended> {
        // Through the proposer, so that a deposed leader cannot greet with an outdated state.
        let confirmed = self.link.confirmed();
        let ours = self.link.shard.propose(move |decider| {
            sites::confirm(decider, confirmed)?;
            Ok(Greeting::of(decider.state()))
        });
        let ours = ours.await?;
        stream.sender.send(FromSender::Hello(self.link.id, ours).to_bytes()).await?;
        let welcome = match receive_message(&mut stream.receiver).await? {
            FromReceiver::Welcome(welcome) => welcome,
            FromReceiver::Elsewhere(leader) => return Err(Ended::Elsewhere(leader)),
            FromReceiver::Confirm(_) | FromReceiver::Leaving => return Err(Ended::OUT_OF_TURN),
        };
        self.link.sessions.send_modify(|sessions| sessions.greeted(Instant::now()));
        let (origin, theirs) = (self.link.peer.origin, welcome.greeting);
        let plan = self.link.shard.propose(move |decider| {
            sites::greet(decider, &theirs)?;
            Ok(Plan::of(decider.state(), origin, &theirs))
        });
        Ok((welcome, plan.await?))
    }

    async fn take_confirmations(&self, receiver: &mut Receiver) -> Result<Infallible, Ended> {
        loop {
            match receive_message(receiver).await? {
                FromReceiver::Confirm(confirmed) => {
                    self.link.sessions.send_modify(|sessions| {
                        sessions.confirmed = confirmed;
                        sessions.log_pin.progress(Instant::now());
                    });
                }
                FromReceiver::Leaving => {
                    self.link
                        .sessions
                        .send_modify(|sessions| sessions.expect_handover(Instant::now()));
                }
                _ => return Err(Ended::OUT_OF_TURN),
            }
        }
    }

    /// Returns when the log cannot give the peer what it needs next.
    async fn ship(&self, node: &str, sender: &mut Sender, mut sent: Tally) -> Result<(), Ended> {
        tracing::info!(shard = %self.link.id, "shipping to {node}");
        self.link.sessions.send_modify(|sessions| sessions.outbound = Some(node.to_owned()));
        let (origin, mut state) = (self.link.peer.origin, self.link.shard.state());
        loop {
            state.wait_for(|state| state.held[origin].stamp > sent.stamp).await.ok();
            let frame = self.link.shard.frame_after(sent).await?;
            // Looked at after the frame was read, which may have gone past a restore.
            let link = state.borrow().link;
            if link.wants_reseed {
                return Err(Ended::Because("this side needs a reseed"));
            }
            let Some(frame) = frame.filter(|_| link.log_from <= sent.stamp) else { return Ok(()) };
            sent = frame.through;
            sender.send(FromSender::Frame(frame).to_bytes()).await?;
        }
    }

    async fn begin_reseed(&self) -> Result<Reseed<S::Tables>, Ended> {
        let tables = self.link.shard.tables();
        let reseed = self.link.shard.read(move || Reseed::new(tables)).await?;
        let reseed = reseed.ok_or(Ended::Because("a restore has not finished"))?;
        tracing::warn!(shard = %self.link.id, "reseeding the other datacenter, which the log cannot bring up to date");
        self.link.sessions.send_modify(|sessions| sessions.log_pin.begin(Instant::now()));
        Ok(reseed)
    }
}
