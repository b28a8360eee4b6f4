//! One user's side of a direct chat: the newest page, then `changes` whenever an event comes.
//!
//! Events only say that something happened. The cursor says what this device has, so it misses
//! nothing and shows nothing twice, however often the stream breaks.

use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use ureq::Agent;

const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Conversation {
    agent: Agent,
    me: String,
    chat: String,
    events: String,
}

impl Conversation {
    pub fn new(url: &str, me: &str, friend: &str) -> Self {
        let name = format!("dm:{me},{friend}");
        let (url, name) = (url.trim_end_matches('/'), utf8_percent_encode(&name, NON_ALPHANUMERIC));
        Self {
            agent: Agent::config_builder().proxy(None).build().into(),
            me: me.to_owned(),
            chat: format!("{url}/v1/chats/{name}"),
            events: format!("{url}/v1/events?chat={name}"),
        }
    }

    /// Shows the chat on `screen`, and sends each line of `keyboard` until that ends.
    pub fn run(
        self,
        keyboard: impl BufRead,
        mut screen: impl Write + Send + 'static,
    ) -> Result<()> {
        let page = self.get("/messages?limit=20")?;
        for message in list(&page["messages"]) {
            show(&mut screen, message)?;
        }
        let (follower, mut cursor) = (self.clone(), text(&page["cursor"]).to_owned());
        std::thread::spawn(move || {
            loop {
                let cause = follower.follow(&mut cursor, &mut screen).err();
                if writeln!(
                    screen,
                    "(reconnecting{})",
                    cause.map_or(String::new(), |cause| format!(": {cause:#}"))
                )
                .is_err()
                {
                    return;
                }
                std::thread::sleep(RETRY_PAUSE);
            }
        });
        keyboard.lines().try_for_each(|line| self.send(&line?))
    }

    /// Under one key, a send that may or may not have arrived is safe to repeat.
    fn send(&self, line: &str) -> Result<()> {
        let (key, message) =
            (fastrand::u128(..).to_string(), json!({ "sender": self.me, "body": line }));
        let post = || {
            let request = self.agent.post(format!("{}/messages", self.chat));
            request.header("Idempotency-Key", &key).send(message.to_string())
        };
        let again = |_| {
            std::thread::sleep(RETRY_PAUSE);
            post()
        };
        post().or_else(again).map(drop).context("cannot send")
    }

    fn follow(&self, cursor: &mut String, screen: &mut impl Write) -> Result<()> {
        // Listening comes first, so that nothing falls between catching up and the stream.
        let stream = self.agent.get(&self.events).call()?.into_body().into_reader();
        self.catch_up(cursor, screen)?;
        self.mark_read(&Value::Null)?;
        for line in BufReader::new(stream).lines() {
            let Some(event) = line?.strip_prefix("data: ").map(serde_json::from_str::<Value>)
            else {
                continue;
            };
            let event = event?;
            if event["type"] == "cursor" {
                continue;
            }
            if event["type"] != "read" {
                self.catch_up(cursor, screen)?;
            } else if event["user"] != *self.me && event["receipt"] == true {
                writeln!(screen, "(read by {})", text(&event["user"]))?;
            }
        }
        Ok(())
    }

    fn catch_up(&self, cursor: &mut String, screen: &mut impl Write) -> Result<()> {
        loop {
            let reply = self.get(&format!("/changes?since={cursor}"))?;
            for change in list(&reply["changes"]) {
                match text(&change["type"]) {
                    "message" => {
                        show(screen, &change["message"])?;
                        if change["message"]["sender"] != *self.me {
                            self.mark_read(&change["id"])?;
                        }
                    }
                    "unsent" => writeln!(screen, "(a message was unsent)")?,
                    "cleared" => writeln!(screen, "(the history was cleared)")?,
                    _ => {}
                }
            }
            text(&reply["cursor"]).clone_into(cursor);
            if reply["has_more"] != true {
                return Ok(());
            }
        }
    }

    fn mark_read(&self, up_to: &Value) -> Result<()> {
        let read = json!({ "user": self.me, "up_to": up_to });
        self.agent.post(format!("{}/read", self.chat)).send(read.to_string())?;
        Ok(())
    }

    /// `fresh`, so that it sees the write that an event has just told of.
    fn get(&self, path: &str) -> Result<Value> {
        let url = format!("{}{path}", self.chat);
        let reply =
            self.agent.get(&url).header("Kidoku-Consistency", "fresh").call().context(url)?;
        Ok(serde_json::from_reader(reply.into_body().into_reader())?)
    }
}

fn show(screen: &mut impl Write, message: &Value) -> Result<()> {
    let body = message["body"].as_str().map_or_else(|| message["body"].to_string(), str::to_owned);
    let line = format!("{}: {body}", text(&message["sender"]));
    Ok(writeln!(screen, "{}", line.replace(char::is_control, " "))?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
