//! The model's replies as the JSON that clients see. Begin at [`Renderer::render`].
//!
//! The result depends only on the reply, its query and the shard's position, never on who asks, so
//! the cache can keep it. A list's `next` is its last row's place, sealed for that list alone.

mod page;
mod user;

use bytes::Bytes;
use kidoku_model::block::BlockView;
use kidoku_model::cart::{CartQuery, ItemView, Line, Place, RequestView};
use kidoku_model::chat::{
    BanView, ChangesCursor, ChatView, CountedUsers, MemberView, MessageView, Waking,
};
use kidoku_model::codec::{Stored, ToBytes};
use kidoku_model::conflict::Conflict;
use kidoku_model::{Listing, Position, Query, Reply, User};
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Scope, Seal, to_json};

pub use page::Page;
pub use user::{Changes, Inbox, Threads, UserChanges};

/// One page of users, with their total.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "CountedUsers")]
pub struct Readers<'a> {
    /// How many there are over all pages.
    count: u64,
    /// This page's rows.
    users: &'a [User],
    /// The `cursor` of the next page; null at the end.
    next: Option<String>,
}

/// Declares the reply `{FIELD: [ROW], next}`.
macro_rules! list {
    ($name:ident { $field:ident: $row:ty }) => {
        /// One page of a list.
        #[derive(Serialize, JsonSchema)]
        pub struct $name<'a> {
            /// This page's rows.
            $field: &'a [$row],
            /// The `cursor` of the next page; null at the end.
            next: Option<String>,
        }
    };
}

list!(Chats { chats: ChatView });
list!(Messages { messages: MessageView });
list!(Users { users: User });
list!(Bans { bans: BanView });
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
        let chat = if let Some(Query::Chat(chat, _)) = query { Some(chat) } else { None };
        let owner: &str = match query {
            Some(Query::Chat(chat, _)) => &chat.label(),
            Some(Query::Sent(sent)) => &sent.user,
            Some(Query::Cart(CartQuery::Requests { item: Some(item), .. })) => item,
            Some(Query::Cart(
                CartQuery::Cart { user, .. } | CartQuery::UserRequests { user, .. },
            )) => user,
            _ => "",
        };
        let is_of_user = matches!(query, Some(Query::Cart(CartQuery::UserRequests { .. })));
        let counted = |list, found: &CountedUsers| {
            let next = self.next(Scope(list, owner), &found.users, User::clone);
            to_json(&Readers { count: found.count, users: &found.users.rows, next })
        };
        Some(match reply {
            Reply::Done
            | Reply::Groups(_)
            | Reply::Order(_)
            | Reply::Line(_)
            | Reply::OrderTasks(_)
            | Reply::UserChanges(_)
            | Reply::BlockChanges(_)
            | Reply::Erasing(_)
            | Reply::Erasures(_) => return None,
            Reply::Chat(chat) => to_json(chat),
            Reply::Message(message) | Reply::Sent(message) => page::message_json(message),
            Reply::Member(member) => to_json(member),
            Reply::Badge(badge) => to_json(badge),
            Reply::Item(item) => to_json(item),
            Reply::Request(request) | Reply::Registered(request) => to_json(request),
            Reply::Claimed(claimed) => to_json(&Claims { requests: &claimed.requests }),
            Reply::Items(list) => to_json(&Items {
                items: &list.rows,
                next: self.next(Scope("items", ""), list, |row| row.item.clone()),
            }),
            Reply::Requests(list) => to_json(&Requests {
                requests: &list.rows,
                next: self.next(
                    Scope(if is_of_user { "user requests" } else { "requests" }, owner),
                    list,
                    |row| Place { born: row.born, id: row.id },
                ),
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
                cursor: user::changes_cursor(&self.seal, chat?, ChangesCursor::at(position)),
            }
            .to_json(),
            Reply::Changes(found) => to_json(&user::changes(&self.seal, chat?, found)),
            Reply::Members(list) => to_json(&Members {
                members: &list.rows,
                next: self.next(Scope("members", owner), list, |row| row.user.clone()),
            }),
            Reply::Readers(found) => counted("readers", found),
            Reply::Reactors(found) => counted("reactors", found),
            Reply::Recipients(list) => to_json(&Users {
                users: &list.rows,
                next: self.next(Scope("recipients", owner), list, User::clone),
            }),
            Reply::Pins(list) => to_json(&Messages {
                messages: &list.rows,
                next: self.next(Scope("pins", owner), list, |row| row.id),
            }),
            Reply::Bans(list) => to_json(&Bans {
                bans: &list.rows,
                next: self.next(Scope("bans", owner), list, |row| row.user.clone()),
            }),
            Reply::Chats(list) => to_json(&Chats {
                chats: &list.rows,
                next: self.next(Scope("chats", ""), list, |row| row.chat.clone()),
            }),
            Reply::SentMessages(page) => to_json(&Messages {
                messages: &page.rows.iter().map(|(_, message)| message.clone()).collect::<Vec<_>>(),
                next: page.next.as_ref().map(|next| self.seal.cursor(Scope("sent", owner), next)),
            }),
            Reply::Inbox(list) => {
                let Query::Inbox(query) = query? else { return None };
                user::inbox(&self.seal, query, list)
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

    /// A page of a user's changes, which no single shard's reply makes.
    pub fn waking(&self, user: &User, page: &Waking, reset: bool) -> Bytes {
        user::waking(&self.seal, user, page, reset)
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
