//! A node that leads many shards of the real model, some way off, and counts the claims it is sent.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use kidoku_model::cart::CartCommand;
use kidoku_model::protocol::{
    Answer, Call, Failure, Feed, Moment, Node, Outcome, Request, Response,
};
use kidoku_model::tables::MemoryTables;
use kidoku_model::{
    Agenda, CartPolicy, Command, Decider, Origin, Policy, Span, Step, Timestamp, Topic,
};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::api::Services;
use crate::proxy::{Proxy, Settings};

/// Of each write.
pub const ROUND_TRIP: Duration = Duration::from_millis(20);
const NOW: Timestamp = Timestamp(1_000_000);

#[derive(Default)]
pub struct Shard {
    state: Mutex<(MemoryTables, Agenda)>,
    /// What each entry touched.
    log: watch::Sender<Vec<Vec<Topic>>>,
    pub is_down: AtomicBool,
}

pub struct CartHome {
    pub shards: Vec<Shard>,
    pub claims: AtomicUsize,
    /// The next claim that takes something is committed, and never answered.
    pub swallows_a_claim: AtomicBool,
}

impl CartHome {
    pub fn behind(settings: Settings) -> (Arc<Self>, Arc<Services>) {
        let shards = (0..settings.shards).map(|_| Shard::default()).collect();
        let home = Arc::new(Self { shards, claims: 0.into(), swallows_a_claim: false.into() });
        let nodes = [("node".to_owned(), home.clone() as Arc<dyn Node>)];
        (home, Proxy::start(settings, None, nodes.into()).unwrap().handler.services.clone())
    }

    async fn answer(&self, shard: &Shard, call: Call) -> Response {
        match call {
            _ if shard.is_down.load(SeqCst) => Err(Failure::Elsewhere(None)),
            Call::Feed { after } => Ok(shard.feed(after).await),
            Call::Read { query, .. } => {
                let reply =
                    query.answer(&shard.state.lock().0, &Default::default(), NOW).unwrap().0;
                Ok(Answer::Read(Ok(reply), shard.moment()))
            }
            Call::Write { commands, .. } => {
                sleep(ROUND_TRIP / 2).await;
                let (before, outcome) = (shard.moment().index, shard.write(&commands[0]));
                let moment = shard.moment();
                if matches!(commands[0], Command::Cart(CartCommand::Claim(_))) {
                    self.claims.fetch_add(1, SeqCst);
                    if moment.index > before && self.swallows_a_claim.swap(false, SeqCst) {
                        std::future::pending::<()>().await;
                    }
                }
                sleep(ROUND_TRIP / 2).await;
                Ok(Answer::Written(vec![outcome], moment))
            }
            _ => Err(Failure::Elsewhere(None)),
        }
    }
}

impl Shard {
    fn moment(&self) -> Moment {
        Moment { index: self.log.borrow().len() as u64, ..Moment::default() }
    }

    fn write(&self, command: &Command) -> Outcome {
        let carts =
            CartPolicy { takes_unknown_items: true, keep: Span::MAX, hot_per_second: 9_999 };
        let policy = Policy {
            origin: Origin::First,
            paired: false,
            failover_after: None,
            step: Policy::STEP,
            carts,
        };
        let (tables, agenda) = &mut *self.state.lock();
        let mut decider = Decider::open(tables, agenda, &policy, NOW).unwrap();
        let Ok(Step::Done(reply)) = kidoku_model::decide(&mut decider, command, true) else {
            panic!("refused")
        };
        if let Some((_, effects)) = decider.close().unwrap() {
            tables.commit(effects.writes);
            self.log.send_modify(|log| log.push(effects.touched.topics.into_keys().collect()));
        }
        Outcome { result: Ok(reply), exact_at: None, shown: None }
    }

    async fn feed(&self, after: Option<u64>) -> Answer {
        let mut log = self.log.subscribe();
        let news = log.wait_for(|log| after != Some(log.len() as u64));
        timeout(Duration::from_millis(300), news).await.ok();
        let changed = after.map(|after| {
            let log = log.borrow();
            let entries = (1..).zip(&*log).skip(after as usize);
            entries.flat_map(|(at, topics)| topics.iter().map(move |topic| (*topic, at))).collect()
        });
        let replicas = vec!["node".to_owned()];
        Answer::Feed(Feed {
            moment: self.moment(),
            changed,
            everywhere: self.moment().position,
            replicas,
            decides_carts: true,
            shards_wanted: 0,
        })
    }
}

impl Node for CartHome {
    fn call(&self, request: Request) -> Pin<Box<dyn Future<Output = Response> + Send + '_>> {
        Box::pin(self.answer(&self.shards[request.shard.index()], request.call))
    }
}
