//! Three replicas of the real model. Each call is delayed on its way in and on its way out, and
//! followers lag, feeds skip and leaders fall silent as the test asks.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use kidoku_model::protocol::{
    Answer, Call, Failure, Feed, Freshness, Moment, Node, Outcome, Request, Response, ShardRead,
};
use kidoku_model::tables::MemoryTables;
use kidoku_model::{
    Agenda, CartPolicy, Command, Decider, Error, Origin, Policy, ShardState, Span, Step, Timestamp,
    Topic,
};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub struct Shard {
    /// The tables at each log index, and what that entry touched.
    log: watch::Sender<Vec<(MemoryTables, Vec<Topic>)>>,
    random: Mutex<fastrand::Rng>,
    /// Whether delays are long and the feed unreliable.
    is_rough: bool,
}

pub struct Replica {
    shard: Arc<Shard>,
    /// The first one leads.
    number: usize,
    pub swallows_reads: AtomicBool,
    pub swallows_feeds: AtomicBool,
    /// It answers no part of a call that reads many shards.
    pub declines_bundles: AtomicBool,
    pub reads: AtomicU64,
    /// Calls that have neither been answered nor dropped.
    calls: Arc<()>,
}

pub fn replicas(seed: u64, is_rough: bool) -> Vec<Arc<Replica>> {
    let log = watch::Sender::new(vec![Default::default()]);
    let shard =
        Arc::new(Shard { log, random: Mutex::new(fastrand::Rng::with_seed(seed)), is_rough });
    let replica = |number| Replica {
        shard: shard.clone(),
        number,
        swallows_reads: false.into(),
        swallows_feeds: false.into(),
        declines_bundles: false.into(),
        reads: 0.into(),
        calls: Arc::default(),
    };
    (0..3).map(replica).map(Arc::new).collect()
}

impl Shard {
    fn chance(&self, one_in: u32) -> bool {
        self.is_rough && self.random.lock().u32(..one_in) == 0
    }

    async fn travel(&self) {
        let longest = if self.chance(10) { 80 } else { u64::from(self.is_rough) * 3 };
        let millis = self.random.lock().u64(..=longest);
        if millis > 0 {
            sleep(Duration::from_millis(millis)).await;
        }
    }

    fn last(&self) -> u64 {
        self.log.borrow().len() as u64 - 1
    }

    fn moment(&self, index: u64) -> Moment {
        Moment {
            index,
            position: ShardState::load(&self.log.borrow()[index as usize].0).unwrap().position(),
        }
    }

    fn write(&self, command: &Command) -> Answer {
        let carts = CartPolicy { takes_unknown_items: false, keep: Span::MAX, hot_per_second: 1 };
        let policy = Policy {
            origin: Origin::First,
            paired: false,
            failover_after: None,
            step: Policy::STEP,
            carts,
        };
        let (mut tables, mut agenda) =
            (self.log.borrow().last().unwrap().0.clone(), Agenda::default());
        let mut decider =
            Decider::open(&tables, &mut agenda, &policy, Timestamp(1_000_000)).unwrap();
        let Ok(Step::Done(reply)) = kidoku_model::decide(&mut decider, command, true) else {
            panic!("refused")
        };
        if let Some((_, effects)) = decider.close().unwrap() {
            tables.commit(effects.writes);
            self.log.send_modify(|log| {
                log.push((tables, effects.touched.topics.into_keys().collect()))
            });
        }
        Answer::Written(
            vec![Outcome { result: Ok(reply), exact_at: Some(self.last()), shown: None }],
            self.moment(self.last()),
        )
    }

    async fn feed(&self, after: Option<u64>) -> Response {
        if self.chance(100) {
            sleep(Duration::from_secs(2)).await;
        }
        if self.chance(50) {
            return Err(Failure::Elsewhere(None));
        }
        let mut log = self.log.subscribe();
        timeout(
            Duration::from_millis(300),
            log.wait_for(|log| after != Some(log.len() as u64 - 1)),
        )
        .await
        .ok();
        let log = log.borrow();
        let changed = after.filter(|_| !self.chance(20)).map(|after| {
            let entries = (0..).zip(&*log).skip(after as usize + 1);
            entries
                .flat_map(|(index, (_, topics))| topics.iter().map(move |topic| (*topic, index)))
                .collect()
        });
        let replicas = (0..3).map(|number| format!("node{number}")).collect();
        Ok(Answer::Feed(Feed {
            moment: self.moment(self.last()),
            changed,
            everywhere: self.moment(self.last()).position,
            replicas,
            decides_carts: true,
            shards_wanted: 0,
        }))
    }
}

impl Replica {
    pub fn name(&self) -> String {
        format!("node{}", self.number)
    }

    pub fn open_calls(&self) -> usize {
        Arc::strong_count(&self.calls) - 1
    }

    async fn answer(&self, call: Call) -> Response {
        let (shard, leads) = (&self.shard, self.number == 0);
        match call {
            Call::Write { commands, .. } if leads => Ok(shard.write(&commands[0])),
            Call::Feed { .. } if self.swallows_feeds.load(SeqCst) => std::future::pending().await,
            Call::Feed { after } if leads => shard.feed(after).await,
            Call::IsUnchanged { topic, since } if leads => {
                let log = shard.log.borrow();
                let mut later = log.iter().skip(since as usize + 1);
                Ok(Answer::IsUnchanged(later.all(|(_, topics)| !topics.contains(&topic))))
            }
            Call::Read { query, after, freshness } => {
                self.reads.fetch_add(1, SeqCst);
                if self.swallows_reads.load(SeqCst) {
                    std::future::pending::<()>().await;
                }
                // A follower is exactly as far behind as the proxy lets it be.
                let index = match freshness {
                    _ if leads => shard.last(),
                    Freshness::Index(index)
                        if index <= shard.last()
                            && shard.moment(index).position.includes(after) =>
                    {
                        index
                    }
                    _ => return Err(Failure::Elsewhere(None)),
                };
                let result = Error::split(
                    query
                        .answer(
                            &shard.log.borrow()[index as usize].0,
                            &Default::default(),
                            Timestamp(0),
                        )
                        .map(|(reply, _)| reply),
                )
                .unwrap();
                Ok(Answer::Read(result, shard.moment(index)))
            }
            Call::ReadEach(reads) if self.declines_bundles.load(SeqCst) => {
                Ok(Answer::Each(vec![None; reads.len()]))
            }
            Call::ReadEach(reads) => {
                let mut answers = Vec::new();
                for ShardRead { query, after, freshness, .. } in reads {
                    let read = Box::pin(self.answer(Call::Read { query, after, freshness }));
                    answers.push(match read.await {
                        Ok(Answer::Read(result, moment)) => Some((result, moment)),
                        _ => None,
                    });
                }
                Ok(Answer::Each(answers))
            }
            _ => Err(Failure::Elsewhere(None)),
        }
    }
}

impl Node for Replica {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
        Box::pin(async move {
            let _open = self.calls.clone();
            self.shard.travel().await;
            let response = self.answer(request.call).await;
            self.shard.travel().await;
            response
        })
    }
}
