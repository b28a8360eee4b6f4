//! Runs the model's [`Driver`] against the real shards: for a caller, and for whatever was left half done.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use futures_util::future::{join_all, try_join_all};
use http::StatusCode;
use kidoku_model::cart::{
    CartCommand, CartQuery, Driver, LineFound, NewOrder, OrderFound, OrderReply, OrderTask,
    OrderTasks, Shards,
};
use kidoku_model::{Command, Name, Position, Query, Refusal, Reply, ShardId, Slot, Topic};
use tokio::time::{Instant, sleep, timeout};

use crate::cluster::{Cluster, across_splits, unexpected_answer};
use crate::http::{HttpReply, RequestOptions, Token};
use crate::read::Reader;
use crate::write::Writer;

/// Between two tries at a line that another attempt has pinned.
const RETRY_AFTER: Duration = Duration::from_millis(5);
/// The least time between two looks for tasks. Most are done by then, by their caller's own proxy.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);
const TASKS_AT_ONCE: u16 = 64;

pub struct Orders {
    cluster: Arc<Cluster>,
    reader: Arc<Reader>,
    writer: Arc<Writer>,
}

/// The shards, on behalf of one call.
struct Calls<'a> {
    orders: &'a Orders,
    options: &'a RequestOptions,
    /// Where the order's own row was last seen.
    token: Token,
}

impl Shards for Calls<'_> {
    async fn order(&mut self, command: CartCommand) -> Result<Option<OrderFound>, Refusal> {
        let shard = self.orders.shard_of(&command)?;
        let written =
            self.orders.writer.write_one(shard, Command::Cart(command), self.options).await?;
        self.token.add(written.shard, written.position);
        let Reply::Order(found) = written.outcome.result? else { return Err(unexpected_answer()) };
        Ok(found.map(|found| *found))
    }

    async fn lines(
        &mut self,
        commands: Vec<CartCommand>,
    ) -> Result<Vec<(LineFound, ShardId, Position)>, Refusal> {
        let (orders, options) = (self.orders, self.options);
        let mut by_shard = BTreeMap::<ShardId, (Vec<usize>, Vec<Command>)>::new();
        for (index, command) in commands.into_iter().enumerate() {
            let (indexes, commands) = by_shard.entry(orders.shard_of(&command)?).or_default();
            indexes.push(index);
            commands.push(Command::Cart(command));
        }
        let calls = by_shard.into_iter().map(|(shard, (indexes, commands))| async move {
            let mut written = Vec::with_capacity(commands.len());
            orders.writer.write_many(shard, commands, options, &mut written, |_| Ok(())).await?;
            Ok::<_, Refusal>(indexes.into_iter().zip(written))
        });
        let in_order: BTreeMap<_, _> = try_join_all(calls).await?.into_iter().flatten().collect();
        let found = in_order.into_values().map(|written| match written.outcome.result? {
            Reply::Line(found) => Ok((found, written.shard, written.position)),
            _ => Err(unexpected_answer()),
        });
        found.collect()
    }

    async fn pause(&mut self) -> Result<(), Refusal> {
        if Instant::now() + RETRY_AFTER >= self.options.deadline {
            return Err(Refusal::unavailable(
                "another call about this order or its lines did not finish in time",
            ));
        }
        sleep(RETRY_AFTER).await;
        Ok(())
    }
}

impl Orders {
    pub fn new(cluster: Arc<Cluster>, reader: Arc<Reader>, writer: Arc<Writer>) -> Self {
        Self { cluster, reader, writer }
    }

    fn shard_of(&self, command: &CartCommand) -> Result<ShardId, Refusal> {
        Ok(self.cluster.shard_of(command.slot().ok_or_else(unexpected_answer)?))
    }

    fn driver<'a>(&'a self, options: &'a RequestOptions) -> Driver<Calls<'a>> {
        Driver::new(Calls { orders: self, options, token: Token::default() })
    }

