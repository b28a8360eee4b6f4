//! The workloads' operations as calls to Kidoku. Paths and bodies are built once, ahead of time.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{Dataset, Op, STOCK, Store};
use crate::Failure;
use crate::http::{Call, Connection, Reply, Target};

const CHATS: &str = "/v1/chats/";

pub struct KidokuStore {
    connection: Connection,
    names: Arc<Names>,
}

struct Names {
    prefix: String,
    item_path: String,
    dataset: Arc<Dataset>,
    chats: Vec<ChatNames>,
}

struct ChatNames {
    path: String,
    messages_path: String,
    member_path: String,
    read_path: String,
    read_body: String,
    sender: String,
    known: Mutex<Known>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// The highest id that a send was answered with, or 0.
    newest: u64,
    /// Sends that are under way or failed, and so may hold a higher one.
    in_doubt: u64,
    /// The last page that was parsed.
    page: Page,
}

#[derive(Clone, Copy, Default)]
struct Page {
    hash: u64,
    length: u64,
    last_id: u64,
}

#[derive(Default, Deserialize)]
struct Sent<'a> {
    #[serde(default)]
    id: &'a str,
}

#[derive(Deserialize)]
struct Member {
    unread: u64,
}

impl KidokuStore {
    pub fn many(target: &Target, dataset: &Arc<Dataset>, count: usize) -> Vec<Self> {
        let prefix = &dataset.prefix;
        let chats = (0..dataset.shape.chats).map(|chat| {
            let (sender, owner) =
                (format!("{prefix}-c{chat}"), format!("{prefix}-o{}", dataset.owner(chat)));
            let path = format!("{CHATS}dm:{sender},{owner}");
            ChatNames {
                messages_path: format!("{path}/messages"),
                member_path: format!("{path}/members/{owner}"),
                read_path: format!("{path}/read"),
                read_body: format!(r#"{{"user":"{owner}"}}"#),
                known: Mutex::default(),
                path,
                sender,
            }
        });
        let names = Arc::new(Names {
            prefix: prefix.clone(),
            item_path: format!("/v1/items/{prefix}"),
            dataset: dataset.clone(),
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
                chats[chat].known.lock().in_doubt += 1;
                let reply = connection.call(Call::post(&chats[chat].messages_path, &body)).await?;
                chats[chat].acknowledge(&reply.json()?)?;
                Ok(u64::from(reply.status == 201))
            }
            Op::Batch(batch) => {
                batch.iter().for_each(|&chat| chats[chat].known.lock().in_doubt += 1);
                let reply = connection.call(Call::post("/v1/batch", &names.batch(batch))).await?;
                names.stored_by_batch(batch, &reply)
            }
            Op::Unread(chat, consistency) => {
                let call = Call::get(&chats[chat].member_path).consistency(consistency);
                Ok(connection.call(call).await?.json::<Member>()?.unread)
            }
            Op::Page(chat, consistency) => {
                let call = Call::get(&chats[chat].messages_path).consistency(consistency);
                let newest = chats[chat].known.lock().newest;
                chats[chat].page_length(&connection.call(call).await?, newest, &names.dataset.body)
            }
            Op::Read(chat) => {
                let call = Call::post(&chats[chat].read_path, &chats[chat].read_body);
                Ok(connection.call(call).await?.json::<Member>()?.unread)
            }
            Op::Inbox(owner, consistency) => {
                let path = format!("/v1/users/{prefix}-o{owner}/chats");
                let call = Call::get(&path).consistency(consistency);
                names.inbox_length(owner, &connection.call(call).await?)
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
        [r#"{"sender":""#, &self.chats[chat].sender, r#"","body":""#, &self.dataset.body, r#""}"#]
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

    /// A batch answers 200 even when calls inside it fail.
    fn stored_by_batch(&self, chats: &[usize], reply: &Reply) -> Result<u64, Failure> {
        #[derive(Deserialize)]
        struct Batch<'a> {
            #[serde(borrow)]
            responses: Vec<Response<'a>>,
        }
        #[derive(Deserialize)]
        struct Response<'a> {
            status: u16,
            #[serde(borrow)]
            body: Option<Sent<'a>>,
        }

        let Batch { responses } = reply.json()?;
        let stored = responses.len() as u64;
        for (&chat, Response { status, body }) in chats.iter().zip(responses) {
            if status != 201 {
                return Err(Failure::Error(format!("status {status} inside a batch")));
            }
            self.chats[chat].acknowledge(&body.unwrap_or_default())?;
        }
        Ok(stored)
    }

    fn inbox_length(&self, owner: usize, reply: &Reply) -> Result<u64, Failure> {
        #[derive(Deserialize)]
        struct Inbox<'a> {
            #[serde(borrow)]
            chats: Vec<Row<'a>>,
        }
        #[derive(Deserialize)]
        struct Row<'a> {
            chat: &'a str,
            #[serde(rename = "unread")]
            _unread: u64,
        }

        let Inbox { chats: rows } = reply.json()?;
        let inbox = self.dataset.inbox(owner);
        let own = |row: &Row<'_>| {
            let chat = row.chat.split_once(',')?.0.rsplit_once("-c")?.1.parse().ok()?;
            (inbox.contains(&chat) && self.chats[chat].path.strip_prefix(CHATS) == Some(row.chat))
                .then_some(chat)
        };
        let mut chats: Vec<_> = rows.iter().filter_map(own).collect();
        chats.sort_unstable();
        chats.dedup();
        if chats.len() < rows.len() {
            return Err(wrong("an inbox lists a chat twice, or another user's"));
        }
        Ok(rows.len() as u64)
    }
}

