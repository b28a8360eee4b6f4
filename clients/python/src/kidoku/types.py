# Generated from `kidoku openapi` by tools/generate.py. Do not edit.
"""The JSON that Kidoku takes and gives."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class Badge(TypedDict):
    """
    A user's unread counts over all their chats.
    """

    chats: int
    """
    Chats that are not muted and have unread messages or are marked unread.
    """

    mentions: int
    """
    Unread mentions, in muted chats too.
    """

    threads: int
    """
    Likewise, the threads that the user follows. They add to nothing else.
    """

    unread: int
    """
    Unread messages, in chats that are not muted.
    """


class BatchRequest(TypedDict):
    """
    One call of a batch.
    """

    body: NotRequired[Any]
    """
    What the route takes as its body.
    """

    headers: NotRequired[dict[str, Any] | None]
    """
    Added to the batch's own, of which `Idempotency-Key` is not passed on.
    """

    method: str
    """
    Such as `POST`.
    """

    path: str
    """
    With its query string.
    """


BatchResponseHeaders = TypedDict(
    "BatchResponseHeaders",
    {
        "ETag": NotRequired[str | None],
        "Preference-Applied": NotRequired[str | None],
    },
)


CartEventKind: TypeAlias = Literal[
    "queued",
    "held",
    "failed",
    "timed_out",
    "in_doubt",
    "sold",
    "released",
    "expired",
    "shipped",
    "returned",
    "changed",
    "succeeded",
    "stock",
]
"""
What happened to a request, or to an item's stock.

`changed`: Its quantity.

`succeeded`: Of an external request; one that takes stock is `held`.

`stock`: Of an item, rather than of a request.
"""


ChatName: TypeAlias = str
"""
A direct chat's two names are sorted, so that either spelling is the same chat. A thread has its
parent's text, slot and topic, so the two live in one shard and outdate each other's answers.
"""


Code: TypeAlias = Literal[
    "invalid_request",
    "unauthorized",
    "forbidden",
    "not_a_member",
    "not_found",
    "chat_not_found",
    "message_not_found",
    "item_not_found",
    "request_not_found",
    "method_not_allowed",
    "request_timeout",
    "id_taken",
    "stock_in_use",
    "invalid_transition",
    "conflict",
    "message_unsent",
    "cursor_expired",
    "too_large",
    "idempotency_key_reused",
    "throttled",
    "unavailable",
    "token_not_reached",
    "peer_unreachable",
    "home_unreachable",
    "unsupported_encoding",
    "banned",
    "precondition_failed",
    "order_not_found",
    "lines_not_held",
    "out_of_stock",
    "limit_reached",
    "not_open",
]
"""
The stable name of a refusal.
"""


class CursorEvent(TypedDict):
    """
    Opens a stream, and comes again after 15 quiet seconds. Its `id` is a place to resume from.
    """

    type: Literal["cursor"]
    """
    Always `cursor`.
    """


Delta: TypeAlias = int


class Digest(TypedDict):
    digest: str
    """
    Equal in both datacenters once each has confirmed all of the other's writes.
    """


Dimension: TypeAlias = Literal["chat", "item", "user", "source"]


Early: TypeAlias = Literal["in_order", "shuffle", "refuse"]
"""
What becomes of a request that comes before its item opens.

`in_order`: It queues in the order that it came.

`shuffle`: It gets a random place among the early ones.

`refuse`: 409 `not_open`.
"""


EventKind: TypeAlias = Literal[
    "message",
    "edited",
    "unsent",
    "merged",
    "read",
    "joined",
    "left",
    "cleared",
    "chat_updated",
    "member_updated",
    "reacted",
    "unreacted",
    "pinned",
    "unpinned",
    "banned",
    "unbanned",
]
"""
What happened in a chat.
"""


Executor: TypeAlias = Literal["stock", "external"]
"""
Who carries a request out.

`stock`: Kidoku takes the stock itself.

`external`: The caller's own system does, through workers.
"""


class Failover(TypedDict):
    force: NotRequired[bool | None]
    """
    Take over without the other datacenter. It has to be sent to the one that takes over.
    """

    to: str
    """
    The datacenter that is to be the cart home.
    """


class Health(TypedDict):
    ok: bool
    """
    Always true: a proxy that is not well answers with an error.
    """


Hold: TypeAlias = Literal["held", "expired", "released", "sold", "returned"]
"""
What became of the stock that a request took.
"""


Id: TypeAlias = str


Json: TypeAlias = Any
"""
Any JSON value of at most 64 KiB, returned as it was sent, but with U+FFFD for a lone surrogate.
"""


Lane: TypeAlias = Literal["normal", "hot"]
"""
Popular items queue apart, so that no rush on them delays the rest.
Popular items queue in the `hot` lane, so that their backlog delays no other item.
"""


class LeftUserChange(TypedDict):
    """
    The user is no longer in it.
    """

    chat: ChatName
    """
    The chat to drop.
    """

    type: Literal["left"]
    """
    Always `left`.
    """


Limit: TypeAlias = int
"""
The most rows to return; for a list, 50 by default.
"""


LinkHealth: TypeAlias = Literal["none", "up", "down", "cut"]
"""
The link to the other datacenter: `none` if there is only one, and `cut` if that was asked for
here.
"""


MessageId: TypeAlias = str
"""
An integer from 1 to 2^63-1. Also accepted as a number.
"""


Metric: TypeAlias = Literal["requests", "throttled"]


MismatchKind: TypeAlias = Literal["protocol", "shape", "identity"]
"""
What two processes disagree on. Later releases may add to these.

`shape`: The cluster's id, its datacenters or its number of shards.

