//! A user with many direct chats, who only receives, and the tally that their answers must match.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Deserialize;

use crate::Failure;
use crate::experiments::harness::batch::fill;
use crate::experiments::harness::chat;
use crate::http::{Call, Connection, Target, segment};
use crate::workload::PAGE;

/// The most that a list takes as its `limit`.
const LONGEST_PAGE: usize = 1_000;

pub struct User {
    pub name: &'static str,
    /// By the chat's number.
    unread: Vec<u32>,
    /// Their sum, so that checking a badge takes no longer with more chats.
    messages: usize,
    newest: usize,
    /// The chats that have had a message since the device's `cursor`.
    changed: BTreeSet<usize>,
    cursor: Option<String>,
}

#[derive(Deserialize)]
struct Row {
    chat: String,
    unread: u32,
}

#[derive(Deserialize)]
struct Inbox {
    chats: Vec<Row>,
}

#[derive(Deserialize)]
struct Change {
    row: Row,
}

#[derive(Deserialize)]
struct Changes {
    changes: Vec<Change>,
    cursor: String,
    has_more: bool,
}

/// The name of a user's chat with this number, and of the other person in it.
pub fn chat_and_sender(user: &str, number: usize) -> (String, String) {
    (format!("dm:c{number},{user}"), format!("c{number}"))
}

impl User {
    pub fn new(name: &'static str, chats: usize) -> Self {
        let (unread, changed) = (vec![0; chats], BTreeSet::new());
        Self { name, unread, messages: 0, newest: 0, changed, cursor: None }
    }

    pub fn chats(&self) -> usize {
        self.unread.len()
    }

    fn count_message(&mut self, number: usize) {
        self.unread[number] += 1;
        self.messages += 1;
        self.changed.insert(number);
        self.newest = number;
    }

    pub async fn receive(&mut self, connection: &mut Connection, number: usize) -> Result<()> {
        let (chat, sender) = chat_and_sender(self.name, number);
        chat::send(connection, &chat, &sender).await?;
        self.count_message(number);
        Ok(())
    }

    /// A message in each of `chats`. The last is sent by itself, so that the newest chat is known.
    pub async fn receive_all(
        &mut self,
        title: &str,
        target: &Target,
        chats: Vec<usize>,
    ) -> Result<()> {
        let (batched, last) = chats.split_at(chats.len().saturating_sub(1));
        fill(title, target, 0..batched.len(), |batch, n| {
            let (chat, sender) = chat_and_sender(self.name, batched[n]);
            batch.send(chat, sender);
        })
        .await?;
        batched.iter().for_each(|number| self.count_message(*number));
        let mut connection = target.connection();
        for number in last {
            self.receive(&mut connection, *number).await?;
        }
        Ok(())
    }

    /// Returns the number of the row's chat.
    fn check(&self, Row { chat, unread }: &Row) -> Result<usize, Failure> {
        let number = chat.strip_prefix("dm:c").and_then(|rest| {
            let (number, user) = rest.split_once(',')?;
            number.parse().ok().filter(|number| user == self.name && *number < self.chats())
        });
        match number {
            Some(number) if *unread == self.unread[number] => Ok(number),
            Some(_) => Err(Failure::Wrong("a row has the wrong unread count".to_owned())),
            None => Err(Failure::Wrong("a row is of someone else's chat".to_owned())),
        }
    }

    pub async fn first_page(&self, connection: &mut Connection) -> Result<(), Failure> {
        let path = format!("/v1/users/{}/chats", self.name);
        let Inbox { chats } = connection.call(Call::get(&path)).await?.json()?;
        let numbers = chats.iter().map(|row| self.check(row)).collect::<Result<Vec<_>, _>>()?;
        if BTreeSet::from_iter(&numbers).len() as u64 != PAGE || numbers[0] != self.newest {
            return Err(Failure::Wrong("not a full page of chats, newest first".to_owned()));
        }
        Ok(())
    }

    pub async fn badge(&self, connection: &mut Connection) -> Result<(), Failure> {
        let reply = connection.call(Call::get(&format!("/v1/users/{}/unread", self.name))).await?;
        chat::expect(&reply, "unread", self.messages)?;
        chat::expect(&reply, "chats", self.chats())
    }

    /// Calls `changes` to its end, as a device does on waking. It must list just what has changed.
    pub async fn sync(&mut self, connection: &mut Connection) -> Result<(), Failure> {
        let mut listed = BTreeSet::new();
        loop {
            let since = self.cursor.as_ref().map(|cursor| format!("&since={}", segment(cursor)));
            let (name, since) = (self.name, since.unwrap_or_default());
            let path = format!("/v1/users/{name}/changes?limit={LONGEST_PAGE}{since}");
            let page: Changes = connection.call(Call::get(&path)).await?.json()?;
            for Change { row } in &page.changes {
                listed.insert(self.check(row)?);
            }
            self.cursor = Some(page.cursor);
            if !page.has_more {
                break;
            }
        }
        let changed = std::mem::take(&mut self.changed);
        if listed != changed {
            let (missing, extra) = ((&changed - &listed).len(), (&listed - &changed).len());
            let why = format!("`changes` left out {missing} chats, and listed {extra} unchanged");
            return Err(Failure::Wrong(why));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::http::mock;

    #[tokio::test]
    async fn a_sync_passes_only_with_every_changed_chat_and_its_count() {
        for (rows, is_right) in [
            (vec![("dm:c0,u", 1), ("dm:c1,u", 1)], true),
            (vec![("dm:c0,u", 1)], false),
            (vec![("dm:c0,u", 1), ("dm:c1,u", 2)], false),
            (vec![("dm:c0,u", 1), ("dm:c1,v", 1)], false),
            (vec![("dm:c0,u", 1), ("dm:c1,u", 1), ("dm:c2,u", 0)], false),
        ] {
            let change = |(chat, unread)| json!({"row": {"chat": chat, "unread": unread}});
            let changes: Vec<_> = rows.iter().copied().map(change).collect();
            let reply = json!({"changes": changes, "cursor": "c", "has_more": false});
            let target = mock::serve(move |_| (200, reply.clone())).await;
            let mut user = User::new("u", 3);
            (0..2).for_each(|number| user.count_message(number));
            assert_eq!(user.sync(&mut target.connection()).await.is_ok(), is_right, "{rows:?}");
        }
    }
}
