//! The row of a conflict, as format 1 stored it.

use crate::cart::{CartConflict, Status};
use crate::chat::{ChatName, Collision, MessageId};
use crate::codec::{Archive, Decode};
use crate::conflict::{About, ConflictRow};
use crate::value::{Json, Name, Timestamp, Uid, User};

#[derive(Archive, Decode)]
pub(crate) struct Conflict {
    _id: Uid,
    level: u64,
    kind: Kind,
}

#[derive(Archive, Decode)]
enum Kind {
    MessageId { message: Message, kept: MessageId },
    RequestRanTwice { request: Uid, item: Name, user: User, outcomes: Vec<Status> },
    StockOverwritten { item: Name, lost_stock: u64, kept_stock: u64 },
    Oversold { item: Name, stock: u64, oversold: u64 },
}

#[derive(Archive, Decode)]
struct Message {
    chat: Name,
    id: MessageId,
    sender: User,
    body: Option<Json>,
    sent_at: Timestamp,
    key: Option<Name>,
    mentions: Vec<User>,
    silent: bool,
    edited_at: Option<Timestamp>,
    _read_by: Option<u64>,
    _unsent: bool,
}

impl From<Conflict> for ConflictRow {
    fn from(Conflict { level, kind, .. }: Conflict) -> Self {
        let about = match kind {
            Kind::MessageId { message, kept } => {
                let Message {
                    chat,
                    id,
                    sender,
                    body,
                    sent_at,
                    key,
                    mentions,
                    silent,
                    edited_at,
                    ..
                } = message;
                About::Chat(Collision {
                    chat: ChatName::stored(chat),
                    id,
                    sender,
                    body,
                    sent_at,
                    key,
                    mentions,
                    silent,
                    edited_at,
                    kept,
                })
            }
            Kind::RequestRanTwice { request, item, user, outcomes } => {
                About::Cart(CartConflict::RanTwice { request, item, user, outcomes })
            }
            Kind::StockOverwritten { item, lost_stock, kept_stock } => {
                About::Cart(CartConflict::Overwritten { item, lost_stock, kept_stock })
            }
            Kind::Oversold { item, stock, oversold } => {
                About::Cart(CartConflict::Oversold { item, stock, oversold })
            }
        };
        Self { level, about }
    }
}
