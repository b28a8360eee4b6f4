//! A rehearsal on the live cluster: cut the link, heal it, fail over and back, and see that a
//! probe chat and a probe item in every shard lose nothing. With a witness nobody asks for the
//! failover: the home falls silent, and its standby has to notice.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use kidoku_model::cart::{
    CartCommand, CartQuery, Hold, HoldMove, ItemPatch, NewRequest, Popularity, Units,
};
use kidoku_model::chat::{ChatCommand, ChatName, ChatQuery, Draft, MessageId, PutChat};
use kidoku_model::protocol::{self, Admin, Answer, CartHealth, Freshness, LinkHealth};
use kidoku_model::{
    Code, Command, Name, Origin, Position, Query, Refusal, Reply, ShardId, Slot, Span, Uid, User,
    probe_names,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};
use tokio_util::task::TaskTracker;

use super::status::{PROBE_TIMEOUT, Status};
use crate::cluster::{Cluster, unexpected_answer};
use crate::http::RequestOptions;
use crate::read::Reader;
use crate::write::Writer;

/// The cut heals by itself after this long, so the link comes back even if this proxy dies.
const CUT_LASTS: Span = Span::seconds(3);
/// How much longer than `failover.after` the home stays silent. That too ends by itself.
const TIME_TO_TAKE_OVER: Duration = Duration::from_secs(3);
const SETTLE_TIMEOUT: Duration = Duration::from_secs(30);

