//! A connection's worth of buyers: they retry under one key, and some click twice.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::Failure;
use crate::http::{Call, Connection, Reply, Target};
use crate::load::{Outcome, Worker};

/// No request may time out in a queue: the item's counts would then not add up to the answers.
pub const QUEUE_TIMEOUT: Duration = Duration::from_secs(600);
/// How long a buyer who waits for the result keeps asking.
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

/// What a group of buyers wants.
pub struct Demand {
    /// Each buyer picks one.
    pub items: Vec<String>,
    /// The lane that their requests must be in.
    pub lane: &'static str,
    pub label: &'static str,
    /// Whether they stay for the result. Those who do not also give up on a full queue.
    pub waits: bool,
    pub duplicates: f64,
}

pub struct Buyer {
    connection: Connection,
    demand: Arc<Demand>,
    random: fastrand::Rng,
    /// With `served`, this names each buyer.
    number: usize,
    served: u64,
    /// The ids of the requests that got stock.
    pub won: Vec<String>,
    pub sold_out: u64,
    /// Requests that were taken, with whatever result.
    pub accepted: u64,
    pub repeated: u64,
}

#[derive(Deserialize)]
struct Request {
    id: String,
    lane: String,
    status: String,
    reason: Option<String>,
}

impl Demand {
    pub fn buyers(self, target: &Target, count: usize) -> Vec<Buyer> {
        let demand = Arc::new(self);
        let buyer = |number| Buyer {
            connection: target.connection(),
            demand: demand.clone(),
            random: fastrand::Rng::with_seed(number as u64),
            number,
            served: 0,
            won: Vec::new(),
            sold_out: 0,
            accepted: 0,
            repeated: 0,
        };
        (0..count).map(buyer).collect()
    }
}

impl Worker for Buyer {
    async fn step(&mut self, _turn: u64) -> Outcome {
        Outcome::new(self.demand.label, self.buy().await.map(|()| 1))
    }
}

impl Buyer {
    pub fn retries(&self) -> u64 {
        self.connection.retries()
    }

    async fn buy(&mut self) -> Result<(), Failure> {
        self.served += 1;
        let item = &self.demand.items[self.random.usize(..self.demand.items.len())];
        let (user, timeout) =
            (format!("{item}-{}-{}", self.number, self.served), QUEUE_TIMEOUT.as_secs());
        let body = format!(r#"{{"user":"{user}","item":"{item}","timeout_seconds":{timeout}}}"#);
        let headers = [("idempotency-key", user.as_str()), ("prefer", "wait=10")];
        let headers = if self.demand.waits { &headers[..] } else { &headers[..1] };
        let call = Call::post("/v1/cart/requests", &body).headers(headers);

        let request = self.submit(call).await?;
        self.accepted += 1;
        match (request.status.as_str(), request.reason.as_deref()) {
            ("succeeded", _) => self.won.push(request.id.clone()),
            ("failed", Some("out_of_stock")) => self.sold_out += 1,
            ("is_queuing", _) if !self.demand.waits => {}
            (status, reason) => {
                let reason = reason.unwrap_or("no reason given");
                return Err(Failure::Error(format!("a request ended as {status}: {reason}")));
            }
        }
        if request.lane != self.demand.lane {
            return Err(Failure::Wrong(format!("lane {}, not {}", request.lane, self.demand.lane)));
        }
        if self.random.f64() < self.demand.duplicates {
            self.repeat(call, &request).await?;
        }
        Ok(())
    }

    async fn submit(&mut self, call: Call<'_>) -> Result<Request, Failure> {
        let deadline = Instant::now() + GIVE_UP_AFTER;
        loop {
            let reply = self.connection.call_with_retries(call).await?;
            let keeps_asking = self.demand.waits && Instant::now() < deadline;
            match reply.status {
                429 if !self.demand.waits => return Err(Failure::Refused),
                429 if keeps_asking => tokio::time::sleep(retry_after(&reply)).await,
                _ => {
                    let request: Request = reply.json()?;
                    if request.status != "is_queuing" || !keeps_asking {
                        return Ok(request);
                    }
                }
            }
        }
    }

    async fn repeat(&mut self, call: Call<'_>, first: &Request) -> Result<(), Failure> {
        self.repeated += 1;
        let reply = self.connection.call_with_retries(call).await?;
        let second: Request = reply.json()?;
        if reply.status != 200 || second.id != first.id {
            return Err(Failure::Wrong("a duplicate became a request of its own".to_owned()));
        }
        if first.status != "is_queuing" && second.status != first.status {
            return Err(Failure::Wrong(format!(
                "a duplicate went from {} to {}",
                first.status, second.status
            )));
        }
        Ok(())
    }
}

fn retry_after(reply: &Reply) -> Duration {
    let seconds = reply.header("retry-after").and_then(|seconds| seconds.parse().ok());
    Duration::from_secs(seconds.unwrap_or(1)).min(GIVE_UP_AFTER)
}
