//! Replies as JSON. A list's `next` is its last row's place, sealed for that list alone.

mod page;

use bytes::Bytes;
use kidoku_model::block::BlockView;
use kidoku_model::cart::{CartQuery, ItemView, Line, Place, RequestView};
use kidoku_model::chat::{ChangeView, ChangesCursor, MemberView, MessageView};
use kidoku_model::codec::Codec;
use kidoku_model::conflict::Conflict;
use kidoku_model::{Listing, Position, Query, Reply, User};
use schemars::JsonSchema;
use serde::Serialize;

pub use page::Page;

use crate::Proxy;
use crate::http::seal::Scope;

/// Holds most messages, members and requests. A larger reply gives its spare room back, since the
/// cache may keep it.
const SMALL_REPLY: usize = 320;

const CHECKED: &str = "replies hold only what was checked on its way in";

fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(bytes, value).expect(CHECKED);
}

pub fn json(value: &impl Serialize) -> Bytes {
    let mut bytes = Vec::with_capacity(SMALL_REPLY);
    append(&mut bytes, value);
    if bytes.capacity() > 2 * SMALL_REPLY {
        bytes.shrink_to_fit();
    }
    bytes.into()
}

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

impl Proxy {
    /// `None` for a reply with no content. `query` is what it answers, unless that is a command.
    pub(crate) fn render(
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
            Reply::Done | Reply::Groups(_) => return None,
            Reply::Chat(chat) => json(chat),
            Reply::Message(message) | Reply::Sent(message) => json(message),
            Reply::Member(member) => json(member),
            Reply::Badge(badge) => json(badge),
            Reply::Item(item) => json(item),
            Reply::Request(request) | Reply::Ordered(request) => json(request),
            Reply::Claimed(claimed) => json(&Claims { requests: &claimed.requests }),
            Reply::Items(list) => json(&Items {
                items: &list.rows,
                next: self.next(Scope("items", ""), list, |row| row.item.clone()),
            }),
            Reply::Requests(list) => json(&Requests {
                requests: &list.rows,
                next: self.next(Scope("requests", owner), list, |row| Place {
                    born: row.born,
                    id: row.id,
                }),
            }),
            Reply::Cart(list) => json(&Cart {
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
            Reply::Changes(found) => json(&Changes {
                changes: &found.changes.rows,
                cursor: changes_cursor(owner, &found.cursor),
                has_more: found.changes.more,
            }),
            Reply::Members(list) => json(&Members {
                members: &list.rows,
                next: self.next(Scope("members", owner), list, |row| row.user.clone()),
            }),
            Reply::Readers(readers) => json(&Readers {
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
                json(&Inbox {
                    chats: rows.collect(),
                    next: self.next(Scope("inbox", owner), list, |row| row.key.clone()),
                })
            }
            Reply::Conflicts(list) => json(&Conflicts {
                conflicts: &list.rows,
                next: self.next(Scope("conflicts", ""), list, |row| row.id),
            }),
            Reply::Blocks(list) => json(&Blocks {
                blocks: &list.rows,
                next: self.next(Scope("blocks", ""), list, |row| row.source.clone()),
            }),
        })
    }

    fn next<T, P: Codec>(
        &self,
        scope: Scope<'_>,
        list: &Listing<T>,
        place: impl Fn(&T) -> P,
    ) -> Option<String> {
        list.rows.last().filter(|_| list.more).map(|last| self.seal.cursor(scope, &place(last)))
    }
}