`identity`: One of them is not in the other's file, or not as the process that it runs as.
"""


Name: TypeAlias = str
"""
1 to 255 bytes of UTF-8. An integer is taken as its decimal string.
"""


class OrderIncompleteConflict(TypedDict):
    """
    After a forced failover or a restore, these lines of a confirmed order could not be sold; or
    these requests were sold under an order that is not confirmed with them.
    """

    id: Id
    """
    The same in both datacenters.
    """

    kind: Literal["order_incomplete"]
    """
    Always `order_incomplete`.
    """

    order: Name
    """
    The order's name.
    """

    requests: list[Id]
    """
    The requests at fault.
    """


OrderStatus: TypeAlias = Literal["cancelled", "expired", "reserved", "confirmed"]
"""
An order goes from `reserved` to one of the others, and stays there.

`reserved`: Its lines are locked until it ends in one of the other three.

`confirmed`: Every line is sold.
"""


class OversoldConflict(TypedDict):
    """
    More is held or sold than there is, after a forced failover or a warehouse's short count.
    """

    id: Id
    """
    The same in both datacenters.
    """

    item: Name
    """
    The item that is short.
    """

    kind: Literal["oversold"]
    """
    Always `oversold`.
    """

    oversold: int
    """
    How far what is held and sold exceeds that.
    """

    stock: int
    """
    What there is.
    """


class PatchChat(TypedDict):
    meta: NotRequired[Json | None]
    """
    An object, whose top-level keys are set; null removes one.
    """


Popularity: TypeAlias = bool | Literal["auto"]
"""
True, false, or `auto` to go by how many requests the item gets.
"""


class PutMember(TypedDict):
    history: NotRequired[bool | None]
    """
    Whether the member sees what came before; true by default.
    """


class PutReplicas(TypedDict):
    count: int
    """
    1 or 3.
    """


class PutShards(TypedDict):
    count: int
    """
    At least as many as there are, and at most 256.
    """


class Queued(TypedDict):
    """
    Cart requests waiting to start, by lane.
    """

    hot: int
    """
    For popular items.
    """

    normal: int
    """
    For items that are not popular.
    """


Rate: TypeAlias = float


class Reaction(TypedDict):
    """
    One kind of reaction to a message.
    """

    count: int
    """
    How many users have it on the message.
    """

    mine: NotRequired[bool | None]
    """
    With `for`, whether that user is one of them.
    """

    reaction: Name
    """
    Its name, such as an emoji.
    """


class RefusedPeer(TypedDict):
    """
    A running process that this one cannot work with. Each refuses the other.
    """

    detail: str
    """
    A sentence that names the peer, and what each side has.
    """

    peer: str
    """
    Its name, or its address if the cluster's file does not list it.
    """

    reason: MismatchKind
    """
    What kind of difference it is.
    """


ReplicaMove = TypedDict(
    "ReplicaMove",
    {
        "from": str,
        "shard": int,
        "to": str,
    },
)


ReplicaState: TypeAlias = Literal["voter", "catching_up", "down"]


RequestStatus: TypeAlias = Literal[
    "is_queuing", "timed_out", "is_requested", "failed", "succeeded", "in_doubt"
]
"""
How far a request has come. It waits as `is_queuing`, and runs as `is_requested`.

`in_doubt`: It was handed to a worker that has not reported. It is never handed out again.
"""


class Restock(TypedDict):
    quantity: Delta
    """
    Added to `stock`; may be negative.
    """


RestoreStep: TypeAlias = Literal["finish", "begin", "frame", "replay"]
"""
`begin`: Refuses a cluster that is not empty. From here to `finish`, the cluster serves nothing.

`frame`: Takes the content of one frame of a backup.

`replay`: The same for a backup that followed the log, which also holds all that its facts set off.
"""


class Restoring(TypedDict):
    ticket: str
    """
    Names this restore, and is refused once it has finished.
    """


Role: TypeAlias = Literal["admin", "member", "reader"]
"""
A reader cannot send or edit. The rest matters only in calls that name `by`.
What a member may do: a `reader` reads and reacts, a `member` also sends, and an `admin` also
pins, bans and acts on others.
"""


Seconds: TypeAlias = float


Slot: TypeAlias = int


class SkewedClock(TypedDict):
    """
    A process whose clock disagrees with the others.
    """

    ahead_seconds: int
    """
    Negative if it is behind.
    """

    detail: str
    """
    A sentence that says the same.
    """

    process: str
    """
    Its name.
    """


class StockOverwrittenConflict(TypedDict):
    """
    Both homes set the same field of this item, or one set its count while the other restocked.
    """

    id: Id
    """
    The same in both datacenters.
    """

    item: Name
    """
    The item that both changed.
    """

    kept_stock: int
    """
    Its stock on the side that stands.
    """

    kind: Literal["stock_overwritten"]
    """
    Always `stock_overwritten`.
    """

    lost_stock: int
    """
    Its stock on the side that gave way.
    """


class Thread(TypedDict):
    """
    A summary of the replies to a message.
    """

    count: int
    """
    Not counting unsent replies.
    """

    last_id: MessageId | None
    """
    The newest reply; null if none is left.
    """

    unread: NotRequired[int | None]
    """
    With `for`, if that user follows the thread.
    """


Time: TypeAlias = str


class Traffic(TypedDict):
    """
    Applications' calls about chats and carts. A batch is one call.
    """

    cache_hit_rate: float | None
    """
    The share of hits, from 0 to 1, among reads that the cache could have answered. Null if there was none.
    """

    failed_per_second: float
    """
    Replies a second with a 5xx status.
    """

    p50_seconds: float | None
    """
    The median time to a reply's headers, without calls that `Prefer: wait` held back. Null if there was no other.
    """

    p99_seconds: float | None
    """
    The same, for 99 calls in 100.
    """

    partial: list[str]
    """
    Those of them that were not running for the whole window, whose earlier calls are missing.
    """

    proxies: list[str]
    """
    The proxies that answered.
    """

    refused_per_second: float
    """
    Replies a second with a 4xx status.
    """

    served_per_second: float
    """
    Replies a second with a status below 400.
    """

    silent: list[str]
    """
    The proxies that did not answer, whose calls are missing from the figures.
    """


Units: TypeAlias = int


class UnsentChange(TypedDict):
    """
    It was removed for everyone.
    """

    id: MessageId
    """
    The message to drop.
    """

    type: Literal["unsent"]
    """
    Always `unsent`.
    """


User: TypeAlias = Name
"""
A name without a comma, so that `dm:A,B` splits in one way.
"""


class Users(TypedDict):
    """
    One page of a list.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """

    users: list[User]
    """
    This page's rows.
    """


class Verification(TypedDict):
    """
    What a check of the stored data found.
    """

    copies: int
    """
    Copies of shards that were recounted and compared.
    """

    counters: int
    """
    Counters that were recounted.
    """

    findings: list[str]
    """
    A sentence for each thing that is wrong.
    """

    passed: bool
    """
    Whether there are no `findings`.
    """

    skipped_slots: int
    """
    Slots, of 4,096, that were written while the copies were being pinned, and not compared.
    """


WantedLink: TypeAlias = Literal["cut", "up"]


WhenSoldOut: TypeAlias = Literal["in_turn", "fail", "wait"]
"""
What becomes of a queued request once the stock is gone.

