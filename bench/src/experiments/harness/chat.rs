//! Single calls about one chat. Each checks its answer against what the caller knows to be true.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::batch::text;
use crate::Failure;
use crate::http::{Call, Connection, Reply};

const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Message {
    id: String,
}

#[derive(Deserialize)]
struct Page {
    messages: Vec<Message>,
}

pub fn expect(reply: &Reply, field: &str, expected: usize) -> Result<(), Failure> {
    match &reply.json::<Value>()?[field] {
        found if *found == expected => Ok(()),
        found => Err(Failure::Wrong(format!("`{field}` is {found}, not {expected}"))),
    }
}

impl Message {
    fn id(&self) -> Result<u64, Failure> {
        self.id.parse().map_err(|_| Failure::Wrong(format!("{:?} is no id", self.id)))
    }
}

/// Returns the whole reply, for callers that want its token.
pub async fn post(connection: &mut Connection, chat: &str, sender: &str) -> Result<Reply, Failure> {
    let path = format!("/v1/chats/{chat}/messages");
    let body = format!(r#"{{"sender":"{sender}","body":"{}"}}"#, text());
    Ok(connection.call(Call::post(&path, &body)).await?)
}

/// Returns the message's id.
pub async fn send(connection: &mut Connection, chat: &str, sender: &str) -> Result<u64, Failure> {
    post(connection, chat, sender).await?.json::<Message>()?.id()
}

pub async fn unsend(connection: &mut Connection, chat: &str, id: u64) -> Result<(), Failure> {
    let path = format!("/v1/chats/{chat}/messages/{id}");
    connection.call(Call::new("DELETE", &path, "")).await?.success().map(drop)
}

pub async fn holds(connection: &mut Connection, chat: &str, count: usize) -> Result<(), Failure> {
    let path = format!("/v1/chats/{chat}");
    expect(&connection.call_with_retries(Call::get(&path).fresh()).await?, "message_count", count)
}

/// A call with much to count may answer 503 at its deadline; repeating it continues the work.
async fn patiently(connection: &mut Connection, call: Call<'_>) -> Result<Reply, Failure> {
    let deadline = Instant::now() + GIVE_UP_AFTER;
    loop {
        let reply = connection.call_with_retries(call).await?;
        if reply.status != 503 || Instant::now() >= deadline {
            return Ok(reply);
        }
    }
}

pub async fn count(
    connection: &mut Connection,
    chat: &str,
    user: &str,
    unread: usize,
) -> Result<(), Failure> {
    let path = format!("/v1/chats/{chat}/members/{user}");
    expect(&patiently(connection, Call::get(&path).fresh()).await?, "unread", unread)
}

/// Reads up to an id or to the newest, after which `unread` messages must be left.
pub async fn read(
    connection: &mut Connection,
    chat: &str,
    user: &str,
    up_to: Option<u64>,
    unread: usize,
) -> Result<(), Failure> {
    let path = format!("/v1/chats/{chat}/read");
    let body = json!({"user": user, "up_to": up_to.map(|id| id.to_string())}).to_string();
    expect(&patiently(connection, Call::post(&path, &body)).await?, "unread", unread)
}

/// Gets the newest page, or the one `before` an id, past the cache. It must end as `ids` does.
pub async fn page(
    connection: &mut Connection,
    chat: &str,
    before: Option<u64>,
    ids: &[u64],
) -> Result<(), Failure> {
    let query = before.map_or(String::new(), |id| format!("?before={id}"));
    let path = format!("/v1/chats/{chat}/messages{query}");
    let Page { messages } = connection.call(Call::get(&path).fresh()).await?.json()?;
    let found = messages.iter().map(Message::id).collect::<Result<Vec<_>, _>>()?;
    if found != ids[ids.len().saturating_sub(crate::workload::PAGE as usize)..] {
        return Err(Failure::Wrong(format!(
            "a page of {chat} holds other messages than it should"
        )));
    }
    Ok(())
}
