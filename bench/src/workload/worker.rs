//! Chooses a workload's next call, and holds its answer to the tally.

use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;

use super::tally::Tally;
use super::{Dataset, Op, PAGE, Store, Workload};
use crate::Failure;
use crate::http::Consistency;
use crate::load::{Outcome, Worker};

/// What all the workers of a session have done.
pub struct Tallies {
    pub chats: Vec<Mutex<Tally>>,
    pub item: Mutex<Tally>,
}

pub struct Client<S> {
    pub store: S,
    pub dataset: Arc<Dataset>,
    pub tallies: Arc<Tallies>,
    pub random: fastrand::Rng,
    pub workload: Workload,
    pub consistency: Consistency,
}

impl<S: Store> Worker for Client<S> {
    async fn step(&mut self, _turn: u64) -> Outcome {
        let chat = self.dataset.keys.pick(&mut self.random);
        match self.choose(chat) {
            Workload::Batches => Outcome::new("send in a batch", self.batch().await),
            Workload::Unread => Outcome::new("unread", self.unread(chat).await),
            Workload::Pages => Outcome::new("page", self.page(chat).await),
            Workload::Inboxes => Outcome::new("inbox", self.inbox(chat).await),
            Workload::HotItem => Outcome::new("buy", self.buy(chat).await),
            Workload::Reads => Outcome::new("read", self.read(chat).await),
            Workload::Sends | Workload::Mix => Outcome::new("send", self.send(chat).await),
        }
    }
}

impl<S: Store> Client<S> {
    fn choose(&mut self, chat: usize) -> Workload {
        match self.workload {
            Workload::Reads if !self.tally(chat).awaits_read() => Workload::Sends,
            Workload::Mix => match self.random.u8(..100) {
                0..20 => Workload::Sends,
                20..35 => Workload::Reads,
                35..65 => Workload::Unread,
                65..90 => Workload::Pages,
                _ => Workload::Inboxes,
            },
            workload => workload,
        }
    }

    fn tally(&self, chat: usize) -> Tally {
        *self.tallies.chats[chat].lock()
    }

    pub async fn send(&mut self, chat: usize) -> Result<u64, Failure> {
        self.tallies.chats[chat].lock().writes.started += 1;
        expect("messages stored", self.store.perform(Op::Send(chat)).await?, 1..=1)?;
        self.tallies.chats[chat].lock().writes.acknowledged += 1;
        Ok(1)
    }

    async fn batch(&mut self) -> Result<u64, Failure> {
        let size = u64::from(self.dataset.shape.batch_size);
        let chats: Vec<_> = (0..size).map(|_| self.dataset.keys.pick(&mut self.random)).collect();
        for &chat in &chats {
            self.tallies.chats[chat].lock().writes.started += 1;
        }
        expect("messages stored", self.store.perform(Op::Batch(&chats)).await?, size..=size)?;
        for &chat in &chats {
            self.tallies.chats[chat].lock().writes.acknowledged += 1;
        }
        Ok(size)
    }

    async fn unread(&mut self, chat: usize) -> Result<u64, Failure> {
        let before = self.tally(chat);
        let unread = self.store.perform(Op::Unread(chat, self.consistency)).await?;
        expect("unread", unread, Tally::unread(before, self.tally(chat)))
    }

    async fn page(&mut self, chat: usize) -> Result<u64, Failure> {
        let before = self.tally(chat);
        let length = self.store.perform(Op::Page(chat, self.consistency)).await?;
        let (least, most) = Tally::stored(before, self.tally(chat)).into_inner();
        expect("messages in a page", length, least.min(PAGE)..=most.min(PAGE))
    }

    async fn read(&mut self, chat: usize) -> Result<u64, Failure> {
        self.tallies.chats[chat].lock().reads.started += 1;
        let before = self.tally(chat);
        let unread = self.store.perform(Op::Read(chat)).await?;
        let mut tally = self.tallies.chats[chat].lock();
        tally.finish_read(before);
        expect("unread after a read", unread, 0..=tally.writes.started - before.writes.acknowledged)
    }

    /// A direct chat is in an inbox once it has a message.
    async fn inbox(&mut self, chat: usize) -> Result<u64, Failure> {
        let owner = self.dataset.owner(chat);
        let listed = |client: &Self, messages: fn(Tally) -> u64| {
            let chats =
                client.dataset.inbox(owner).filter(|chat| messages(client.tally(*chat)) > 0);
            chats.take(PAGE as usize).count() as u64
        };
        let least = listed(self, |tally| tally.writes.acknowledged);
        let length = self.store.perform(Op::Inbox(owner, self.consistency)).await?;
        expect("chats in an inbox", length, least..=listed(self, |tally| tally.writes.started))
    }

    async fn buy(&mut self, buyer: usize) -> Result<u64, Failure> {
        self.tallies.item.lock().writes.started += 1;
        expect("units bought", self.store.perform(Op::Buy(buyer)).await?, 1..=1)?;
        self.tallies.item.lock().writes.acknowledged += 1;
        Ok(1)
    }
}

/// One operation, if the answer is among those that can be right.
pub fn expect(what: &str, found: u64, possible: RangeInclusive<u64>) -> Result<u64, Failure> {
    match possible.into_inner() {
        (least, most) if (least..=most).contains(&found) => Ok(1),
        (least, most) if least == most => {
            Err(Failure::Wrong(format!("{found} {what}, not {least}")))
        }
        (least, most) => Err(Failure::Wrong(format!("{found} {what}, not {least} to {most}"))),
    }
}
