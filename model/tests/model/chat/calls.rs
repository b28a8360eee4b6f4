//! Short ways to write a chat's commands and queries.

use kidoku_model::chat::{
    Audience, Bounds, ChatCommand, ChatName, ChatQuery, Draft, InboxQuery, InboxRow, Include,
    MessageId, Page, PageQuery, PutChat, Revision,
};
use kidoku_model::tables::{Blob, Order, Table};
use kidoku_model::{Command, Json, Query, Refusal, Reply, Tables, User};

use crate::site::{Site, converge};

pub fn user(name: &str) -> User {
    name.parse().unwrap()
}

/// A JSON string.
pub fn json(text: &str) -> Json {
    serde_json::from_str(&format!("{text:?}")).unwrap()
}

/// Any JSON.
pub fn parsed(text: &str) -> Json {
    serde_json::from_str(text).unwrap()
}

pub const EVERYTHING: Include = Include { reactions: true, thread: true };

pub fn react(id: MessageId, name: &str, reaction: &str, is_on: bool) -> ChatCommand {
    ChatCommand::React { id, user: user(name), reaction: reaction.parse().unwrap(), is_on }
}

/// The first page of a user's chats, unfiltered.
pub fn inbox(name: &str, limit: u16) -> InboxQuery {
    InboxQuery {
        user: user(name),
        threads: false,
        only_pinned: false,
        only_unread: false,
        with_hidden: false,
        below: None,
        limit,
    }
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

    pub fn ask_in(&self, chat: &ChatName, query: ChatQuery) -> Result<Reply, Refusal> {
        self.ask(&Query::Chat(chat.clone(), query))
    }

    /// The rows of every page.
    pub fn inbox(&self, query: &InboxQuery) -> Vec<InboxRow> {
        let mut rows: Vec<InboxRow> = Vec::new();
        loop {
            let query =
                InboxQuery { below: rows.last().map(|row| row.key.clone()), ..query.clone() };
            let Ok(Reply::Inbox(listing)) = self.ask(&Query::Inbox(query)) else { panic!() };
            rows.extend(listing.rows);
            if !listing.more {
                return rows;
            }
        }
    }

    pub fn keys(&self, table: Table) -> Vec<Blob> {
        self.tables.scan(table.key().all(), Order::Ascending).map(|row| row.unwrap().0).collect()
    }

    /// One batch of the leader's own work, but none that goes by the clock.
    pub fn step_chores(&mut self) {
        self.agenda.is_time_unsettled = true;
        self.batch(kidoku_model::tick).unwrap();
        self.agenda.is_time_unsettled = false;
    }

    pub fn finish_chores(&mut self) {
        self.agenda.is_time_unsettled = true;
        self.tick();
        self.agenda.is_time_unsettled = false;
    }

    /// Whether any key or value holds these bytes.
    pub fn stores(&self, text: &str) -> bool {
        let holds = |bytes: &[u8]| bytes.windows(text.len()).any(|it| it == text.as_bytes());
        self.rows().iter().any(|(key, value)| holds(key) || holds(value))
    }
}

/// Ships and does chores until neither site has anything left to say or do.
pub fn come_to_rest(sites: &mut [Site; 2]) {
    for _ in 0..20 {
        converge(sites);
        if sites.iter().all(|site| site.count(Table::Chore) == 0) {
            return;
        }
        sites.iter_mut().for_each(Site::finish_chores);
    }
    panic!("the datacenters keep leaving each other chores");
}
