//! What is about one user: their inbox, threads and changes.

use bytes::Bytes;
use kidoku_model::chat::{
    self, ChangeView, ChangesCursor, ChatName, MemberView, MessageView, UserChange, Waking,
};
use kidoku_model::{Json, Listing, User};
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Scope, Seal, to_json};

/// A member, with what a list of chats shows of their chat.
#[derive(Serialize, JsonSchema)]
pub struct InboxRow<'a> {
    #[serde(flatten)]
    member: &'a MemberView,
    /// The newest message that the user can see; null if there is none.
    last_message: &'a Option<MessageView>,
    /// The chat's `meta`; of a thread, its parent's.
    chat_meta: &'a Option<Json>,
    /// How many members the chat has.
    member_count: u64,
    /// Opaque. It changes whenever the chat does for this user, and with no other chat.
    version: String,
    /// For the chat's `changes`.
    cursor: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Inbox<'a> {
    /// This page's rows, newest first.
    chats: Vec<InboxRow<'a>>,
    /// The `cursor` of the next page; null at the end.
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Threads<'a> {
    /// This page's rows, newest first.
    threads: Vec<InboxRow<'a>>,
    /// The `cursor` of the next page; null at the end.
    next: Option<String>,
}

/// What a device lacks of one chat.
#[derive(Serialize, JsonSchema)]
pub struct Changes<'a> {
    /// To be applied in order.
    changes: &'a [ChangeView],
    /// The `since` of the next call for this chat's changes.
    cursor: String,
    /// Whether to call again at once, with `cursor`.
    has_more: bool,
}

/// What has become of one of a user's chats.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schemars(rename = "UserChange")]
enum Change<'a> {
    /// With `messages`, it also has the first of the chat's own changes.
    Chat {
        /// The chat that has changed.
        chat: &'a ChatName,
        /// Its inbox row as it is now, also if it is hidden.
        row: InboxRow<'a>,
        #[serde(flatten)]
        first: Option<Changes<'a>>,
    },
    /// The user is no longer in it.
    Left {
        /// The chat to drop.
        chat: &'a ChatName,
    },
}

/// What a device lacks of all a user's chats.
#[derive(Serialize, JsonSchema)]
pub struct UserChanges<'a> {
    /// One for each chat.
    changes: Vec<Change<'a>>,
    /// The `since` of the next call.
    cursor: String,
    /// Whether to call again at once, with `cursor`.
    has_more: bool,
    /// The device has seen writes that were since lost. It drops every chat that it holds; this
    /// page and those after it list them all again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reset: bool,
}

pub(super) fn changes_cursor(seal: &Seal, chat: &ChatName, cursor: ChangesCursor) -> String {
    let scope = Scope("changes", &chat.label());
    cursor.short().map_or_else(|| seal.cursor(scope, &cursor), |short| seal.cursor(scope, &short))
}

pub(super) fn changes<'a>(seal: &Seal, chat: &ChatName, found: &'a chat::Changes) -> Changes<'a> {
    let cursor = changes_cursor(seal, chat, found.cursor);
    Changes { changes: &found.changes.rows, cursor, has_more: found.changes.more }
}

fn row<'a>(seal: &Seal, row: &'a chat::InboxRow) -> InboxRow<'a> {
    InboxRow {
        member: &row.member,
        last_message: &row.last_message,
        chat_meta: &row.chat_meta,
        member_count: row.member_count,
        version: format!("{:016x}", row.version),
        cursor: changes_cursor(seal, &row.member.chat, row.cursor),
    }
}

pub(super) fn inbox(
    seal: &Seal,
    query: &chat::InboxQuery,
    list: &Listing<chat::InboxRow>,
) -> Bytes {
    let rows = list.rows.iter().map(|it| row(seal, it)).collect();
    let scope = Scope(if query.threads { "threads" } else { "inbox" }, &query.user);
    let next = list.rows.last().filter(|_| list.more).map(|last| match last.key.short() {
        Some(short) => seal.cursor(scope, &short),
        None => seal.cursor(scope, &last.key),
    });
    if query.threads {
        to_json(&Threads { threads: rows, next })
    } else {
        to_json(&Inbox { chats: rows, next })
    }
}

pub(super) fn waking(seal: &Seal, user: &User, page: &Waking, reset: bool) -> Bytes {
    let listed = page.changes.iter().map(|change| match change {
        UserChange::Chat(found, first) => {
            let chat = &found.member.chat;
            Change::Chat {
                chat,
                row: row(seal, found),
                first: first.as_ref().map(|it| changes(seal, chat, it)),
            }
        }
        UserChange::Left(chat) => Change::Left { chat },
    });
    let cursor = seal.cursor(Scope("user changes", user), &page.cursor);
    to_json(&UserChanges { changes: listed.collect(), cursor, has_more: page.has_more, reset })
}
