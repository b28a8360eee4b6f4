//! One chat's paths and bodies, and the checks that its pages hold what was sent.

use parking_lot::Mutex;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::Failure;
use crate::http::Reply;

pub struct ChatNames {
    pub path: String,
    pub messages_path: String,
    pub member_path: String,
    pub read_path: String,
    pub read_body: String,
    pub sender: String,
    pub seen: Mutex<SendsSeen>,
}

#[derive(Clone, Copy, Default)]
pub struct SendsSeen {
    /// The highest id that a send was answered with, or 0.
    pub newest: u64,
    /// Sends that are under way or failed, and so may hold a higher one.
    pub in_doubt: u64,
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
pub struct Sent<'a> {
    #[serde(default)]
    id: &'a str,
}

impl ChatNames {
    pub fn acknowledge(&self, sent: &Sent<'_>) -> Result<(), Failure> {
        let (id, mut seen) = (message_id(sent.id)?, self.seen.lock());
        seen.newest = seen.newest.max(id);
        seen.in_doubt -= 1;
        Ok(())
    }

    /// Parsing a page costs more than serving it from a cache, so the same bytes are parsed once.
    /// `newest` is the highest id that had been acknowledged when the call began.
    pub fn page_length(&self, reply: &Reply, newest: u64, body: &str) -> Result<u64, Failure> {
        let (hash, now) = (xxh3_64(&reply.success()?.body), *self.seen.lock());
        let mut page = now.page;
        if page.hash != hash {
            page = self.parse_page(reply, hash, body)?;
            self.seen.lock().page = page;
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

pub fn wrong(why: &str) -> Failure {
    Failure::Wrong(why.to_owned())
}

fn message_id(text: &str) -> Result<u64, Failure> {
    text.parse().ok().filter(|id| *id > 0).ok_or_else(|| wrong("a message has no valid id"))
}