`in_turn`: It fails when its turn comes.

`fail`: It fails at once, whatever the item's `rate`.

`wait`: It keeps its place until its deadline, for stock that is released or added.
"""


WitnessHealth: TypeAlias = Literal["none", "up", "down"]


class BackupStatus(TypedDict):
    following: bool
    """
    Whether `kidoku backup --follow` has read from this datacenter in the last 30 seconds.
    """

    lag_seconds: Seconds | None
    """
    Writes older than this can be restored from its folder. Null until it has a base, and if no
    follower has called since the shards' leaders started.
    """


class Ban(TypedDict):
    """
    A user who is kept out of a chat.
    """

    until: Time | None
    """
    Null if it lasts until it is lifted.
    """

    user: User
    """
    Who is banned.
    """


class Bans(TypedDict):
    """
    One page of a list.
    """

    bans: list[Ban]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


class Batch(TypedDict):
    requests: list[BatchRequest]
    """
    The calls, in order.
    """


class BatchResponse(TypedDict):
    """
    The reply to one call of a batch.
    """

    body: Json | None
    """
    Its reply or its `Problem`; null if it has none.
    """

    headers: NotRequired[BatchResponseHeaders | None]
    """
    Absent if there are none.
    """

    status: int
    """
    The HTTP status that the call would have got alone.
    """


class BatchResponses(TypedDict):
    responses: list[BatchResponse]
    """
    One for each call, in the same order.
    """


class Block(TypedDict):
    """
    A source whose new cart requests are refused.
    """

    source: Name
    """
    A `Kidoku-Source`, or a user.
    """

    until: Time | None
    """
    Null if the block lasts until it is lifted.
    """


class Blocks(TypedDict):
    """
    One page of a list.
    """

    blocks: list[Block]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


class Bot(TypedDict):
    blocked: bool
    """
    Whether its new cart requests are turned away.
    """

    items: list[Name]
    """
    The items that it asks for most.
    """

    per_minute: int
    """
    New cart requests in the last minute.
    """

    source: Name
    """
    What its calls send as `Kidoku-Source`, or else their user.
    """


class Bots(TypedDict):
    silent: list[str]
    """
    The proxies that did not answer, whose calls are missing from the figures.
    """

    sources: list[Bot]
    """
    Busiest first.
    """


class CartEvent(TypedDict):
    """
    Something that happened to a request, or to an item's stock.
    """

    at: Time
    """
    When it happened. It is the same if the event is delivered again.
    """

    item: Name
    """
    The item that it is about.
    """

    order: NotRequired[Name | None]
    """
    The order that the request was sold under.
    """

    origin: str
    """
    The datacenter that took the write.
    """

    quantity: NotRequired[int | None]
    """
    The request's; but in `shipped` and `returned`, that of the move.
    """

    request: NotRequired[Id | None]
    """
    The request that it happened to; absent for `stock`.
    """

    stock: NotRequired[int | None]
    """
    In `stock`, the item's new stock.
    """

    token: str
    """
    A read sent with this as `Kidoku-Token` sees the write.
    """

    type: CartEventKind
    """
    What happened.
    """

    user: NotRequired[User | None]
    """
    Whose request it is; absent for `stock`.
    """


class CartLine(TypedDict):
    """
    A held request, in its user's cart.
    """

    expires_at: Time
    """
    When the hold ends by itself.
    """

    item: Name
    """
    What is held.
    """

    order: NotRequired[Name | None]
    """
    The order that has it.
    """

    quantity: int
    """
    How many units.
    """

    request: Id
    """
    The request that holds the units.
    """


class CartStatus(TypedDict):
    """
    How safe cart writes are.
    """

    deciding: bool
    """
    Whether this datacenter decides the carts of every shard.
    """

    in_sync: bool
    """
    Whether the standby holds every cart write that was acknowledged or shown.
    """

    witness: WitnessHealth
    """
    `up` if every shard reaches it, else `down`; `none` without automatic failover.
    """


class ChatEvent(TypedDict):
    """
    Something happened in a chat itself.
    """

    chat: ChatName
    """
    Where it happened.
    """

    id: NotRequired[MessageId | None]
    """
    The message; for `read`, how far the user has read.
    """

    into: NotRequired[MessageId | None]
    """
    For `merged`: the message that `id` gave way to.
    """

    mention_all: NotRequired[bool]
    """
    For `message`: it mentions everyone but its sender.
    """

    mentions: NotRequired[list[User]]
    """
    For `message` and `edited`: the users that it names.
    """

    origin: str
    """
    The datacenter that took the write.
    """

    reaction: NotRequired[Name | None]
    """
    For `reacted` and `unreacted`: its name.
    """

    receipt: NotRequired[bool | None]
    """
    For `read`: whether others may see it.
    """

    silent: NotRequired[bool]
    """
    For `message`: it never counts as unread.
    """

    token: str
    """
    A read sent with this as `Kidoku-Token` sees the write.
    """

    type: EventKind
    """
    What happened.
    """

    up_to: NotRequired[MessageId | None]
    """
    For `cleared`: what went lies at or below this id, and nothing that stays does.
    """

    user: NotRequired[User | None]
    """
    Who sent, read, reacted, joined or left, or whom the change is about.
    """


class ClearedChange(TypedDict):
    """
    Drop the messages up to `up_to`. Without it, drop the copy of this chat and page again.
    """

    type: Literal["cleared"]
    """
    Always `cleared`.
    """

    up_to: NotRequired[MessageId | None]
    """
    The highest id to drop.
    """


class ClockStatus(TypedDict):
    """
    What is wrong with the clocks of the cluster, in either datacenter.
    """

    skewed: list[SkewedClock]
    """
    Those that are off by more than `clock.max_skew`.
    """

    unsettled: str | None
    """
    Why no time is trusted, which stops deleting by age. Otherwise null.
    """


class CountedUsers(TypedDict):
    """
    One page of users, with their total.
    """

    count: int
    """
    How many there are over all pages.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """

    users: list[User]
    """
    This page's rows.
    """


class DrillStep(TypedDict):
    error: NotRequired[str | None]
    """
    Why the step could not be completed.
    """

    lost: int
    """
    Probe writes that were acknowledged and then not found.
    """

    name: str
    """
    What was done.
    """

    seconds: Seconds
    """
    How long it took.
    """


class EditMessage(TypedDict):
    body: NotRequired[Json | None]
    """
    Needed unless `mentions` is given.
    """

    mentions: NotRequired[list[User] | None]
    """
    Replaces them.
    """


class Extension(TypedDict):
    hold_seconds: NotRequired[Seconds | None]
    """
    From now; by default, the item's.
    """


class Item(TypedDict):
    """
    Something on sale: its terms, its stock and its queue.
    """

    available: int
    """
    What can still be taken: `stock` less `held` and `sold`.
    """

    early: Early
    """
    What becomes of requests that come before `opens_at`.
    """

    executor: Executor
    """
    Who runs its requests.
    """

    held: int
    """
    In carts, until checkout, release or expiry.
    """

    hold_seconds: Seconds
    """
    How long a new hold lasts.
    """

    item: Name
    """
    Its name.
    """

    lane: Lane
    """
    The lane that a new request would take.
    """

    limit_per_user: int | None
    """
    The most that one user may hold and have bought; null for no limit.
    """

    max_queue: int
    """
    With this many queued, a further request gets 429.
    """

    max_queue_per_user: int | None
    """
    With this many of theirs queued, a user's further request gets 429.
    """

    meta: Json | None
    """
    Your own data.
    """

    on_hand: int
    """
    `stock` less `shipped`: what a warehouse would count.
    """

    opens_at: Time | None
    """
    Before this, no request starts.
    """

    oversold: int
    """
    Held or sold beyond `stock`, after a short count or a forced failover.
    """

    popular: Popularity
    """
    Whether its requests use the `hot` lane.
    """

    queued: int
    """
    Requests that wait to start.
    """

    rate: Rate | None
    """
    Requests started a second; null is on demand.
    """

    shipped: int
    """
    The sold units that are out of the building.
    """

    sold: int
    """
    Less what was returned.
    """

    stock: int
    """
    All that was ever supplied.
    """

    when_sold_out: WhenSoldOut
    """
    What becomes of queued requests once nothing is available.
    """


class Items(TypedDict):
    """
    One page of a list.
    """

    items: list[Item]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


class LinkStatus(TypedDict):
    lag_seconds: Seconds
    """
    The age of the oldest write that the other datacenter has not confirmed.
    """

    pending: int
    """
    How many such writes there are, in the shards that have a leader.
    """

    state: LinkHealth
    """
    Whether writes can cross it.
    """


class MarkRead(TypedDict):
    receipt: NotRequired[bool | None]
    """
    Whether senders see that this user has read; true by default.
    """

    up_to: NotRequired[MessageId | None]
    """
    By default, the newest message.
    """

    user: User
    """
    Who has read.
    """


class Member(TypedDict):
    """
    A user's place in a chat or a thread: how far they have read, and their own settings.
    """

    chat: ChatName
    """
    The chat that they are in.
    """

    hidden: bool
    """
    Left out of the inbox and the badge.
    """

    marked_unread: bool
    """
    They have flagged the chat to come back to.
    """

    mentions: int
    """
    The unread messages that name this user.
    """

    meta: Json | None
    """
    The member's own, such as a draft or a folder.
    """

    muted: bool
    """
    Only mentions reach their badge and their pushes.
    """

    pinned: bool
    """
    The member's own flag, by which their inbox can be filtered.
    """

    read_up_to: MessageId | None
    """
    How far they have read; null until they have.
    """

    receipt_up_to: MessageId | None
    """
    How far the other members are told that this user has read.
    """

    role: Role
    """
    Their own, or else the chat's `default_role`. In a thread, that in its parent.
    """

    root: NotRequired[MessageId | None]
    """
    Of a thread's follower, the message that the thread is under.
    """

    unread: int
    """
    Others' messages that this user has not read, but for silent and unsent ones.
    """

    user: User
    """
    Who it is.
    """

    visible_after: MessageId | None
    """
    This user's pages leave out messages up to here.
    """


class Members(TypedDict):
    """
    One page of a list.
    """

    members: list[Member]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


class MergedChange(TypedDict):
    """
    It gave way to another message, sent under the same key in the other datacenter.
    """

    id: MessageId
    """
    The message to drop.
    """

    into: MessageId
    """
    The message that stands for both.
    """

    type: Literal["merged"]
    """
    Always `merged`.
    """


class Message(TypedDict):
    """
    A message in a chat, or a reply in a thread.
    """

    body: Json | None
    """
    Null if it was sent without one, or unsent.
    """

    chat: ChatName
    """
    The chat that it is in.
    """

    edited_at: NotRequired[Time | None]
    """
    When it was last edited; absent if never.
    """

    expires_at: NotRequired[Time | None]
    """
    When Kidoku unsends it.
    """

    id: MessageId
    """
    It orders the messages of its chat or thread.
    """

    key: NotRequired[Name | None]
    """
    The `Idempotency-Key` that it was sent with.
    """

    mention_all: NotRequired[bool]
    """
    It mentions every member but its sender.
    """

    mentions: NotRequired[list[User]]
    """
    The users that it names; absent if none.
    """

    reactions: NotRequired[list[Reaction] | None]
    """
    In byte order; with `include=reactions`.
    """

    read_by: NotRequired[int | None]
    """
    The users, sender aside, whose receipts cover it; with `include=read_by`.
    """

    root: NotRequired[MessageId | None]
    """
    Of a reply in a thread, the message that the thread is under.
    """

    sender: User
    """
    Who sent it.
    """

    sent_at: Time
    """
    When it was sent, or the time that its sender gave.
    """

    silent: NotRequired[bool]
    """
    It counts as unread for nobody.
    """

    thread: NotRequired[Thread | None]
    """
    With `include=thread`, if it has replies.
    """

    unsent: NotRequired[bool]
    """
    With `include=unsent`: it was removed, and only marks its place.
    """


class MessageChange(TypedDict):
    """
    New or edited.
    """

    id: MessageId
    """
    The message to add or replace.
    """

    message: Message
    """
    As it is now.
    """

    type: Literal["message"]
    """
    Always `message`.
    """


class MessageIdConflict(TypedDict):
    """
    Two different messages were sent under one id or key. `message` gave way to `kept`.
    """

    id: Id
    """
    The same in both datacenters.
    """

    kept: MessageId
    """
    The id of the message that stands.
    """

    kind: Literal["message_id"]
    """
    Always `message_id`.
    """

    message: Message
    """
    The message that was dropped.
    """


class MessagePage(TypedDict):
    """
    A stretch of a chat's history.
    """

    cursor: str
    """
    For `changes`, to learn what happens after this page was read.
    """

    has_newer: bool
    """
    Whether there are messages after this page, also past `before`.
    """

    has_older: bool
    """
    Whether there are messages before this page, also past `after`.
    """

    messages: list[Message]
    """
    In ascending id order.
    """


class Messages(TypedDict):
    """
    One page of a list.
    """

    messages: list[Message]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


class Minute(TypedDict):
    count: int
    """
    The key's calls in it.
    """

    minute: Time
    """
    When it began.
    """


class NewClaim(TypedDict):
    lane: NotRequired[Lane | None]
    """
    By default both, turn by turn.
    """

    lease_seconds: NotRequired[Seconds | None]
    """
    After this long without a report, a request is in doubt; 30 by default.
    """

    limit: NotRequired[Limit | None]
    """
    One by default.
    """


class NewRequest(TypedDict):
    item: Name
    """
    What they ask for.
    """

    meta: NotRequired[Json | None]
    """
    Your own data, which is kept with the request and shown to its worker.
    """

    quantity: NotRequired[Units | None]
    """
    At least one, which is the default.
    """

    timeout_seconds: NotRequired[Seconds | None]
    """
    How long it may wait in the queue; 10 by default.
    """

    user: User
    """
    Who is buying.
    """


class NewTransition(TypedDict):
    claim: NotRequired[str | None]
    """
    What the claim, or the move to `is_requested`, returned.
    """

    lease_seconds: NotRequired[Seconds | None]
    """
    With `is_requested`; 30 by default.
    """

    reason: NotRequired[Name | None]
    """
    Why it failed, as a short name.
    """

    result: NotRequired[Json | None]
    """
    What came of the work: any JSON, of up to 64 KiB.
    """

    to: RequestStatus
    """
    The status to move to.
    """


class Order(TypedDict):
    """
    Several of one user's held requests, which are sold all or none.
    """

    created_at: Time
    """
    When it was reserved.
    """

    expires_at: Time
    """
    When it ends, or would have, unless it is confirmed or cancelled first.
    """

    meta: Json | None
    """
    Your own data, as it was given.
    """

    order: Name
    """
    The name that you gave it.
    """

    requests: list[Id]
    """
    Its lines.
    """

    status: OrderStatus
    """
    How far it has come.
    """

    user: User | None
    """
    Null once they are erased.
    """


class PatchMember(TypedDict):
    hidden: NotRequired[bool | None]
    """
    Takes the chat out of the inbox until a message arrives.
    """

    marked_unread: NotRequired[bool | None]
    """
    A private flag that the next read clears.
    """

    meta: NotRequired[Json | None]
    """
    The member's own. An object, whose top-level keys are set; null removes one.
    """

    muted: NotRequired[bool | None]
    """
    Keeps the chat out of the badge, but for its mentions.
    """

    pinned: NotRequired[bool | None]
    """
    A private flag, by which the inbox can be filtered.
    """

    role: NotRequired[Role | None]
    """
    Not in a thread.
    """

    visible_after: NotRequired[MessageId | None]
    """
    "Delete for me" up to this id.
    """


class PatchRequest(TypedDict):
    quantity: Units
    """
    At least one; to give up all of it, release it.
    """


class PutBan(TypedDict):
    for_seconds: NotRequired[Seconds | None]
    """
    By default, until it is lifted.
    """


class PutBlock(TypedDict):
    cancel: NotRequired[bool | None]
    """
    Also fails the source's queued requests, and releases its holds that no order has.
    """

    for_seconds: NotRequired[Seconds | None]
    """
    By default it lasts until it is lifted.
    """


class PutChat(TypedDict):
    default_role: NotRequired[Role | None]
    """
    The role of every member who has none of their own.
    """

    members: NotRequired[list[User] | None]
    """
    Added, but for those who are banned; nobody is removed.
    """

    meta: NotRequired[Json | None]
    """
    Replaces all of the earlier one.
    """

    retention_seconds: NotRequired[Seconds | None]
    """
    Zero keeps messages forever.
    """


class PutItem(TypedDict):
    early: NotRequired[Early | None]
    """
    What becomes of requests that come before `opens_at`; `in_order` at first.
    """

    executor: NotRequired[Executor | None]
    """
    Who runs its requests; `stock` at first.
    """

    hold_seconds: NotRequired[Seconds | None]
    """
    How long a new hold lasts; 3,600 at first.
    """

    limit_per_user: NotRequired[Units | None]
    """
    Null is no limit.
    """

    max_queue: NotRequired[Units | None]
    """
    With so many waiting, new requests get 429; 10,000 at first.
    """

    max_queue_per_user: NotRequired[Units | None]
    """
    How many of one user's requests may be queued. Null is no limit.
    """

    meta: NotRequired[Json | None]
    """
    Null removes it.
    """

    on_hand: NotRequired[Units | None]
    """
    What the warehouse counts, in place of `stock`, which becomes this and what has shipped.
    """

    opens_at: NotRequired[Time | None]
    """
    Before this, no request starts. Null opens the item.
    """

    popular: NotRequired[Popularity | None]
    """
    Whether its requests use the `hot` lane; `auto` at first.
    """

    rate: NotRequired[Rate | None]
    """
    Requests started a second. Null is on demand, and zero a pause.
    """

    stock: NotRequired[Units | None]
    """
    All that was ever supplied.
    """

    when_sold_out: NotRequired[WhenSoldOut | None]
    """
    What becomes of queued requests once nothing is available; `in_turn` at first.
    """


class PutLink(TypedDict):
    for_seconds: NotRequired[Seconds | None]
    """
    A cut heals by itself after this long. By default it lasts, also through restarts.
    """

    state: WantedLink
    """
    `cut` to stop the link between the datacenters, or `up` to heal a cut made here.
    """


class PutOrder(TypedDict):
    confirm: NotRequired[bool | None]
    """
    Sells the lines at once, with no reservation in between.
    """

    hold_seconds: NotRequired[Seconds | None]
    """
    How long it stays reserved; 900 by default.
    """

    meta: NotRequired[Json | None]
    """
    Your own data, which is kept with the order.
    """

    requests: list[Id]
    """
    The ids of that user's held requests, each once; at least one.
    """

    user: User
    """
    The buyer, who must hold every one of `requests`.
    """


class Replica(TypedDict):
    """
    One node's copy of a shard.
    """

    lag: int
    """
    Log entries behind the leader.
    """

    node: str
    """
    The node's name.
    """

    state: ReplicaState
    """
    Whether it counts towards a majority.
    """

    version: str | None
    """
    The release of Kidoku that the node runs, if that is known.
    """


class Request(TypedDict):
    """
    A user's request for an item, which runs at most once.
    """

    ahead: NotRequired[int | None]
    """
    While it is queued, how many are before it. Not before a shuffle, and not in an item's list.
    """

    claim: NotRequired[str | None]
    """
    Only for the worker that claimed it, which reports with this.
    """

    created_at: Time
    """
    When it was made.
    """

    expires_at: NotRequired[Time | None]
    """
    When the hold ends, or ended.
    """

    finished_at: NotRequired[Time | None]
    """
    When it succeeded or failed.
    """

    hold: NotRequired[Hold | None]
    """
    What has become of its units, if it took stock.
    """

    id: Id
    """
    It follows from the user, the item and the `Idempotency-Key`, if there was one.
    """

    item: Name
    """
    What it asks for.
    """

    lane: Lane
    """
    The lane that it came in with.
    """

    meta: NotRequired[Json | None]
    """
    Your own data, as it was given.
    """

    order: NotRequired[Name | None]
    """
    The order that has it, or that it was sold under.
    """

    quantity: int
    """
    How many units.
    """

    reason: NotRequired[Name | None]
    """
    Why it failed or is in doubt, such as `out_of_stock`, `limit_reached` or `cancelled`.
    """

    released_at: NotRequired[Time | None]
    """
    When its hold was given up.
    """

    requested_at: NotRequired[Time | None]
    """
    When it left the queue and began to run.
    """

    result: NotRequired[Json | None]
    """
    What its worker reported.
    """

    returned: NotRequired[int | None]
    """
    Once it is sold, the units that have come back.
    """

    shipped: NotRequired[int | None]
    """
    Once it is sold, the units that have shipped. A return does not lower it.
    """

    sold_at: NotRequired[Time | None]
    """
    When its hold became a sale.
    """

    status: RequestStatus
    """
    How far it has come.
    """

    timed_out_at: NotRequired[Time | None]
    """
    When it timed out in the queue.
    """

    user: User | None
    """
    Null once they are erased.
    """


class RequestRanTwiceConflict(TypedDict):
    """
    Both homes of a forced failover handed this external request to a worker.
    """

    id: Id
    """
    The same in both datacenters.
    """

    item: Name
    """
    What it asked for.
    """

    kind: Literal["request_ran_twice"]
    """
    Always `request_ran_twice`.
    """

    outcomes: list[RequestStatus]
    """
    The status that each run came to.
    """

    request: Id
    """
    The request that ran twice.
    """

    user: User | None
    """
    Who asked; null once they are erased.
    """


class RequestSettledTwiceConflict(TypedDict):
    """
    One home of a forced failover was told that this external request had succeeded, and the
    other that it had failed. The first of `outcomes` stands.
    """

    id: Id
    """
    The same in both datacenters.
    """

    item: Name
    """
    What it asked for.
    """

    kind: Literal["request_settled_twice"]
    """
    Always `request_settled_twice`.
    """

    outcomes: list[RequestStatus]
    """
    The one that stands, and then the other.
    """

    request: Id
    """
    The request that has two outcomes.
    """

    user: User | None
    """
    Who asked; null once they are erased.
    """


class Requests(TypedDict):
    """
    One page of a list.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """

    requests: list[Request]
    """
    This page's rows.
    """


class Return(TypedDict):
    quantity: NotRequired[Units | None]
    """
    By default, all that is left.
    """

    restock: NotRequired[bool | None]
    """
    With false, the units cannot be sold again, and leave `stock`.
    """

    shipped: NotRequired[bool | None]
    """
    These units had left the building. Otherwise those that have not come back first.
    """


class SendMessage(TypedDict):
    body: NotRequired[Json | None]
    """
    Any JSON, of up to 64 KiB. Kidoku does not look inside.
    """

    expires_in_seconds: NotRequired[Seconds | None]
    """
    Kidoku unsends it after this long.
    """

    id: NotRequired[MessageId | None]
    """
    By default Kidoku assigns one. Sending under the same id again is a repeat.
    """

    imported: NotRequired[bool | None]
    """
    History from another store: the sender need not be a member, and there is no event.
    """

    mention_all: NotRequired[bool | None]
    """
    Mentions every member but the sender, the muted too; in a thread, every follower.
    """

    mentions: NotRequired[list[User] | None]
    """
    Users whose badge and pushes it reaches even if they have muted the chat.
    """

    sender: User
    """
    Who sends it. They must be a member.
    """

    sent_at: NotRequired[Time | None]
    """
    By default, now.
    """

    silent: NotRequired[bool | None]
    """
    Never counts as unread.
    """


class Shard(TypedDict):
    """
    One shard, as this datacenter holds it.
    """

    cart_home: str | None
    """
    The datacenter that decides its carts; null if it does not answer.
    """

    leader: str | None
    """
    Null if it has none that answers.
    """

    missing_voters: int
    """
    How many fewer of them are in the state `voter` than should be.
    """

    replicas: list[Replica]
    """
    Its copies in this datacenter.
    """

    serving: bool
    """
    Not while it waits to meet the other datacenter, to be reseeded by it, or for a restore to finish.
    """

    shard: int
    """
    Its number.
    """

    slots: list[Slot]
    """
    The first and the last of the 4,096 that names hash to.
    """


class Shipment(TypedDict):
    quantity: NotRequired[Units | None]
    """
    By default, all that has neither shipped nor come back.
    """


class Status(TypedDict):
    """
    The state of one datacenter.
    """

    backup: BackupStatus
    """
    How far `kidoku backup --follow` has come.
    """

    cart_home: str | None
    """
    Null while the shards disagree, as after a failover that was interrupted.
    """

    carts: CartStatus
    """
    How safe cart writes are.
    """

    carts_unserved: str | None
    """
    Why a cart write sent to this datacenter could not be decided. Otherwise null.
    """

    carts_waiting: str | None
    """
    Why this datacenter, the cart home as far as it knows, decides no carts. Otherwise null.
    """

    clocks: ClockStatus
    """
    Whether the processes agree on the time.
    """

    conflicts: int
    """
    Those that have not been dismissed, in the shards that have a leader.
    """

    datacenter: str
    """
    The one that this describes.
    """

    datacenters: list[str]
    """
    The names of all in the cluster.
    """

    in_doubt: int
    """
    Cart requests that wait for an admin to settle them, in the shards that have a leader.
    """

    link: LinkStatus
    """
    The link to the other datacenter.
    """

    nodes: list[str]
    """
    All of this datacenter's, with or without replicas.
    """

    queued: Queued
    """
    How many cart requests wait in each lane.
    """

    refused: list[RefusedPeer]
    """
    Processes, in either datacenter, that this one's nodes or this proxy cannot work with.
    """

    replicas: int | None
    """
    How many voters each shard should have. Null while no shard has a leader.
    """

    shards: list[Shard]
    """
    By number.
    """

    shards_wanted: int
    """
    More than there are, while `kidoku shards` has splits left to make.
    """


class ThreadActivity(TypedDict):
    """
    Something that happened in a chat or a thread. It never holds a message's body.
    """

    chat: ChatName
    """
    Where it happened.
    """

    id: NotRequired[MessageId | None]
    """
    The message; for `read`, how far the user has read.
    """

    into: NotRequired[MessageId | None]
    """
    For `merged`: the message that `id` gave way to.
    """

    mention_all: NotRequired[bool]
    """
    For `message`: it mentions everyone but its sender.
    """

    mentions: NotRequired[list[User]]
    """
    For `message` and `edited`: the users that it names.
    """

    reaction: NotRequired[Name | None]
    """
    For `reacted` and `unreacted`: its name.
    """

    receipt: NotRequired[bool | None]
    """
    For `read`: whether others may see it.
    """

    silent: NotRequired[bool]
    """
    For `message`: it never counts as unread.
    """

    type: EventKind
    """
    What happened.
    """

    up_to: NotRequired[MessageId | None]
    """
    For `cleared`: what went lies at or below this id, and nothing that stays does.
    """

    user: NotRequired[User | None]
    """
    Who sent, read, reacted, joined or left, or whom the change is about.
    """


class ThreadEvent(TypedDict):
    """
    `event` happened in the thread under the message `root`.
    """

    chat: ChatName
    """
    The chat that the thread is in.
    """

    event: ThreadActivity
    """
    What happened there.
    """

    origin: str
    """
    The datacenter that took the write.
    """

    root: MessageId
    """
    The message that the thread is under.
    """

    token: str
    """
    A read sent with this as `Kidoku-Token` sees the write.
    """

    type: Literal["thread"]
    """
    Always `thread`.
    """


class TopKey(TypedDict):
    blocked: bool
    """
    Whether a source of this name is blocked. False for chats and items.
    """

    count: int
    """
    Its calls in the window.
    """

    key: str
    """
    The name of the chat, item, user or source.
    """

    minutes: list[Minute]
    """
    Every minute of the window, oldest first.
    """


class Cart(TypedDict):
    """
    One page of a list.
    """

    lines: list[CartLine]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


Change: TypeAlias = MessageChange | UnsentChange | MergedChange | ClearedChange
"""
One step that brings a device's copy of a chat up to date.
"""


class Changes(TypedDict):
    """
    What a device lacks of one chat.
    """

    changes: list[Change]
    """
    To be applied in order.
    """

    cursor: str
    """
    The `since` of the next call for this chat's changes.
    """

    has_more: bool
    """
    Whether to call again at once, with `cursor`.
    """


class Chat(TypedDict):
    """
    A group or a direct chat.
    """

    chat: ChatName
    """
    Its name.
    """

    default_role: Role
    """
    The role of every member who has none of their own.
    """

    last_message: Message | None
    """
    Its newest message; null if it has none.
    """

    member_count: int
    """
    How many members it has.
    """

    message_count: int
    """
    Not counting unsent or cleared ones.
    """

    meta: Json | None
    """
    Your own data, such as a title.
    """

    retention_seconds: Seconds
    """
    Zero keeps messages forever.
    """


class Chats(TypedDict):
    """
    One page of a list.
    """

    chats: list[Chat]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


class Claims(TypedDict):
    requests: list[Request]
    """
    Each with its `claim`.
    """


Conflict: TypeAlias = (
    MessageIdConflict
    | RequestRanTwiceConflict
    | RequestSettledTwiceConflict
    | StockOverwrittenConflict
    | OversoldConflict
    | OrderIncompleteConflict
)
"""
Something that a merge of the two datacenters could not settle without loss.
"""


class Conflicts(TypedDict):
    """
    One page of a list.
    """

    conflicts: list[Conflict]
    """
    This page's rows.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