impl ChatNames {
    fn acknowledge(&self, sent: &Sent<'_>) -> Result<(), Failure> {
        let (id, mut known) = (message_id(sent.id)?, self.known.lock());
        known.newest = known.newest.max(id);
        known.in_doubt -= 1;
        Ok(())
    }

    /// Parsing a page costs more than serving it from a cache, so the same bytes are parsed once.
    /// `newest` is the highest id that had been acknowledged when the call began.
    fn page_length(&self, reply: &Reply, newest: u64, body: &str) -> Result<u64, Failure> {
        let (hash, now) = (xxh3_64(&reply.success()?.body), *self.known.lock());
        let mut page = now.page;
        if page.hash != hash {
            page = self.parse_page(reply, hash, body)?;
            self.known.lock().page = page;
        }
        if page.last_id < newest {
            return Err(wrong("a page lacks the newest message"));
        }
        if now.in_doubt == 0 && now.newest > 0 && page.last_id > now.newest {
            return Err(wrong("a page ends with an id that no send was given"));
        }
        Ok(page.length)
    }

    fn parse_page(&self, reply: &Reply, hash: u64, body: &str) -> Result<Page, Failure> {
        #[derive(Deserialize)]
        struct Messages<'a> {
            #[serde(borrow)]
            messages: Vec<Message<'a>>,
        }
        #[derive(Deserialize)]
        struct Message<'a> {
            id: &'a str,
            sender: &'a str,
            body: &'a str,
        }

        let Messages { messages } = reply.json()?;
        let mut last_id = 0;
        for message in &messages {
            let id = message_id(message.id)?;
            if id <= last_id {
                return Err(wrong("a page's ids do not ascend"));
            }
            if message.sender != self.sender {
                return Err(wrong("a page holds another chat's message"));
            }
            if message.body != body {
                return Err(wrong("a page holds a text that was not sent"));
            }
            last_id = id;
        }
        Ok(Page { hash, length: messages.len() as u64, last_id })
    }
}

fn wrong(why: &str) -> Failure {
    Failure::Wrong(why.to_owned())
}

fn message_id(text: &str) -> Result<u64, Failure> {
    text.parse().ok().filter(|id| *id > 0).ok_or_else(|| wrong("a message has no valid id"))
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
