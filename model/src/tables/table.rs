//! Every table of a shard, what its rows hold, and how far they travel.

use strum::{FromRepr, VariantArray};

/// The first byte of a key. A number is never changed or used again: it is in stored keys, and in
/// the ids of conflicts, which hash keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantArray)]
#[repr(u8)]
pub enum Table {
    /// The one `ShardState`.
    State = 0,
    /// `chat` → `Head`, of which only the clears are replicated.
    Head = 1,
    /// `chat` → `Settings`.
    Settings = 2,
    /// `chat | origin | id | stamp` → `Message`.
    Message = 3,
    /// `chat | user` → `Member`.
    Member = 4,
    /// `item` → `Item`.
    Item = 5,
    /// `item` → whether its traffic makes it popular.
    Rush = 6,
    /// `id` → the versions of a `Request`.
    Request = 7,
    /// `id` → the `Restock` that remembers a keyed restock, shipment or return.
    Restock = 8,
    /// `source` → when its block ends.
    Block = 9,
    /// `id` → an `Overwrite` of an item by the other home.
    Overwrite = 10,
    /// `id` → the level up to which a conflict was dismissed.
    Dismissal = 11,
    /// `chat | origin | stamp` → the message that this stamp sent or changed.
    Journal = 12,
    /// `chat | sender | key` → the messages sent under an idempotency key.
    MessageKey = 13,
    /// `chat | user | origin | id | stamp`, for each counted message that names a user.
    Mention = 14,
    /// `chat | number` → a `Correction` that members' counts have yet to take in.
    Correction = 15,
    /// `chat` → its long runs of unsent messages.
    Gaps = 16,
    /// `user | chat`, for each chat that a user has a part in, or had.
    UserChat = 17,
    /// `chat`, for each chat with a retention.
    Retained = 18,
    /// `item` → `Totals`.
    Totals = 19,
    /// `item | user` → the units held or sold.
    Taken = 20,
    /// `user | born | id` → a `Line` of that user's cart.
    Held = 21,
    /// `item | born | id`.
    ItemRequest = 22,
    /// `born | id`, for each request or restock that will be forgotten.
    Age = 23,
    /// `key | born | id`, for each request taken by a keyed claim.
    ClaimKey = 24,
    /// `id` → a `Conflict`.
    Conflict = 25,
    /// `chat | origin | stamp` → a message that came after one with a higher id.
    Late = 26,
    /// `born | id`, for each request that is queuing, requested or in doubt.
    Unfinished = 27,
    /// `id` → a `Chore` under way.
    Chore = 28,
    /// `stamp` → an unshipped frame that came with a Raft snapshot instead of the log.
    Tail = 29,
    /// The node's own record of how much of the log these tables reflect.
    Applied = 30,
    /// `item`, for each item whose new requests take the hot lane.
    HotItem = 31,
    /// `table` → how far a derived table that came after its source rows has been `Filled`.
    Backfill = 32,
    /// The one `Restore`, in a shard that has begun or finished one.
    Restore = 33,
    /// `after` → `through`, for each `ForgottenRange` above the watermark.
    Forgotten = 34,
    /// `id` → a `Disagreement` of two homes about how a request ended.
    Disagreement = 35,
    /// `source` → the range that starts there, whose old blocks are `Swept`.
    Swept = 36,
    /// The number of changes to blocks so far; and `place` → a source, in a ring of the latest.
    BlockJournal = 37,
    /// `user` → when each datacenter heard that they were `Erased`.
    Erased = 38,
    /// `user` → the stamp of an erasure that may not have reached every shard. On the first shard.
    Erasing = 39,
    /// `chat | origin | id | stamp` → the earlier copies that gave way to this message.
    Twin = 40,
    /// `chat | sender | key`, or `chat | id` → a `ClearedSend`.
    ClearedSend = 41,
    /// `stamp | key of a ClearedSend`, oldest first.
    ClearedAge = 42,
    /// The one `ReseedProgress`, while a reseed is coming in.
    Reseed = 43,
    /// `chat | user | id | stamp | reaction` → whether the user has that reaction on the message.
    Reaction = 44,
    /// `chat | id | stamp | whether | reaction | user`, for each row of `Reaction`.
    Reactor = 45,
    /// `chat | id | stamp` → what is `Attached` to a message: its reactions' counts and its thread.
    Attached = 46,
    /// `chat | kind | origin | stamp` → the message whose reactions or thread this stamp last changed.
    AttachedJournal = 47,
    /// `chat | id | stamp`, for each pinned message that pages show.
    Pinned = 48,
    /// `chat | user`, for each ban that has not been lifted.
    Banned = 49,
    /// `time | stamp | chat` → the message or ban that is `Expiring` then.
    Expiry = 50,
    /// `user` → the `Summary` of a heavy user's chats.
    Heavy = 51,
    /// `user | chat` → how a heavy user's chat is `Indexed`.
    InboxEntry = 52,
    /// `user | list | time | id | chat`: a heavy user's chats in the order of their inbox.
    InboxOrder = 53,
    /// `user | kind | origin | stamp | chat`: a heavy user's chats by their last change.
    InboxChange = 54,
    /// `order` → `OrderRow`.
    Order = 55,
    /// `order`, for each that is under way, reserved, or has yet to tell its lines how it ended.
    OpenOrder = 56,
    /// `name | kind | born | id`, or `name | kind | order`: the requests and orders of a user or a source.
    Owned = 57,
    /// `item | home | turn | id`, for each queued request.
    Queue = 58,
    /// `item | home | level | span of turns` → how many rows of `Queue` lie in that span.
    QueueCount = 59,
    /// `item | home | user` → how many of their requests are queued.
    Waiting = 60,
    /// `order | line` → a number, for each order or line to check after a forced failover; and with no
    /// key, the last number given.
    Unchecked = 61,
    /// `stamp`, or `stamp | number` → an `UndoRow`, for the cart facts that the peer has not confirmed.
    Undo = 62,
    /// `through` → `after`, for each range of our stamps whose cart facts a takeover made void.
    Void = 63,
}

