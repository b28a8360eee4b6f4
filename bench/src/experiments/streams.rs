//! Thousands of users who each hold an event stream open, while messages arrive for them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::harness::Options;
use super::harness::batch::text;
use super::harness::timing::{at_least, at_most, latency, plan};
use crate::Failure;
use crate::http::socket::Socket;
use crate::http::{Call, Connection, Target};
use crate::load::{self, Outcome, Pace, Recorder, Worker, each};
use crate::report::{Report, throughput};

const DELIVERY: &str = "from the start of a send to its event";
const WARM_UP: f64 = 1.0;
const GIVE_UP_AFTER: Duration = Duration::from_secs(5);

struct Post {
    users: u64,
    /// When the send of each message began, until its event arrives.
    awaited: Mutex<HashMap<u64, Instant>>,
    deliveries: Recorder,
}

struct Sender {
    connection: Connection,
    post: Arc<Post>,
}

#[derive(Deserialize)]
struct Event {
    chat: String,
    id: String,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.dev(1, &[]).await?;
    let (target, users, rate) = (rig.proxy(0), options.count(5_000), options.rate(2_000.0));
    report.setting("streams", users);
    report.setting("rate", format!("{rate}/s"));

    let before = rig.usage()?.megabytes;
    let opening = async |(): &mut (), user| Ok((user as u64, open(target, user).await?));
    let streams = each("opening streams", &mut [(); 32], 0..users, opening).await?;
    let opened = rig.usage()?.megabytes;
    let deliveries = Recorder::new(Instant::now() + Duration::from_secs_f64(WARM_UP));
    let post = Arc::new(Post { users: users as u64, awaited: Mutex::default(), deliveries });
    let _listeners: JoinSet<()> =
        streams.into_iter().map(|(user, socket)| post.clone().listen(user, socket)).collect();

    let sender = |connection| Sender { connection, post: post.clone() };
    let senders = target.connections(64).into_iter().map(sender).collect();
    let plan = plan(Pace::Fixed(rate), WARM_UP, options.seconds(6.0));
    let (_, sends) = load::run("sending", plan, senders).await?;
    let deadline = Instant::now() + GIVE_UP_AFTER;
    while !post.awaited.lock().is_empty() && Instant::now() < deadline {
        sleep(Duration::from_millis(10)).await;
    }

    at_least(report, "share of the rate that was sent", throughput(&sends) / rate, 0.95);
    report.measurements.extend(sends.into_iter().chain(post.deliveries.finish(Instant::now())));
    report.figure("extra memory with the streams idle, MB", opened - before);
    at_most(report, "extra memory after the sends, MB", rig.usage()?.megabytes - before, 200.0);
    at_most(report, "events that never came", post.awaited.lock().len() as f64, 0.0);
    at_most(report, "p99 of delivery, ms", latency(report, DELIVERY)?.p99, 50.0);
    Ok(())
}

/// Returns once the reply's headers are here, from when no event may be missed.
async fn open(target: &Target, user: usize) -> Result<Socket> {
    let url = target.to_string();
    let address = url.trim_start_matches("http://");
    let mut socket = Socket::connect(address).await?;
    // HTTP/1.0 has no chunks, so the body is the events and nothing else.
    let request = format!("GET /v1/events?user=u{user} HTTP/1.0\r\nhost: {address}\r\n\r\n");
    socket.write(request.as_bytes()).await?;
    let status = timeout(GIVE_UP_AFTER, line(&mut socket)).await??;
    ensure!(status.contains(" 200"), "an event stream was answered with {status}");
    while !line(&mut socket).await?.is_empty() {}
    Ok(socket)
}

async fn line(socket: &mut Socket) -> Result<String, Failure> {
    loop {
        if let Some(end) = socket.input.iter().position(|byte| *byte == b'\n') {
            return Ok(String::from_utf8_lossy(&socket.input.split_to(end + 1)).trim().to_owned());
        }
        socket.fill().await?;
    }
}

impl Post {
    fn chat(&self, id: u64) -> String {
        format!("dm:a,u{}", id % self.users)
    }

    async fn listen(self: Arc<Self>, user: u64, mut socket: Socket) {
        let failure = loop {
            if let Err(failure) = line(&mut socket).await.and_then(|line| self.take(user, &line)) {
                break failure;
            }
        };
        let now = Instant::now();
        self.deliveries.record(Outcome::new(DELIVERY, Err(failure)), now, now);
    }

    fn take(&self, user: u64, line: &str) -> Result<(), Failure> {
        let Some(data) = line.strip_prefix("data:") else { return Ok(()) };
        if data.contains(r#""type":"cursor""#) {
            return Ok(());
        }
        let wrong = || Failure::Wrong(format!("u{user} got the event {data}"));
        let event: Event = serde_json::from_str(data).map_err(|_| wrong())?;
        let id: u64 = event.id.parse().map_err(|_| wrong())?;
        if id % self.users != user || event.chat != self.chat(id) {
            return Err(wrong());
        }
        // Events come at least once, so a repeat is no fault.
        if let Some(began) = self.awaited.lock().remove(&id) {
            self.deliveries.record(Outcome::new(DELIVERY, Ok(1)), began, Instant::now());
        }
        Ok(())
    }
}

impl Worker for Sender {
    async fn step(&mut self, turn: u64) -> Outcome {
        let id = turn + 1;
        let path = format!("/v1/chats/{}/messages", self.post.chat(id));
        let body = format!(r#"{{"id":{id},"sender":"a","body":"{}"}}"#, text());
        self.post.awaited.lock().insert(id, Instant::now());
        let reply = self.connection.call(Call::post(&path, &body)).await.map_err(Failure::from);
        Outcome::new("send", reply.and_then(|reply| reply.success().map(|_| 1)))
    }
}
