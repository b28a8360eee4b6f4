//! Short ways to write a chat's commands and queries.

use kidoku_model::chat::{
    Audience, Bounds, ChatCommand, ChatQuery, Draft, InboxQuery, InboxRow, Include, MessageId,
    Page, PageQuery, PutChat, Revision,
};
use kidoku_model::{Command, Json, Query, Refusal, Reply, User};

use crate::site::Site;

pub fn user(name: &str) -> User {
    name.parse().unwrap()
}

/// A JSON string.
pub fn json(text: &str) -> Json {
    serde_json::from_str(&format!("{text:?}")).unwrap()
}

pub fn draft(sender: &str, id: Option<u64>) -> Draft {
    Draft {
        sender: user(sender),
        id: id.map(MessageId),
        key: None,
        body: None,
        sent_at: None,
        mentions: Vec::new(),
        mention_all: false,
        expires_in: None,
        silent: false,
        imported: false,
    }
}

pub fn put(members: &[&str]) -> ChatCommand {
    let members = members.iter().map(|name| user(name)).collect();
    ChatCommand::Put(PutChat { members, meta: None, retention: None, default_role: None })
}

pub fn edit(id: MessageId, body: Json) -> ChatCommand {
    ChatCommand::Edit(id, Revision { body: Some(body), mentions: None })
}

pub fn read(reader: &str, up_to: Option<u64>) -> ChatCommand {
    ChatCommand::Read { user: user(reader), up_to: up_to.map(MessageId), receipt: true }
}

pub fn newest(limit: u16) -> PageQuery {
    let (bounds, audience) = (Bounds::Between { after: None, before: None }, Audience::Anyone);
    PageQuery {
        bounds,
        audience,
        limit,
        with_read_by: false,
        with_unsent: false,
        include: Include::default(),
    }
}

impl Site {
    pub fn chat(&mut self, chat: &str, command: ChatCommand) -> Result<Reply, Refusal> {
        self.run(&Command::Chat(chat.parse().unwrap(), command))
    }

    pub fn ask_chat(&self, chat: &str, query: ChatQuery) -> Result<Reply, Refusal> {
        self.ask(&Query::Chat(chat.parse().unwrap(), query))
    }

    pub fn page(&self, chat: &str, query: PageQuery) -> Result<Page, Refusal> {
        let Reply::Page(page) = self.ask_chat(chat, ChatQuery::Page(query))? else { panic!() };
        Ok(page)
    }

    /// The whole inbox, fetched a row at a time.
    pub fn inbox(&self, user: &User, only_unread: bool, with_hidden: bool) -> Vec<InboxRow> {
        let mut rows: Vec<InboxRow> = Vec::new();
        loop {
            let below = rows.last().map(|row| row.key.clone());
            let query = InboxQuery {
                user: user.clone(),
                threads: false,
                only_pinned: false,
                only_unread,
                with_hidden,
                below,
                limit: 1,
            };
            let Ok(Reply::Inbox(listing)) = self.ask(&Query::Inbox(query)) else { panic!() };
            rows.extend(listing.rows);
            if !listing.more {
                return rows;
            }
        }
    }
}