class DrillReport(TypedDict):
    """
    How a drill went.
    """

    passed: bool
    """
    Whether every step was completed, and lost nothing.
    """

    steps: list[DrillStep]
    """
    In the order in which they ran.
    """


Event: TypeAlias = ThreadEvent | ChatEvent
"""
Something that happened in a chat, or in one of its threads.
"""


class InboxRow(TypedDict):
    """
    A member, with what a list of chats shows of their chat.
    """

    chat: ChatName
    """
    The chat that they are in.
    """

    chat_meta: Json | None
    """
    The chat's `meta`; of a thread, its parent's.
    """

    cursor: str
    """
    For the chat's `changes`.
    """

    hidden: bool
    """
    Left out of the inbox and the badge.
    """

    last_message: Message | None
    """
    The newest message that the user can see; null if there is none.
    """

    marked_unread: bool
    """
    They have flagged the chat to come back to.
    """

    member_count: int
    """
    How many members the chat has.
    """

    mentions: int
    """
    The unread messages that name this user.
    """

    meta: Json | None
    """
    The member's own, such as a draft or a folder.
    """

    muted: bool
    """
    Only mentions reach their badge and their pushes.
    """

    pinned: bool
    """
    The member's own flag, by which their inbox can be filtered.
    """

    read_up_to: MessageId | None
    """
    How far they have read; null until they have.
    """

    receipt_up_to: MessageId | None
    """
    How far the other members are told that this user has read.
    """

    role: Role
    """
    Their own, or else the chat's `default_role`. In a thread, that in its parent.
    """

    root: NotRequired[MessageId | None]
    """
    Of a thread's follower, the message that the thread is under.
    """

    unread: int
    """
    Others' messages that this user has not read, but for silent and unsent ones.
    """

    user: User
    """
    Who it is.
    """

    version: str
    """
    Opaque. It changes whenever the chat does for this user, and with no other chat.
    """

    visible_after: MessageId | None
    """
    This user's pages leave out messages up to here.
    """