/// How far a table's rows travel. Exports, backups, digests and snapshots all go by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The same in both datacenters. Reseeds, backups and digests carry it, as facts.
    Replicated(Replicated),
    /// Kept by `apply` from replicated rows, so whoever imports those makes it again.
    Derived,
    /// The same on a datacenter's replicas, and unknown to the other datacenter.
    Local,
    /// One replica's own, which not even a Raft snapshot copies.
    Private,
}

/// The replicated tables, in the order of an export: what removes rows comes before those rows,
/// so that an import never stores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Replicated {
    State,
    Erased,
    Head,
    Settings,
    Message,
    Member,
    Reaction,
    Item,
    Rush,
    Forgotten,
    Request,
    Order,
    Restock,
    Overwrite,
    Disagreement,
    Swept,
    Block,
    Dismissal,
}

impl Table {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Whether a row is only ever put while it is absent, and deleted while it is present. These
    /// indexes move a row with every write, so storage must not keep a tombstone for each.
    pub fn is_single_delete(self) -> bool {
        matches!(self, Self::AttachedJournal | Self::InboxOrder | Self::InboxChange | Self::Queue)
    }

    pub fn class(self) -> Class {
        match self {
            Self::State => Class::Replicated(Replicated::State),
            Self::Head => Class::Replicated(Replicated::Head),
            Self::Settings => Class::Replicated(Replicated::Settings),
            Self::Message => Class::Replicated(Replicated::Message),
            Self::Member => Class::Replicated(Replicated::Member),
            Self::Reaction => Class::Replicated(Replicated::Reaction),
            Self::Item => Class::Replicated(Replicated::Item),
            Self::Rush => Class::Replicated(Replicated::Rush),
            Self::Request => Class::Replicated(Replicated::Request),
            Self::Order => Class::Replicated(Replicated::Order),
            Self::Restock => Class::Replicated(Replicated::Restock),
            Self::Block => Class::Replicated(Replicated::Block),
            Self::Overwrite => Class::Replicated(Replicated::Overwrite),
            Self::Forgotten => Class::Replicated(Replicated::Forgotten),
            Self::Disagreement => Class::Replicated(Replicated::Disagreement),
            Self::Swept => Class::Replicated(Replicated::Swept),
            Self::Dismissal => Class::Replicated(Replicated::Dismissal),
            Self::Erased => Class::Replicated(Replicated::Erased),
            Self::Journal
            | Self::MessageKey
            | Self::Mention
            | Self::Correction
            | Self::Gaps
            | Self::UserChat
            | Self::Retained
            | Self::Totals
            | Self::Taken
            | Self::Held
            | Self::ItemRequest
            | Self::Age
            | Self::ClaimKey
            | Self::Conflict
            | Self::Late
            | Self::Unfinished
            | Self::HotItem
            | Self::Reactor
            | Self::Attached
            | Self::AttachedJournal
            | Self::Pinned
            | Self::Banned
            | Self::Expiry
            | Self::Heavy
            | Self::InboxEntry
            | Self::InboxOrder
            | Self::InboxChange
            | Self::OpenOrder
            | Self::Owned
            | Self::Queue
            | Self::QueueCount
            | Self::Waiting
            | Self::Twin => Class::Derived,
            Self::Chore
            | Self::Backfill
            | Self::Restore
            | Self::BlockJournal
            | Self::Erasing
            | Self::ClearedSend
            | Self::ClearedAge
            | Self::Unchecked
            | Self::Undo
            | Self::Void
            | Self::Reseed => Class::Local,
            Self::Tail | Self::Applied => Class::Private,
        }
    }
}
