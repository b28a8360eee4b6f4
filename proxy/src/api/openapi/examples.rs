//! The replies that `/openapi.json` shows. A request's example stands on its own type.

use kidoku_model::{Code, Refusal};
use serde_json::{Value, json};

/// By the name of the schema.
pub fn replies() -> [(&'static str, Value); 5] {
    let (chat, now) = ("dm:alice,bob", "2026-04-01T09:30:00.25Z");
    let message = json!({
        "chat": chat, "id": "1861271263641600002", "sender": "alice", "body": { "text": "Hello" },
        "sent_at": now,
    });
    let summary = json!({
        "chat": chat, "member_count": 2, "message_count": 1, "last_message": message, "meta": null,
        "retention_seconds": 0, "default_role": "member",
    });
    let member = json!({
        "chat": chat, "user": "bob", "unread": 1, "mentions": 0, "read_up_to": null,
        "receipt_up_to": null, "visible_after": null, "muted": false, "hidden": false,
        "marked_unread": false, "role": "member", "pinned": false, "meta": null,
    });
    let item = json!({
        "item": "sneakers", "executor": "stock", "stock": 1000, "available": 999, "held": 1,
        "sold": 0, "oversold": 0, "queued": 0, "popular": "auto", "lane": "normal", "rate": null,
        "max_queue": 10_000, "limit_per_user": 2, "hold_seconds": 3600, "shipped": 0,
        "on_hand": 1000, "opens_at": null, "early": "in_order", "max_queue_per_user": null,
        "when_sold_out": "in_turn", "meta": null,
    });
    let request = json!({
        "id": "0123456789abcdef0123456789abcdef", "user": "alice", "item": "sneakers",
        "quantity": 1, "lane": "normal", "status": "succeeded", "created_at": now,
        "requested_at": now, "finished_at": now, "hold": "held",
        "expires_at": "2026-04-01T10:30:00.25Z",
    });
    [
        ("Message", message),
        ("Chat", summary),
        ("Member", member),
        ("Item", item),
        ("Request", request),
    ]
}

/// A typical cause. The wording of a real one varies, and names what was wrong.
pub fn refusal(code: Code) -> Refusal {
    use Code::*;
    let detail = match code {
        InvalidRequest => "a field, parameter or header is missing or not valid",
        Unauthorized => "send a valid `Authorization: Bearer KEY`",
        Forbidden => "the key, or the user that `by` names, lacks the right",
        NotAMember => "the user is not a member of the chat",
        Banned => "the user is banned from the chat",
        OrderNotFound => "there is no such order",
        LinesNotHeld => {
            "the lines in `requests` are not held by this user, or are in another order"
        }
        OutOfStock => "the item does not have so many units available",
        LimitReached => "that is past the item's `limit_per_user`",
        NotOpen => "the item is not open yet",
        NotFound => "there is no such route",
        ChatNotFound => "there is no such chat",
        MessageNotFound => "the chat has no message with that id",
        ItemNotFound => "there is no such item",
        RequestNotFound => "there is no such request, or it has been forgotten",
        MethodNotAllowed => "the route does not take this method",
        RequestTimeout => "the request's body did not arrive in time",
        IdTaken => "another message has that id",
        StockInUse => "more is held or sold than the new stock would cover",
        InvalidTransition => "the request cannot move there from its present status",
        Conflict => "the cluster's present state does not allow this",
        MessageUnsent => "the message was unsent",
        CursorExpired => "what followed the cursor is no longer kept",
        PreconditionFailed => "`If-Match` does not name the present `ETag`",
        TooLarge => "a request may hold at most 4 MiB",
        UnsupportedEncoding => "`Content-Encoding` must be gzip, or absent",
        IdempotencyKeyReused => "the key was first used for a different call",
        Throttled => "the item's queue is full",
        Unavailable => "the shard has no leader",
        TokenNotReached => "this datacenter does not have the token's writes yet",
        PeerUnreachable => "the link to the other datacenter is down",
        HomeUnreachable => "the cart home cannot be reached",
    };
    Refusal { stale: code == TokenNotReached, ..Refusal::new(code, detail) }
}