    fn reply(&self, reply: OrderReply, mut token: Token) -> HttpReply {
        for (slots, position) in reply.lines_at {
            let shards = ShardId::around(slots, self.cluster.initial_count());
            shards.for_each(|shard| token.add(shard, position));
        }
        let status = if reply.is_new { StatusCode::CREATED } else { StatusCode::OK };
        HttpReply { status, token, ..HttpReply::ok(&reply.order) }
    }

    pub async fn place(
        &self,
        order: &Name,
        new: &NewOrder,
        options: &RequestOptions,
    ) -> Result<HttpReply, Refusal> {
        let mut driver = self.driver(options);
        let reply = driver.place(order, new).await?;
        Ok(self.reply(reply, driver.shards.token))
    }

    pub async fn finish(
        &self,
        order: &Name,
        confirms: bool,
        options: &RequestOptions,
    ) -> Result<HttpReply, Refusal> {
        let mut driver = self.driver(options);
        let reply = driver.finish(order, confirms).await?;
        Ok(self.reply(reply, driver.shards.token))
    }

    /// Either datacenter answers by itself, unless the order is half way through a change.
    pub async fn get(&self, order: &Name, options: &RequestOptions) -> Result<HttpReply, Refusal> {
        let ask = || async {
            let own = self.cluster.shard_of(Slot::of(order));
            let query = Query::Cart(CartQuery::Order(order.clone()));
            self.reader.ask_each([(own, query)], options).try_next().await
        };
        let Some((own, Reply::Order(found), moment)) = across_splits(ask).await? else {
            return Err(unexpected_answer());
        };
        let mut driver = self.driver(options);
        driver.shards.token.add(own, moment.position);
        let reply = driver.reply(order, found.map(|found| *found)).await?;
        Ok(self.reply(reply, driver.shards.token))
    }

    /// Does a shard's tasks, whenever this datacenter decides there. Every proxy does, and the shard
    /// hands each task to one of them.
    pub async fn run_tasks(self: Arc<Self>, id: ShardId) {
        let shard = self.cluster.shard(id);
        let mut placements = shard.placement.subscribe();
        while placements.wait_for(|placement| placement.decides_carts).await.is_ok() {
            let version = shard.changes.required(Some(Topic::ORDER_TASKS)).version;
            match self.take_and_run(id).await {
                Ok(Some(Duration::ZERO)) => continue,
                Ok(next_in) => {
                    let changed = shard.changes.wait_for_change(Topic::ORDER_TASKS, version);
                    timeout(next_in.unwrap_or(Duration::MAX), changed).await.ok();
                }
                Err(refusal) => tracing::debug!("shard {id} has orders to see to: {refusal}"),
            }
            sleep(LOOK_INTERVAL).await;
        }
    }

    /// Returns how long until the next task is due, if any is waiting.
    async fn take_and_run(&self, shard: ShardId) -> Result<Option<Duration>, Refusal> {
        let options = RequestOptions::internal(self.cluster.deadline());
        let take = Command::Cart(CartCommand::TakeOrderTasks(TASKS_AT_ONCE));
        let reply = self.writer.write_one(shard, take, &options).await?.outcome.result?;
        let Reply::OrderTasks(OrderTasks { tasks, next_in }) = reply else {
            return Err(unexpected_answer());
        };
        // One that fails is handed out again.
        let run = async |task: OrderTask| {
            let again = self.driver(&options).run_task(&task).await.ok()?;
            Some(Command::Cart(CartCommand::EndOrderTask(task, again)))
        };
        let ends: Vec<_> =
            join_all(tasks.into_iter().map(run)).await.into_iter().flatten().collect();
        if !ends.is_empty() {
            self.writer.write_many(shard, ends, &options, &mut Vec::new(), |_| Ok(())).await?;
        }
        Ok(next_in.map(Duration::from))
    }
}
