//! Chat traffic. Two chatters in three stay in one site, where every count has one right value
//! and is checked as they go. The others change sites when they retry, so both sites may take one
//! send, and must merge the two copies.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Route};
use super::oracle::{Chat, MEMBERS};
use crate::cluster::SITES;
use crate::http::Call;

/// So that one page holds a whole chat.
const CALLS_PER_CHAT: usize = 400;
/// Enough to outgrow a small WAL during one fault.
const PADDING: usize = 600;
/// Longer than any run, so only a wrong clock can make it take a message.
const RETENTION_SECONDS: u64 = 31 * 86_400;

#[derive(Deserialize)]
struct Sent {
    id: String,
}

#[derive(Deserialize)]
pub struct Member {
    pub unread: usize,
}

pub async fn chatter((number, mut client): (usize, Client<'_>)) -> Result<Vec<Chat>> {
    let route = if number % 3 < SITES.len() { Route::Only(number % 3) } else { Route::Roaming };
    let mut chats = Vec::new();
    while !client.history.is_over.get() {
        let path = format!("/v1/chats/chat-{number}-{}", chats.len());
        // In each site that will use it, since the link may be down before it has crossed.
        for site in 0..SITES.len() {
            if !matches!(route, Route::Only(only) if only != site) {
                let group =
                    json!({"members": MEMBERS, "retention_seconds": RETENTION_SECONDS}).to_string();
                client.call_until_answered(Route::Only(site), Call::put(&path, &group)).await?;
            }
        }
        let mut chat = Chat { path, route, messages: Vec::new() };
        let history = client.history;
        for _ in (0..CALLS_PER_CHAT).take_while(|_| !history.is_over.get()) {
            let member = client.random.usize(..MEMBERS.len());
            match client.random.u8(..20) {
                0 => unsend(&mut client, &mut chat).await?,
                1..=2 => read(&mut client, &mut chat, member).await?,
                3..=6 => count(&mut client, &chat, member).await?,
                _ => send(&mut client, &mut chat, member).await?,
            }
        }
        chats.push(chat);
    }
    Ok(chats)
}

pub fn message(serial: usize, sender: usize) -> String {
    json!({"sender": MEMBERS[sender], "body": [serial, "x".repeat(PADDING)]}).to_string()
}

async fn send(client: &mut Client<'_>, chat: &mut Chat, sender: usize) -> Result<()> {
    let (path, serial) = (format!("{}/messages", chat.path), chat.messages.len());
    let (body, key) = (message(serial, sender), serial.to_string());
    let headers = [("idempotency-key", &*key)];
    let answer =
        client.call_until_answered(chat.route, Call::post(&path, &body).headers(&headers)).await?;
    chat.sent(answer.json::<Sent>()?.id.parse()?, sender, answer.site, answer.tried_both);
    Ok(())
}

async fn unsend(client: &mut Client<'_>, chat: &mut Chat) -> Result<()> {
    let Some(message) = client.random.choice(&mut chat.messages) else { return Ok(()) };
    let path = format!("{}/messages/{}", chat.path, message.id);
    client.call_until_answered(Route::Only(message.site), Call::new("DELETE", &path, "")).await?;
    message.is_unsent = true;
    Ok(())
}

async fn read(client: &mut Client<'_>, chat: &mut Chat, member: usize) -> Result<()> {
    let Some(up_to) = chat.newest() else { return Ok(()) };
    let body = json!({"user": MEMBERS[member], "up_to": up_to}).to_string();
    let answer = client
        .call_until_answered(chat.route, Call::post(&format!("{}/read", chat.path), &body))
        .await?;
    chat.read(member, answer.site);
    Ok(())
}

/// A cached read has to be as exact as a fresh one, since the writes went through the same proxy.
async fn count(client: &mut Client<'_>, chat: &Chat, member: usize) -> Result<()> {
    let path = format!("{}/members/{}", chat.path, MEMBERS[member]);
    let call = if client.random.bool() { Call::get(&path).fresh() } else { Call::get(&path) };
    let Member { unread } = client.call_until_answered(chat.route, call).await?.json()?;
    let right = chat.unread(member);
    ensure!(
        matches!(chat.route, Route::Roaming) || right.contains(&unread),
        "a {:?} read of {path} gave {unread} unread, not {}",
        call.consistency,
        right.start()
    );
    Ok(())
}