/// How a drill went.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DrillReport {
    /// Whether every step was completed, and lost nothing.
    pub passed: bool,
    /// In the order in which they ran.
    pub steps: Vec<DrillStep>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DrillStep {
    /// What was done.
    pub name: String,
    /// How long it took.
    pub seconds: Span,
    /// Probe writes that were acknowledged and then not found.
    pub lost: u64,
    /// Why the step could not be completed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// What the drill has written to one shard. The names are the same in every drill.
struct Probe {
    shard: ShardId,
    chat: ChatName,
    item: Name,
    messages: Vec<MessageId>,
    requests: Vec<Uid>,
}

/// Runs drills, one at a time.
pub struct Drills {
    cluster: Arc<Cluster>,
    reader: Arc<Reader>,
    writer: Arc<Writer>,
    work: TaskTracker,
    running: Arc<tokio::sync::Mutex<()>>,
    /// `None` without a witness.
    failover_after: Option<Duration>,
}

struct Drill {
    cluster: Arc<Cluster>,
    reader: Arc<Reader>,
    writer: Arc<Writer>,
    user: User,
    probes: Vec<Probe>,
    failover_after: Option<Duration>,
}

impl Drills {
    pub fn new(
        cluster: Arc<Cluster>,
        reader: Arc<Reader>,
        writer: Arc<Writer>,
        work: TaskTracker,
        failover_after: Option<Duration>,
    ) -> Self {
        Self { cluster, reader, writer, work, running: Arc::default(), failover_after }
    }

    /// `deadline` is for checking that the cluster is fit for a drill.
    pub async fn run(&self, deadline: Instant) -> Result<DrillReport, Refusal> {
        let (local, peer) = (self.cluster.datacenters.local, self.cluster.datacenters.peer()?);
        let running = self.running.clone().try_lock_owned();
        let running =
            running.map_err(|_| Refusal::new(Code::Conflict, "a drill is already running"))?;
        let status = Status::gather(&self.cluster, local, deadline).await?;
        if status.link.state != LinkHealth::Up {
            return Err(Refusal::new(Code::PeerUnreachable, "a drill needs the link to be up"));
        }
        // A failover between clocks that disagree would end the probes' holds, or real ones, early.
        let theirs = Status::gather(&self.cluster, peer, deadline).await?.clocks;
        if let Some(clock) = status.clocks.skewed.iter().chain(&theirs.skewed).next() {
            let detail = format!("a drill needs the clocks to agree, but {}", clock.detail);
            return Err(Refusal::new(Code::Conflict, detail));
        }
        let home = match status.cart_home {
            Some(home) if home == status.datacenter => local,
            Some(_) => peer,
            None => {
                return Err(Refusal::new(
                    Code::Conflict,
                    "the shards disagree on the cart home; repeat the failover first",
                ));
            }
        };
        let drill = Drill::new(self)?;
        // Otherwise the silence would stop carts, and nobody could take over.
        if self.failover_after.is_some() && !drill.carts_are(is_protected).await {
            let detail = "a drill needs the witness to be up, and the standby in sync";
            return Err(Refusal::new(Code::Conflict, detail));
        }
        // A task of its own, so that a caller who goes away does not leave it half done.
        let report = self.work.spawn(async move { (drill.run(home).await, running).0 }).await;
        report.map_err(|_| unexpected_answer())
    }
}

fn is_protected(carts: &CartHealth) -> bool {
    carts.in_sync && carts.witness_up == Some(true)
}

fn parsed<T: FromStr<Err = String>>(name: &str) -> Result<T, Refusal> {
    name.parse().map_err(Refusal::invalid)
}

impl Drill {
    fn new(
        Drills { cluster, reader, writer, failover_after, .. }: &Drills,
    ) -> Result<Self, Refusal> {
        let probe = |shard| {
            let name = probe_names()
                .find(|name| cluster.shard_of(Slot::of(name)) == shard)
                .unwrap_or_default();
            Ok(Probe {
                shard,
                chat: parsed(&name)?,
                item: parsed(&name)?,
                messages: Vec::new(),
                requests: Vec::new(),
            })
        };
        Ok(Self {
            probes: cluster.ids().map(probe).collect::<Result<_, Refusal>>()?,
            user: parsed("kidoku-drill")?,
            cluster: cluster.clone(),
            reader: reader.clone(),
            writer: writer.clone(),
            failover_after: *failover_after,
        })
    }

    async fn run(mut self, home: Origin) -> DrillReport {
        let mut steps = Vec::new();
        let mut note = |name: String, began: Instant, result: Result<u64, Refusal>| {
            let (lost, error) =
                result.map_or_else(|refusal| (0, Some(refusal.detail)), |lost| (lost, None));
            let has_passed = lost == 0 && error.is_none();
            steps.push(DrillStep { name, seconds: began.elapsed().into(), lost, error });
            has_passed
        };

        let mut passed = note("write probes".to_owned(), Instant::now(), self.prepare().await);
        if passed {
            passed &= note("cut the link".to_owned(), Instant::now(), self.cut().await);
            passed &= note("heal the link".to_owned(), Instant::now(), self.heal().await);
        }
        if passed {
            let [name, other] =
                [home, home.other()].map(|site| self.cluster.datacenters.name(site).to_owned());
            if let Some(after) = self.failover_after {
                let (lasts, began) = (after + TIME_TO_TAKE_OVER, Instant::now());
                passed &= note(format!("silence {name}"), began, self.silence(home, lasts).await);
                passed &= note(format!("{name} returns"), Instant::now(), self.settle().await);
            } else {
                let step = format!("fail over to {other}");
                passed &= note(step, Instant::now(), self.fail_over(home.other()).await);
            }
            passed &=
                note(format!("fail back to {name}"), Instant::now(), self.fail_over(home).await);
        }
        passed &= note("clear probes".to_owned(), Instant::now(), self.clear_probes().await);
        DrillReport { passed, steps }
    }

    async fn write(&self, shard: ShardId, command: Command) -> Result<Reply, Refusal> {
        self.writer
            .write_one(shard, command, &RequestOptions::internal(self.cluster.deadline()))
            .await?
            .outcome
            .result
    }

    async fn admin_all(&self, admin: Admin) -> Result<(), Refusal> {
        self.cluster.admin_all(admin, self.cluster.deadline()).await.map(drop)
    }

    async fn prepare(&mut self) -> Result<u64, Refusal> {
        try_join_all(self.probes.iter().map(async |Probe { shard, chat, item, .. }| {
            let put = ChatCommand::Put(PutChat {
                members: vec![self.user.clone()],
                meta: None,
                retention: None,
                default_role: None,
            });
            self.write(*shard, Command::Chat(chat.clone(), put)).await?;
            let patch = ItemPatch {
                stock: Some(Units::MAX),
                popular: Some(Popularity::Fixed(false)),
                ..ItemPatch::default()
            };
            self.write(*shard, Command::Cart(CartCommand::PutItem(item.clone(), patch))).await
        }))
        .await?;
        self.send().await?;
        self.order().await?;
        self.count_lost().await
    }

    async fn cut(&mut self) -> Result<u64, Refusal> {
        self.admin_all(Admin::Cut(Some(CUT_LASTS))).await?;
        self.send().await?;
        let Probe { shard, chat, .. } = &self.probes[0];
        let (query, deadline) =
            (Query::Chat(chat.clone(), ChatQuery::Chat), self.cluster.deadline());
        match self.reader.ask(*shard, query, Position::default(), Freshness::Global, deadline).await
        {
            Ok(_) => Err(Refusal::unavailable("a global read was answered while the link was cut")),
            Err(_) => Ok(0),
        }
    }

    async fn heal(&self) -> Result<u64, Refusal> {
        self.admin_all(Admin::Cut(Some(Span::ZERO))).await?;
        self.settle().await
    }

    /// Ends once the standby has taken over and sold. A proxy in the old home sees that only after
    /// the silence.
    async fn silence(&mut self, home: Origin, lasts: Duration) -> Result<u64, Refusal> {
        match self.admin_all(Admin::Silence { home, lasts: lasts.into() }).await {
            Err(refusal) if refusal.code != Code::PeerUnreachable => return Err(refusal),
            _ => {}
        }
        let is_standby = self.cluster.datacenters.local != home;
        let has_moved = |carts: &CartHealth| carts.is_served && carts.deciding == is_standby;
        self.await_carts(has_moved, lasts + SETTLE_TIMEOUT, "the standby did not take over")
            .await?;
        self.order().await.map(|()| 0)
    }

    /// Counts what is lost, once the standby could take over again.
    async fn settle(&self) -> Result<u64, Refusal> {
        if let Some(after) = self.failover_after {
            let failure = "the standby did not get back in sync";
            self.await_carts(is_protected, after + SETTLE_TIMEOUT, failure).await?;
        }
        self.count_lost().await
    }

    /// Whether every shard says so.
    async fn carts_are(&self, wanted: impl Fn(&CartHealth) -> bool) -> bool {
        let deadline = Instant::now() + PROBE_TIMEOUT;
        let is_so = |answer: &Answer| matches!(answer, Answer::Carts(carts) if wanted(carts));
        self.cluster.admin_all(Admin::Carts, deadline).await.is_ok_and(|all| all.iter().all(is_so))
    }

    async fn await_carts(
        &self,
        wanted: impl Fn(&CartHealth) -> bool + Copy,
        patience: Duration,
        failure: &str,
    ) -> Result<(), Refusal> {
        let deadline = Instant::now() + patience;
        while !self.carts_are(wanted).await {
            if Instant::now() >= deadline {
                return Err(Refusal::unavailable(failure));
            }
            sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }

    async fn fail_over(&mut self, to: Origin) -> Result<u64, Refusal> {
        self.admin_all(Admin::Failover { to, force: false }).await?;
        self.order().await?;
        self.settle().await
    }

    async fn clear_probes(&self) -> Result<u64, Refusal> {
        try_join_all(self.probes.iter().map(async |probe| {
            for id in &probe.requests {
                self.write(probe.shard, Command::Cart(CartCommand::Hold(*id, HoldMove::Release)))
                    .await?;
            }
            self.write(
                probe.shard,
                Command::Chat(probe.chat.clone(), ChatCommand::Clear { up_to: MessageId::MAX }),
            )
            .await
        }))
        .await
        .map(|_| 0)
    }

    async fn send(&mut self) -> Result<(), Refusal> {
        let draft = Draft {
            sender: self.user.clone(),
            id: None,
            key: None,
            body: None,
            sent_at: None,
            mentions: Vec::new(),
            mention_all: false,
            expires_in: None,
            silent: true,
            imported: true,
        };
        let sends = self.probes.iter().map(|probe| {
            self.write(
                probe.shard,
                Command::Chat(probe.chat.clone(), ChatCommand::Send(draft.clone())),
            )
        });
        let replies = try_join_all(sends).await?;
        for (probe, reply) in self.probes.iter_mut().zip(replies) {
            let Reply::Sent(message) = reply else { return Err(unexpected_answer()) };
            probe.messages.push(message.id);
        }
        Ok(())
    }

    async fn order(&mut self) -> Result<(), Refusal> {
        let orders = self.probes.iter().map(async |Probe { shard, item, .. }| {
            let (user, item) = (self.user.clone(), item.clone());
            let id = NewRequest::id(&user, &item, &fastrand::u128(..).to_le_bytes());
            let order = NewRequest {
                id,
                user,
                item,
                quantity: 1,
                timeout: Span::seconds(10),
                meta: None,
                blocked_for: None,
                source: None,
                seed: 0,
            };
            self.write(*shard, Command::Cart(CartCommand::Register(order))).await.map(|_| id)
        });
        let ids = try_join_all(orders).await?;
        self.probes.iter_mut().zip(ids).for_each(|(probe, id)| probe.requests.push(id));
        Ok(())
    }

    /// Waits until the other datacenter has confirmed every shard, then looks for each probe in both.
    async fn count_lost(&self) -> Result<u64, Refusal> {
        let counts = self.probes.iter().map(async |probe| {
            self.await_confirmation(probe).await?;
            let messages = probe
                .messages
                .iter()
                .map(|id| Query::Chat(probe.chat.clone(), ChatQuery::message(*id)));
            let queries = messages
                .chain(probe.requests.iter().map(|id| Query::Cart(CartQuery::Request(*id))));
            let mut lost = 0;
            for query in queries.collect::<Vec<_>>() {
                let here = protocol::Call::Read {
                    query: query.clone(),
                    after: Position::default(),
                    freshness: Freshness::Fresh,
                };
                lost += u64::from(
                    !(self.finds(probe.shard, here).await?
                        && self.finds(probe.shard, protocol::Call::ReadPeer(query)).await?),
                );
            }
            Ok::<_, Refusal>(lost)
        });
        Ok(try_join_all(counts).await?.into_iter().sum())
    }

    /// A write that changes nothing, with `remote` durability, confirms all that came before it.
    async fn await_confirmation(&self, probe: &Probe) -> Result<(), Refusal> {
        let nothing = Command::Chat(
            probe.chat.clone(),
            ChatCommand::Put(PutChat {
                members: Vec::new(),
                meta: None,
                retention: None,
                default_role: None,
            }),
        );
        let began = Instant::now();
        loop {
            let options = RequestOptions {
                durability: protocol::Durability::Remote,
                ..RequestOptions::internal(self.cluster.deadline())
            };
            match self.writer.write_one(probe.shard, nothing.clone(), &options).await {
                Err(_) if began.elapsed() < SETTLE_TIMEOUT => {
                    sleep(Duration::from_millis(20)).await
                }
                written => return written.map(drop),
            }
        }
    }

    async fn finds(&self, shard: ShardId, read: protocol::Call) -> Result<bool, Refusal> {
        Ok(match self.cluster.call(shard, &read, true, self.cluster.deadline()).await? {
            Answer::Read(Ok(Reply::Request(request)), _) => request.hold == Some(Hold::Held),
            answer => matches!(answer, Answer::Read(Ok(_), _)),
        })
    }
}
