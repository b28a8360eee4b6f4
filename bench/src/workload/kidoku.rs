//! The workloads' operations as calls to Kidoku. Paths and bodies are built once, ahead of time.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde::de::IgnoredAny;
use xxhash_rust::xxh3::xxh3_64;

use super::{Dataset, Op, STOCK, Store};
use crate::Failure;
use crate::http::{Call, Connection, Reply, Target};

pub struct KidokuStore {
    connection: Connection,
    names: Arc<Names>,
}

struct Names {
    prefix: String,
    item_path: String,
    body: String,
    chats: Vec<ChatNames>,
}

struct ChatNames {
    path: String,
    messages_path: String,
    member_path: String,
    read_path: String,
    read_body: String,
    sender: String,
    /// The last page that was parsed: its hash, with its length in the low byte.
    last_page: AtomicU64,
}

#[derive(Deserialize)]
struct Member {
    unread: u64,
}

impl KidokuStore {
    pub fn many(target: &Target, dataset: &Dataset, count: usize) -> Vec<Self> {
        let prefix = &dataset.prefix;
        let chats = (0..dataset.shape.chats).map(|chat| {
            let (sender, owner) =
                (format!("{prefix}-c{chat}"), format!("{prefix}-o{}", dataset.owner(chat)));
            let path = format!("/v1/chats/dm:{sender},{owner}");
            ChatNames {
                messages_path: format!("{path}/messages"),
                member_path: format!("{path}/members/{owner}"),
                read_path: format!("{path}/read"),
                read_body: format!(r#"{{"user":"{owner}"}}"#),
                last_page: AtomicU64::new(0),
                path,
                sender,
            }
        });
        let names = Arc::new(Names {
            prefix: prefix.clone(),
            item_path: format!("/v1/items/{prefix}"),
            body: dataset.body.clone(),
            chats: chats.collect(),
        });
        target
            .connections(count)
            .into_iter()
            .map(|connection| Self { connection, names: names.clone() })
            .collect()
    }
}

impl Store for KidokuStore {
    async fn perform(&mut self, op: Op<'_>) -> Result<u64, Failure> {
        let Self { connection, names } = self;
        let (prefix, chats) = (&names.prefix, &names.chats);
        match op {
            Op::Send(chat) => {
                let body = names.message(chat).concat();
                let reply = connection.call(Call::post(&chats[chat].messages_path, &body)).await?;
                Ok(u64::from(reply.success()?.status == 201))
            }
            Op::Batch(chats) => stored_by_batch(
                &connection.call(Call::post("/v1/batch", &names.batch(chats))).await?,
            ),
            Op::Unread(chat, consistency) => {
                let call = Call::get(&chats[chat].member_path).consistency(consistency);
                Ok(connection.call(call).await?.json::<Member>()?.unread)
            }
            Op::Page(chat, consistency) => {
                let call = Call::get(&chats[chat].messages_path).consistency(consistency);
                chats[chat].page_length(&connection.call(call).await?)
            }
            Op::Read(chat) => {
                let call = Call::post(&chats[chat].read_path, &chats[chat].read_body);
                Ok(connection.call(call).await?.json::<Member>()?.unread)
            }
            Op::Inbox(owner, consistency) => {
                let path = format!("/v1/users/{prefix}-o{owner}/chats");
                inbox_length(&connection.call(Call::get(&path).consistency(consistency)).await?)
            }
            Op::Stored(chat) => {
                let call = Call::get(&chats[chat].path).fresh();
                number(&connection.call_with_retries(call).await?, "message_count")
            }
            Op::Supply => {
                let body = format!(r#"{{"stock":{STOCK}}}"#);
                number(
                    &connection.call_with_retries(Call::put(&names.item_path, &body)).await?,
                    "stock",
                )
            }
            Op::Buy(buyer) => {
                let body = format!(r#"{{"user":"{prefix}-c{buyer}","item":"{prefix}"}}"#);
                let call = Call::post("/v1/cart/requests", &body).headers(&[("prefer", "wait=10")]);
                units_bought(&connection.call(call).await?)
            }
            Op::Available => number(
                &connection.call_with_retries(Call::get(&names.item_path).fresh()).await?,
                "available",
            ),
        }
    }
}

impl Names {
    /// The parts of a send's body. No name or text here needs escaping.
    fn message(&self, chat: usize) -> [&str; 5] {
        [r#"{"sender":""#, &self.chats[chat].sender, r#"","body":""#, &self.body, r#""}"#]
    }

    fn batch(&self, chats: &[usize]) -> String {
        let mut body = String::from(r#"{"requests":["#);
        for (index, &chat) in chats.iter().enumerate() {
            let (comma, path) =
                (if index == 0 { "" } else { "," }, &self.chats[chat].messages_path);
            body.extend([comma, r#"{"method":"POST","path":""#, path, r#"","body":"#]);
            body.extend(self.message(chat));
            body.push('}');
        }
        body + "]}"
    }
}

impl ChatNames {
    /// Parsing a page costs more than serving it from a cache, so the same bytes are parsed once.
    fn page_length(&self, reply: &Reply) -> Result<u64, Failure> {
        const LENGTH: u64 = 0xff;
        #[derive(Deserialize)]
        struct Page<'a> {
            #[serde(borrow)]
            messages: Vec<Message<'a>>,
        }
        #[derive(Deserialize)]
        struct Message<'a> {
            id: &'a str,
            sender: &'a str,
        }

        let hash = xxh3_64(&reply.success()?.body) & !LENGTH;
        let last = self.last_page.load(Ordering::Relaxed);
        if last & !LENGTH == hash {
            return Ok(last & LENGTH);
        }
        let Page { messages } = reply.json()?;
        if !messages.is_sorted_by(|a, b| (a.id.len(), a.id) < (b.id.len(), b.id)) {
            return Err(Failure::Wrong("a page's ids do not ascend".to_owned()));
        }
        if messages.iter().any(|message| message.sender != self.sender) {
            return Err(Failure::Wrong("a page holds another chat's message".to_owned()));
        }
        let length = LENGTH.min(messages.len() as u64);
        self.last_page.store(hash | length, Ordering::Relaxed);
        Ok(length)
    }
}

/// A batch answers 200 even when calls inside it fail.
fn stored_by_batch(reply: &Reply) -> Result<u64, Failure> {
    #[derive(Deserialize)]
    struct Batch {
        responses: Vec<Response>,
    }
    #[derive(Deserialize)]
    struct Response {
        status: u16,
    }
    let Batch { responses } = reply.json()?;
    match responses.iter().find(|response| response.status != 201) {
        Some(Response { status }) => Err(Failure::Error(format!("status {status} inside a batch"))),
        None => Ok(responses.len() as u64),
    }
}

fn inbox_length(reply: &Reply) -> Result<u64, Failure> {
    #[derive(Deserialize)]
    struct Inbox {
        chats: Vec<IgnoredAny>,
    }
    Ok(reply.json::<Inbox>()?.chats.len() as u64)
}

fn units_bought(reply: &Reply) -> Result<u64, Failure> {
    #[derive(Deserialize)]
    struct Request<'a> {
        status: &'a str,
        quantity: u64,
    }
    match reply.json()? {
        Request { status: "succeeded", quantity } => Ok(quantity),
        Request { status: "failed", .. } => Ok(0),
        Request { status, .. } => Err(Failure::Error(format!("a cart request ended as {status}"))),
    }
}

fn number(reply: &Reply, field: &str) -> Result<u64, Failure> {
    let number = reply.json::<serde_json::Value>()?[field].as_u64();
    number.ok_or_else(|| Failure::Wrong(format!("the reply has no number `{field}`")))
}
