//! The workloads' operations as calls to Kidoku. Paths and bodies are built once, ahead of time.
//!
//! Beyond the one number that every store answers with, pages and inboxes are checked row by row.
//! Begin with `perform`.

mod chat;
mod names;

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;

use super::{Dataset, Op, STOCK, Store};
use crate::Failure;
use crate::http::{Call, Connection, Reply, Target};
use chat::ChatNames;
use names::{CHATS, Names};

pub struct KidokuStore {
    connection: Connection,
    names: Arc<Names>,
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
                seen: Mutex::default(),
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
                chats[chat].seen.lock().in_doubt += 1;
                let reply = connection.call(Call::post(&chats[chat].messages_path, &body)).await?;
                chats[chat].acknowledge(&reply.json()?)?;
                Ok(u64::from(reply.status == 201))
            }
            Op::Batch(batch) => {
                batch.iter().for_each(|&chat| chats[chat].seen.lock().in_doubt += 1);
                let reply = connection.call(Call::post("/v1/batch", &names.batch(batch))).await?;
                names.stored_by_batch(batch, &reply)
            }
            Op::Unread(chat, consistency) => {
                let call = Call::get(&chats[chat].member_path).consistency(consistency);
                Ok(connection.call(call).await?.json::<Member>()?.unread)
            }
            Op::Page(chat, consistency) => {
                let call = Call::get(&chats[chat].messages_path).consistency(consistency);
                let newest = chats[chat].seen.lock().newest;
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