class Problem(TypedDict):
    """
    An error, as RFC 9457 lays it out.
    """

    code: Code
    """
    Stable: programs may depend on it.
    """

    detail: str
    """
    For people: it names the cause.
    """

    order: NotRequired[Order | None]
    """
    Likewise, the order.
    """

    request: NotRequired[Request | None]
    """
    The cart request as it stands, when a move of it is refused.
    """

    requests: NotRequired[list[Id] | None]
    """
    With `lines_not_held`, the lines at fault.
    """

    retry_after_seconds: NotRequired[int | None]
    """
    As in `Retry-After`, which the replies in a batch lack. Only where the wait is known.
    """

    stale: NotRequired[bool]
    """
    The link was down, so the other datacenter may hold what is missing here. On
    `token_not_reached`, `Prefer: stale` would have got an answer.
    """

    status: int
    """
    The HTTP status.
    """

    title: str
    """
    The HTTP status, in words.
    """


StreamEvent: TypeAlias = ChatEvent | ThreadEvent | CartEvent | CursorEvent
"""
The `data` of a server-sent event. Its `type` tells which it is.
"""


class Threads(TypedDict):
    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """

    threads: list[InboxRow]
    """
    This page's rows, newest first.
    """


class Top(TypedDict):
    keys: list[TopKey]
    """
    Busiest first.
    """

    silent: list[str]
    """
    The proxies that did not answer, whose calls are missing from the figures.
    """


class ChatUserChange(TypedDict):
    """
    With `messages`, it also has the first of the chat's own changes.
    """

    changes: NotRequired[list[Change]]
    """
    To be applied in order.
    """

    chat: ChatName
    """
    The chat that has changed.
    """

    cursor: NotRequired[str]
    """
    The `since` of the next call for this chat's changes.
    """

    has_more: NotRequired[bool]
    """
    Whether to call again at once, with `cursor`.
    """

    row: InboxRow
    """
    Its inbox row as it is now, also if it is hidden.
    """

    type: Literal["chat"]
    """
    Always `chat`.
    """


class Inbox(TypedDict):
    chats: list[InboxRow]
    """
    This page's rows, newest first.
    """

    next: str | None
    """
    The `cursor` of the next page; null at the end.
    """


UserChange: TypeAlias = ChatUserChange | LeftUserChange
"""
What has become of one of a user's chats.
"""


class UserChanges(TypedDict):
    """
    What a device lacks of all a user's chats.
    """

    changes: list[UserChange]
    """
    One for each chat.
    """

    cursor: str
    """
    The `since` of the next call.
    """

    has_more: bool
    """
    Whether to call again at once, with `cursor`.
    """

    reset: NotRequired[bool]
    """
    The device has seen writes that were since lost. It drops every chat that it holds; this
    page and those after it list them all again.
    """
