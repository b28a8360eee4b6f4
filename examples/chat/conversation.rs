//! One user's side of a direct chat, kept up to date by that user's `changes`.
//!
//! Events only say that something happened. The cursor says what this device has, so it misses
//! nothing, however often the stream breaks.

use std::collections::BTreeMap;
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
    url: String,
    me: String,
    /// As Kidoku spells it, with the two names in order.
    chat: String,
}

/// What a phone would keep on its disk, and its screen.
struct Device<W> {
    cursor: Option<String>,
    /// The line that was last shown for each message id.
    lines: BTreeMap<u64, String>,
    screen: W,
}

impl Conversation {
    pub fn new(url: &str, me: &str, friend: &str) -> Self {
        Self {
            agent: Agent::config_builder().proxy(None).build().into(),
            url: url.trim_end_matches('/').to_owned(),
            me: me.to_owned(),
            chat: format!("dm:{},{}", me.min(friend), me.max(friend)),
        }
    }

    /// Shows the chat on `screen`, and sends each line of `keyboard` until that ends.
    pub fn run(self, keyboard: impl BufRead, screen: impl Write + Send + 'static) -> Result<()> {
        let mut device = Device { cursor: None, lines: BTreeMap::new(), screen };
        self.sync(&mut device)?;
        let follower = self.clone();
        std::thread::spawn(move || {
            loop {
                let cause = follower.follow(&mut device).err();
                let cause = cause.map_or(String::new(), |cause| format!(": {cause:#}"));
                if device.say(&format!("(reconnecting{cause})")).is_err() {
                    return;
                }
                std::thread::sleep(RETRY_PAUSE);
            }
        });
        keyboard.lines().try_for_each(|line| {
            let line = line?;
            line.strip_prefix("/react ").map_or_else(|| self.send(&line), |name| self.react(name))
        })
    }

    /// Under one key, a send that may or may not have arrived is safe to repeat.
    fn send(&self, line: &str) -> Result<()> {
        let (key, message) =
            (fastrand::u128(..).to_string(), json!({ "sender": self.me, "body": line }));
        let post = || {
            let request = self.agent.post(self.in_chat("/messages"));
            request.header("Idempotency-Key", &key).send(message.to_string())
        };
        let again = |_| {
            std::thread::sleep(RETRY_PAUSE);
            post()
        };
        post().or_else(again).map(drop).context("cannot send")
    }

    /// To the newest message, if there is one.
    fn react(&self, reaction: &str) -> Result<()> {
        let chat = self.get(&self.in_chat(""))?;
        let Some(id) = chat["last_message"]["id"].as_str() else { return Ok(()) };
        let path = format!("/messages/{id}/reactions/{}/{}", escape(reaction), escape(&self.me));
        self.agent.put(self.in_chat(&path)).send_empty().map(drop).context("cannot react")
    }

    /// The stream's first event is a `cursor`, so the first sync comes once it is listening.
    fn follow(&self, device: &mut Device<impl Write>) -> Result<()> {
        let events = format!("{}/v1/events?user={}", self.url, escape(&self.me));
        let stream = self.agent.get(events).call()?.into_body().into_reader();
        for line in BufReader::new(stream).lines() {
            let Some(event) = line?.strip_prefix("data: ").map(serde_json::from_str::<Value>)
            else {
                continue;
            };
            let event = event?;
            self.sync(device)?;
            if event["chat"] == *self.chat && event["receipt"] == true && event["user"] != *self.me
            {
                device.say(&format!("(read by {})", text(&event["user"])))?;
            }
        }
        Ok(())
    }

    /// One call covers all of the user's chats. A new device asks for no messages with it, since
    /// those would be each chat's oldest.
    fn sync(&self, device: &mut Device<impl Write>) -> Result<()> {
        let messages = if device.cursor.is_some() { 20 } else { 0 };
        let changes = format!("{}/v1/users/{}/changes", self.url, escape(&self.me));
        loop {
            let since = device.cursor.as_ref().map_or(String::new(), |it| format!("&since={it}"));
            let reply =
                self.get(&format!("{changes}?include=reactions&messages={messages}{since}"))?;
            if reply["reset"] == true {
                device.lines.clear();
            }
            for change in list(&reply["changes"]).iter().filter(|change| change["type"] == "chat") {
                let (chat, row) = (text(&change["chat"]), &change["row"]);
                if chat == self.chat {
                    self.update(device, change.clone())?;
                    self.mark_read(row)?;
                } else if row["unread"] != 0 {
                    device.say(&format!("({} unread in {chat})", row["unread"]))?;
                }
            }
            device.cursor = Some(text(&reply["cursor"]).to_owned());
            if reply["has_more"] != true {
                return Ok(());
            }
        }
    }

    /// Takes in the chat's changes that came with the user's, and then any further ones.
    fn update(&self, device: &mut Device<impl Write>, mut page: Value) -> Result<()> {
        let view = format!("for={}&include=reactions", escape(&self.me));
        let show_newest = |device: &mut Device<_>| {
            let page = self.get(&self.in_chat(&format!("/messages?{view}&limit=20")))?;
            list(&page["messages"]).iter().try_for_each(|message| device.show(message))
        };
        if page["changes"].is_null() {
            return show_newest(device);
        }
        loop {
            for change in list(&page["changes"]) {
                match text(&change["type"]) {
                    "message" => device.show(&change["message"])?,
                    "unsent" => device.say("(a message was unsent)")?,
                    "cleared" if change["up_to"].is_null() => {
                        device.say("(the history has changed)")?;
                        device.lines.clear();
                        return show_newest(device);
                    }
                    "cleared" => device.say("(older messages were cleared)")?,
                    _ => {}
                }
            }
            if page["has_more"] != true {
                return Ok(());
            }
            let since = text(&page["cursor"]);
            page = self.get(&self.in_chat(&format!("/changes?{view}&since={since}")))?;
        }
    }

    fn mark_read(&self, row: &Value) -> Result<()> {
        if row["unread"] != 0 {
            let read = json!({ "user": self.me, "up_to": row["last_message"]["id"] });
            self.agent.post(self.in_chat("/read")).send(read.to_string())?;
        }
        Ok(())
    }

    fn in_chat(&self, path: &str) -> String {
        format!("{}/v1/chats/{}{path}", self.url, escape(&self.chat))
    }

    /// `fresh`, so that it sees the write that an event has just told of.
    fn get(&self, url: &str) -> Result<Value> {
        let request = self.agent.get(url).header("Kidoku-Consistency", "fresh");
        let reply = request.call().with_context(|| url.to_owned())?;
        Ok(serde_json::from_reader(reply.into_body().into_reader())?)
    }
}

impl<W: Write> Device<W> {
    /// A message may come more than once. It is shown again only if it has changed.
    fn show(&mut self, message: &Value) -> Result<()> {
        let body = &message["body"];
        let body = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
        let mut line = format!("{}: {body}", text(&message["sender"]));
        for reaction in list(&message["reactions"]) {
            line += &format!(" [{} {}]", text(&reaction["reaction"]), reaction["count"]);
        }
        let shown = self.lines.insert(text(&message["id"]).parse()?, line.clone());
        if shown.as_ref() == Some(&line) { Ok(()) } else { self.say(&line) }
    }

    fn say(&mut self, line: &str) -> Result<()> {
        Ok(writeln!(self.screen, "{}", line.replace(char::is_control, " "))?)
    }
}

fn escape(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
