//! The names of a whole dataset, and the bodies and checks of calls that span several chats.

use std::sync::Arc;

use serde::Deserialize;

use super::chat::{ChatNames, Sent, wrong};
use crate::Failure;
use crate::http::Reply;
use crate::workload::Dataset;

pub const CHATS: &str = "/v1/chats/";

pub struct Names {
    pub prefix: String,
    pub item_path: String,
    pub dataset: Arc<Dataset>,
    pub chats: Vec<ChatNames>,
}

impl Names {
    /// The parts of a send's body. No name or text here needs escaping.
    pub fn message(&self, chat: usize) -> [&str; 5] {
        [r#"{"sender":""#, &self.chats[chat].sender, r#"","body":""#, &self.dataset.body, r#""}"#]
    }

    pub fn batch(&self, chats: &[usize]) -> String {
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
    pub fn stored_by_batch(&self, chats: &[usize], reply: &Reply) -> Result<u64, Failure> {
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

    pub fn inbox_length(&self, owner: usize, reply: &Reply) -> Result<u64, Failure> {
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
