//! The model's replies as the JSON that clients see. Begin at [`Renderer::render`].
//!
//! The result depends only on the reply, its query and the shard's position, never on who asks, so
//! the cache can keep it. A list's `next` is its last row's place, sealed for that list alone.

mod page;

use bytes::Bytes;
use kidoku_model::block::BlockView;
use kidoku_model::cart::{CartQuery, ItemView, Line, Place, RequestView};
use kidoku_model::chat::{ChangeView, ChangesCursor, MemberView, MessageView};
use kidoku_model::codec::{Stored, ToBytes};
use kidoku_model::conflict::Conflict;
use kidoku_model::{Listing, Position, Query, Reply, User};
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Scope, Seal, to_json};

pub use page::Page;

#[derive(Serialize, JsonSchema)]
pub struct Changes<'a> {
    changes: &'a [ChangeView],
    cursor: String,
    has_more: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Readers<'a> {
    count: u64,
    users: &'a [User],
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct InboxRow<'a> {
    #[serde(flatten)]
    member: &'a MemberView,
    last_message: &'a Option<MessageView>,
    /// For the chat's `changes`.
    cursor: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Inbox<'a> {
    chats: Vec<InboxRow<'a>>,
    next: Option<String>,
}

/// Declares the reply `{FIELD: [ROW], next}`.
macro_rules! list {
    ($name:ident { $field:ident: $row:ty }) => {
        #[derive(Serialize, JsonSchema)]
        pub struct $name<'a> {
            $field: &'a [$row],
            /// The `cursor` of the next page; null at the end.
            next: Option<String>,
        }
    };
}

list!(Members { members: MemberView });
list!(Conflicts { conflicts: Conflict });
list!(Blocks { blocks: BlockView });
list!(Items { items: ItemView });
list!(Requests { requests: RequestView });
list!(Cart { lines: Line });

#[derive(Serialize, JsonSchema)]
pub struct Claims<'a> {
    /// Each with its `claim`.
    pub requests: &'a [RequestView],
}

#[derive(Clone, Copy)]
pub struct Renderer {
    seal: Seal,
}

impl Renderer {
    pub fn new(seal: Seal) -> Self {
        Self { seal }
    }

    /// `None` for a reply with no content. `query` is what it answers, unless that is a command.
    pub fn render(
        &self,
        reply: &Reply,
        query: Option<&Query>,
        position: Position,
    ) -> Option<Bytes> {
        let owner: &str = match query {
            Some(Query::Chat(chat, _)) => chat,
            Some(Query::Inbox(inbox)) => &inbox.user,
            Some(Query::Cart(CartQuery::Requests { item: Some(item), .. })) => item,
            Some(Query::Cart(CartQuery::Cart { user, .. })) => user,
            _ => "",
        };
        let changes_cursor =
            |chat, cursor: &ChangesCursor| self.seal.cursor(Scope("changes", chat), cursor);
        Some(match reply {
            Reply::Done
            | Reply::Groups(_)
            | Reply::BlockChanges(_)
            | Reply::Erasing(_)
            | Reply::Erasures(_) => return None,
            Reply::Chat(chat) => to_json(chat),
            Reply::Message(message) | Reply::Sent(message) => to_json(message),
            Reply::Member(member) => to_json(member),
            Reply::Badge(badge) => to_json(badge),
            Reply::Item(item) => to_json(item),
            Reply::Request(request) | Reply::Ordered(request) => to_json(request),
            Reply::Claimed(claimed) => to_json(&Claims { requests: &claimed.requests }),
            Reply::Items(list) => to_json(&Items {
                items: &list.rows,
                next: self.next(Scope("items", ""), list, |row| row.item.clone()),
            }),
            Reply::Requests(list) => to_json(&Requests {
                requests: &list.rows,
                next: self.next(Scope("requests", owner), list, |row| Place {
                    born: row.born,
                    id: row.id,
                }),
            }),
            Reply::Cart(list) => to_json(&Cart {
                lines: &list.rows,
                next: self.next(Scope("cart", owner), list, |row| Place {
                    born: row.born,
                    id: row.request,
                }),
            }),
            Reply::Page(page) => Page {
                messages: &page.messages,
                has_older: page.has_older,
                has_newer: page.has_newer,
                cursor: changes_cursor(owner, &ChangesCursor::at(position)),
            }
            .to_json(),
            Reply::Changes(found) => to_json(&Changes {
                changes: &found.changes.rows,
                cursor: changes_cursor(owner, &found.cursor),
                has_more: found.changes.more,
            }),
            Reply::Members(list) => to_json(&Members {
                members: &list.rows,
                next: self.next(Scope("members", owner), list, |row| row.user.clone()),
            }),
            Reply::Readers(readers) => to_json(&Readers {
                count: readers.count,
                users: &readers.users.rows,
                next: self.next(Scope("readers", owner), &readers.users, User::clone),
            }),
            Reply::Inbox(list) => {
                let rows = list.rows.iter().map(|row| InboxRow {
                    member: &row.member,
                    last_message: &row.last_message,
                    cursor: changes_cursor(&row.member.chat, &row.cursor),
                });
                to_json(&Inbox {
                    chats: rows.collect(),
                    next: self.next(Scope("inbox", owner), list, |row| row.key.clone()),
                })
            }
            Reply::Conflicts(list) => to_json(&Conflicts {
                conflicts: &list.rows,
                next: self.next(Scope("conflicts", ""), list, |row| row.id),
            }),
            Reply::Blocks(list) => to_json(&Blocks {
                blocks: &list.rows,
                next: self.next(Scope("blocks", ""), list, |row| row.source.clone()),
            }),
        })
    }

    fn next<T, P: Stored + ToBytes>(
        &self,
        scope: Scope<'_>,
        list: &Listing<T>,
        place: impl Fn(&T) -> P,
    ) -> Option<String> {
        list.rows.last().filter(|_| list.more).map(|last| self.seal.cursor(scope, &place(last)))
    }
}
