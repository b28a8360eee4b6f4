//! Sends a log as its people would have: chats side by side, each one call after another.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use serde_json::json;

use super::check::message_count;
use super::log::Body;
use super::{Chat, Log, Message};
use crate::http::{Call, Connection, Target, segment};
use crate::load::{Outcome, Recorder, each, progress};
use crate::report::{Report, grouped};

struct Player {
    recorder: Recorder,
    bar: ProgressBar,
}

pub async fn play(
    log: &Log,
    target: &Target,
    connections: usize,
    report: &mut Report,
) -> Result<()> {
    let mut connections = target.connections(connections);
    each("looking at chats", &mut connections, log.chats.iter(), async |connection, chat| {
        let held = message_count(connection, chat).await?.unwrap_or(0);
        ensure!(
            held == 0,
            "the chat {:?} already holds messages, so its counts could not match; replay into an empty cluster, or pass --check-only",
            chat.name
        );
        Ok(())
    })
    .await?;

    // The longest chat decides when the replay ends, so it must not start last.
    let mut chats: Vec<_> = log.chats.iter().collect();
    chats.sort_by_key(|chat| Reverse(chat.messages.len()));
    let player = Player {
        recorder: Recorder::new(Instant::now()),
        bar: progress::bar("replaying", log.messages() as u64),
    };
    each("", &mut connections, chats.into_iter(), async |connection, chat| {
        player.chat(connection, chat).await
    })
    .await?;
    report.measurements = player.recorder.finish(Instant::now());

    let retries: u64 = connections.iter().map(Connection::retries).sum();
    if retries > 0 {
        report.notes.push(format!(
            "{} calls were sent again after a 503 or a lost connection",
            grouped(retries)
        ));
    }
    Ok(())
}

impl Player {
    async fn chat(&self, connection: &mut Connection, chat: &Chat) -> Result<()> {
        let path = format!("/v1/chats/{}", segment(&chat.name));
        let (read, send) = (format!("{path}/read"), format!("{path}/messages"));
        // For each member, how many of the chat's messages they have read or written.
        let mut seen: HashMap<&str, usize> =
            chat.pair.iter().flatten().map(|user| (user.as_str(), 0)).collect();
        for (index, message) in chat.messages.iter().enumerate() {
            if seen.is_empty() {
                self.call(connection, "create", Call::put(&path, ""), message).await?;
            }
            match seen.insert(&message.sender, index + 1) {
                None => {
                    let member = format!("{path}/members/{}", segment(&message.sender));
                    self.call(connection, "join", Call::put(&member, ""), message).await?;
                }
                Some(seen) if seen < index => {
                    let body = json!({"user": message.sender}).to_string();
                    self.call(connection, "read", Call::post(&read, &body), message).await?;
                }
                Some(_) => {}
            }
            // The key makes a retry one message, and a repeated row two.
            let key = format!("replay-{}", message.line);
            let key = [("idempotency-key", key.as_str())];
            let headers = if message.id.is_some() { &[][..] } else { &key };
            self.call(
                connection,
                "send",
                Call::post(&send, &send_body(message)).headers(headers),
                message,
            )
            .await?;
            self.bar.inc(1);
        }
        Ok(())
    }

    async fn call(
        &self,
        connection: &mut Connection,
        label: &'static str,
        call: Call<'_>,
        message: &Message,
    ) -> Result<()> {
        let context = || format!("line {}: {} {}", message.line, call.method, call.path);
        let began = Instant::now();
        let reply = connection.call_with_retries(call).await.with_context(context)?;
        reply.success().with_context(context)?;
        self.recorder.record(Outcome::new(label, Ok(1)), began, Instant::now());
        Ok(())
    }
}

fn send_body(message: &Message) -> String {
    let mut fields = json!({"sender": message.sender});
    if let Some(id) = message.id {
        fields["id"] = id.into();
    }
    if let Some(time) = message.sent_at {
        fields["sent_at"] = time.to_string().into();
    }
    match &message.body {
        Some(Body::Text(text)) => fields["body"] = text.as_str().into(),
        Some(Body::Filler(length)) => fields["body"] = "x".repeat(*length).into(),
        None => {}
    }
    fields.to_string()
}
