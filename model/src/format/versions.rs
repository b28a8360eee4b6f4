//! Each stored type, and the version that came before it. A type's version is its place in that chain.

use super::v1;
use crate::block::Swept;
use crate::cart::{
    Disagreement, HeldRow, Item, OrderRow, Overwrite, Place, RequestVersions, Restock, Totals,
    UndoRow,
};
use crate::chat::{
    Attached, ChangesCursor, ChatName, ClearedSend, Correction, Erased, Expiring, Gaps, Head,
    InboxCursor, InboxKey, Indexed, Member, Message, MessageId, MessageRef, SentPlace, Settings,
    ShortCursor, Summary, UserCursor,
};
use crate::codec::{NoPrevious, Stored};
use crate::conflict::ConflictRow;
use crate::engine::{Change, Chore, Note, Records};
use crate::follow::{Label, Portion, Reading};
use crate::shard::{Filled, ReseedProgress, Restore, ShardState};
use crate::sites::TailRow;
use crate::value::{Latest, Name, Stamp, Timestamp, Uid, User};

macro_rules! versions {
    ($($current:ty: after $previous:ty;)*) => {
        $(impl Stored for $current {
            type Previous = $previous;
        })*
    };
}

versions! {
    // The bodies of log records, and a backup's frame of them.
    Change: after v1::Change;
    Note: after v1::Note;
    Records: after NoPrevious;

    // What a backup's follower is sent, and what it keeps.
    Reading: after NoPrevious;
    Portion: after NoPrevious;
    Label: after NoPrevious;

    // Rows.
    ShardState: after v1::ShardState;
    Head: after v1::Head;
    Settings: after v1::Settings;
    Message: after v1::Message;
    Member: after v1::Member;
    MessageRef: after NoPrevious;
    Vec<MessageRef>: after NoPrevious;
    Correction: after NoPrevious;
    Gaps: after NoPrevious;
    Erased: after NoPrevious;
    ClearedSend: after NoPrevious;
    Attached: after NoPrevious;
    Expiring: after NoPrevious;
    Summary: after NoPrevious;
    Indexed: after NoPrevious;
    Item: after v1::Item;
    RequestVersions: after v1::RequestVersions;
    Restock: after v1::Restock;
    OrderRow: after NoPrevious;
    Overwrite: after NoPrevious;
    Disagreement: after NoPrevious;
    Swept: after NoPrevious;
    Totals: after v1::Totals;
    HeldRow: after v1::HeldRow;
    ConflictRow: after v1::Conflict;
    Chore: after v1::Chore;
    Filled: after NoPrevious;
    Restore: after NoPrevious;
    ReseedProgress: after NoPrevious;
    TailRow: after NoPrevious;
    UndoRow: after NoPrevious;
    Latest<bool>: after NoPrevious;
    Latest<Timestamp>: after NoPrevious;
    Stamp: after NoPrevious;
    u64: after NoPrevious;
    (): after NoPrevious;

    // Cursors, which devices hold. A datacenter that is not yet upgraded refuses a new version,
    // so these two are written in their first version wherever that can say as much.
    ChangesCursor: after ShortCursor;
    InboxKey: after InboxCursor;
    ShortCursor: after NoPrevious;
    InboxCursor: after NoPrevious;
    UserCursor: after NoPrevious;
    SentPlace: after NoPrevious;
    ChatName: after NoPrevious;
    MessageId: after NoPrevious;
    Place: after NoPrevious;
    Name: after NoPrevious;
    User: after NoPrevious;
    Uid: after NoPrevious;

    // Frozen.
    v1::Change: after NoPrevious;
    v1::Head: after NoPrevious;
    v1::Settings: after NoPrevious;
    v1::Member: after NoPrevious;
    v1::ShardState: after NoPrevious;
    v1::Message: after NoPrevious;
    v1::Chore: after NoPrevious;
    v1::Item: after NoPrevious;
    v1::RequestVersions: after NoPrevious;
    v1::Restock: after NoPrevious;
    v1::Totals: after NoPrevious;
    v1::HeldRow: after NoPrevious;
    v1::Note: after NoPrevious;
    v1::Conflict: after NoPrevious;
}
