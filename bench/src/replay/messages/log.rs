//! A message log in memory, by chat, and the unread counts that playing it must leave.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::layout::{Column, Layout};
use super::rows::Row;
use super::{BadLog, field, time};

#[derive(Debug, PartialEq)]
pub struct Log {
    /// In the order of their names.
    pub chats: Vec<Chat>,
}

#[derive(Debug, PartialEq)]
pub struct Chat {
    pub name: String,
    /// The members of a direct chat. A room has those who have written in it.
    pub pair: Option<[String; 2]>,
    /// In the order of the file.
    pub messages: Vec<Message>,
}

#[derive(Debug, PartialEq)]
pub struct Message {
    pub line: usize,
    pub sender: String,
    pub id: Option<u64>,
    pub sent_at: Option<Timestamp>,
    pub body: Option<Body>,
}

#[derive(Debug, PartialEq)]
pub enum Body {
    Text(String),
    /// Only the length is known.
    Filler(usize),
}

impl Log {
    pub fn parse(bytes: &[u8]) -> Result<Self, BadLog> {
        let text = str::from_utf8(bytes).map_err(|error| BadLog::Line {
            line: 1 + bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count(),
            problem: "this is not UTF-8 text; save the file as UTF-8".to_owned(),
        })?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let layout = Layout::detect(&text)?;
        let mut chats = BTreeMap::new();
        let mut ids = HashMap::new();
        for row in layout.rows(&text) {
            let row = row?;
            let at_line = |problem| BadLog::Line { line: row.line, problem };
            let (chat, message) = read_row(&layout, &row).map_err(at_line)?;
            if let Some(id) = message.id
                && let Some(first) = ids.insert((chat.name.clone(), id), row.line)
            {
                return Err(at_line(format!(
                    "id {id} is already used in this chat, on line {first}"
                )));
            }
            chats.entry(chat.name.clone()).or_insert(chat).messages.push(message);
        }
        let log = Self { chats: chats.into_values().collect() };
        if log.chats.is_empty() {
            return Err(BadLog::Empty);
        }
        if time::are_day_numbers(
            log.chats.iter().flat_map(|chat| &chat.messages).filter_map(|message| message.sent_at),
        ) {
            return Err(BadLog::DayNumbers);
        }
        Ok(log)
    }

    pub fn messages(&self) -> usize {
        self.chats.iter().map(|chat| chat.messages.len()).sum()
    }

    /// Two chats whose names differ only in letter case or a final period, as typing leaves them.
    pub fn lookalikes(&self) -> Option<(&str, &str)> {
        let mut seen = HashMap::new();
        self.chats.iter().find_map(|chat| {
            let name = chat.name.as_str();
            Some((seen.insert(name.trim_end_matches('.').to_lowercase(), name)?, name))
        })
    }

    pub fn unread(&self) -> u64 {
        self.chats.iter().flat_map(|chat| chat.unread().into_values()).sum()
    }
}

impl Chat {
    fn direct(one: &str, other: &str) -> Self {
        let pair = [one.min(other).to_owned(), one.max(other).to_owned()];
        Self { name: format!("dm:{}", pair.join(",")), pair: Some(pair), messages: Vec::new() }
    }

    /// Each member's count at the end. People read before they write, so it is the number of
    /// messages after their last.
    pub fn unread(&self) -> BTreeMap<&str, u64> {
        let total = self.messages.len() as u64;
        let mut unread: BTreeMap<_, _> =
            self.pair.iter().flatten().map(|user| (user.as_str(), total)).collect();
        for (message, later) in self.messages.iter().zip((0..total).rev()) {
            unread.insert(message.sender.as_str(), later);
        }
        unread
    }
}

/// The row's chat, still empty, and its message.
fn read_row(layout: &Layout, row: &Row) -> Result<(Chat, Message), String> {
    layout.check_width(row)?;
    let cell = |column| layout.cell(row, column);
    let sender = field::user("sender", cell(Column::Sender).ok_or("the sender is empty")?)?;
    let chat = match (cell(Column::Chat), cell(Column::Recipient)) {
        (Some(name), _) => named_chat(name, sender)?,
        (None, Some(recipient)) => Chat::direct(sender, field::user("recipient", recipient)?),
        (None, None) => return Err("the chat or recipient is empty".to_owned()),
    };
    let body = match cell(Column::Body) {
        Some(text) => Some(Body::Text(field::body(text)?.to_owned())),
        None => cell(Column::Bytes).map(field::length).transpose()?.map(Body::Filler),
    };
    let message = Message {
        line: row.line,
        sender: sender.to_owned(),
        id: cell(Column::Id).map(field::id).transpose()?,
        sent_at: cell(Column::Time).map(time::parse).transpose()?,
        body,
    };
    Ok((chat, message))
}

fn named_chat(name: &str, sender: &str) -> Result<Chat, String> {
    let Some(pair) = name.strip_prefix("dm:") else {
        return Ok(Chat {
            name: field::name("chat", name)?.to_owned(),
            pair: None,
            messages: Vec::new(),
        });
    };
    match pair.split_once(',') {
        Some((one, other)) if sender == one || sender == other => {
            Ok(Chat::direct(field::user("member", one)?, field::user("member", other)?))
        }
        _ => Err(format!("{name:?} is not a direct chat of the sender {sender:?}")),
    }
}
