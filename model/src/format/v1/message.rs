//! A message's row, as format 1 stored it.

use crate::chat::{self, Retired};
use crate::codec::{Archive, Decode};
use crate::value::{Json, Name, Stamp, Timestamp, User};

#[derive(Archive, Decode)]
pub struct Message {
    sent: Option<Sent>,
    amended: Option<Box<Amendments>>,
}

#[derive(Archive, Decode)]
struct Sent {
    sender: User,
    body: Option<Json>,
    digest: u64,
    sent_at: Timestamp,
    key: Option<Name>,
    mentions: Vec<User>,
    silent: bool,
    imported: bool,
    late: bool,
}

#[derive(Archive, Decode)]
struct Amendments {
    edit: Option<Edit>,
    unsent: Option<Stamp>,
    retired: Option<Retired>,
}

#[derive(Archive, Decode)]
struct Edit {
    version: Stamp,
    logged: Stamp,
    body: Option<Json>,
}

impl From<Message> for chat::Message {
    fn from(Message { sent, amended }: Message) -> Self {
        Self { sent: sent.map(Into::into), amended: amended.map(|old| Box::new((*old).into())) }
    }
}

impl From<Sent> for chat::Sent {
    fn from(old: Sent) -> Self {
        let Sent { sender, body, digest, sent_at, key, mentions, silent, imported, late } = old;
        let (mention_all, expires_at) = (false, None);
        Self {
            sender,
            body,
            digest,
            sent_at,
            key,
            mentions,
            mention_all,
            silent,
            expires_at,
            imported,
            late,
        }
    }
}

impl From<Amendments> for chat::Amendments {
    fn from(Amendments { edit, unsent, retired }: Amendments) -> Self {
        let edit = edit.map(|Edit { version, logged, body }| chat::Edit {
            version,
            logged,
            body,
            mentions: None,
        });
        Self { edit, unsent, retired, ..Self::default() }
    }
}
