//! One dataset on one system, from filling it, through any number of runs, to auditing it.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::tally::Tally;
use super::worker::{Client, Tallies, expect};
use super::{Dataset, Op, STOCK, Store, Workload};
use crate::http::Consistency;
use crate::load::{self, Plan, each};
use crate::report::{Measurement, Report, grouped};

pub struct Session<S> {
    pub system: &'static str,
    dataset: Arc<Dataset>,
    tallies: Arc<Tallies>,
    clients: Vec<Client<S>>,
    has_item: bool,
}

impl<S: Store> Session<S> {
    pub fn new(system: &'static str, dataset: Arc<Dataset>, stores: Vec<S>) -> Self {
        let chats = (0..dataset.shape.chats).map(|_| Mutex::default()).collect();
        let tallies = Arc::new(Tallies { chats, item: Mutex::default() });
        let mut random = fastrand::Rng::with_seed(dataset.shape.seed);
        let clients = stores.into_iter().map(|store| Client {
            store,
            dataset: dataset.clone(),
            tallies: tallies.clone(),
            random: random.fork(),
            workload: Workload::Sends,
            consistency: Consistency::Cached,
        });
        Self { system, clients: clients.collect(), dataset, tallies, has_item: false }
    }

    /// Writes the history and the stock that these workloads need.
    pub async fn prepare(&mut self, workloads: &[Workload]) -> Result<()> {
        let context = || format!("cannot prepare {}", self.system);
        let needed = workloads.iter().map(|workload| workload.history()).max().unwrap_or(0);
        let chats = self.dataset.shape.chats;
        let messages = chats.saturating_mul(self.dataset.shape.history.unwrap_or(needed) as usize);
        let title = format!("filling {}", self.system);
        let send =
            async |client: &mut Client<S>, turn| Ok(client.send(turn % chats).await.map(drop)?);
        each(&title, &mut self.clients, 0..messages, send).await.with_context(context)?;

        if workloads.contains(&Workload::HotItem)
            && let Some(client) = self.clients.first_mut()
        {
            client.store.perform(Op::Supply).await.with_context(context)?;
            self.has_item = true;
        }
        Ok(())
    }

    /// Gives every client a new store, after the server has been started again.
    pub fn reconnect(&mut self, connect: impl FnOnce(&Arc<Dataset>, usize) -> Vec<S>) {
        let stores = connect(&self.dataset, self.clients.len());
        self.clients.iter_mut().zip(stores).for_each(|(client, store)| client.store = store);
    }

    pub async fn measure(
        &mut self,
        workload: Workload,
        consistency: Consistency,
        plan: Plan,
    ) -> Result<Vec<Measurement>> {
        let mut clients = std::mem::take(&mut self.clients);
        for client in &mut clients {
            (client.workload, client.consistency) = (workload, consistency);
        }
        let title = format!("{} on {}", workload.name(), self.system);
        let (clients, measurements) = load::run(&title, plan, clients).await?;
        self.clients = clients;
        Ok(measurements)
    }

    /// Checks that what was acknowledged is there, and nothing that was never sent.
    pub async fn audit(&mut self, report: &mut Report) {
        let name = format!("{} holds every acknowledged write", self.system);
        match self.count_writes().await {
            Ok(writes) => report.check(name, true, format!("{} counted", grouped(writes))),
            Err(error) => report.check(name, false, format!("{error:#}")),
        }
    }

    async fn count_writes(&mut self) -> Result<u64> {
        let chats = self.tallies.chats.iter().map(|tally| *tally.lock()).enumerate();
        let stored = each("auditing", &mut self.clients, chats, async |client, (chat, tally)| {
            let stored = client.store.perform(Op::Stored(chat)).await?;
            expect("messages", stored, Tally::stored(tally, tally))
                .with_context(|| format!("chat {chat}"))?;
            Ok(stored)
        });
        let mut writes = stored.await?.into_iter().sum();
        if self.has_item
            && let Some(client) = self.clients.first_mut()
        {
            let tally = *self.tallies.item.lock();
            let taken = STOCK.saturating_sub(client.store.perform(Op::Available).await?);
            expect("units taken", taken, Tally::stored(tally, tally))?;
            writes += taken;
        }
        Ok(writes)
    }
}
