# Generated from `kidoku openapi` by tools/generate.py. Do not edit.
"""Every operation of the API."""

from typing import Any

from .. import types
from .._policy.call import Operation

ADD_MEMBER: Operation[types.Member] = Operation(
    "PUT", "/v1/chats/{chat}/members/{user}", "json", takes_token=True
)
ADD_REACTION: Operation[None] = Operation(
    "PUT", "/v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}", "nothing", takes_token=True
)
ADD_REPLY_REACTION: Operation[None] = Operation(
    "PUT",
    "/v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}",
    "nothing",
    takes_token=True,
)
ADD_THREAD_MEMBER: Operation[types.Member] = Operation(
    "PUT", "/v1/chats/{chat}/threads/{root}/members/{user}", "json", takes_token=True
)
BAN_USER: Operation[None] = Operation(
    "PUT", "/v1/chats/{chat}/bans/{user}", "nothing", takes_token=True
)
BATCH: Operation[types.BatchResponses] = Operation("POST", "/v1/batch", "json", takes_token=True)
BLOCK_SOURCE: Operation[None] = Operation("PUT", "/v1/admin/blocks/{source}", "nothing")
BLOCK_SOURCE_BY_QUERY: Operation[None] = Operation("PUT", "/v1/admin/blocks", "nothing")
CANCEL_ORDER: Operation[types.Order] = Operation(
    "POST", "/v1/orders/{order}/cancel", "json", takes_token=True
)
CANCEL_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests/{id}/cancel", "json", takes_token=True
)
CHECKOUT_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests/{id}/checkout", "json", takes_token=True
)
CLAIM_REQUESTS: Operation[types.Claims] = Operation(
    "POST", "/v1/cart/claims", "json", takes_token=True, takes_key=True
)
CLEAR_MESSAGES: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/messages", "nothing", takes_token=True
)
CLEAR_REPLIES: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/threads/{root}/messages", "nothing", takes_token=True
)
CONFIRM_ORDER: Operation[types.Order] = Operation(
    "POST", "/v1/orders/{order}/confirm", "json", takes_token=True
)
CREATE_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests", "json", takes_token=True, takes_key=True
)
DELETE_CHAT: Operation[None] = Operation("DELETE", "/v1/chats/{chat}", "nothing", takes_token=True)
DELETE_ITEM: Operation[None] = Operation("DELETE", "/v1/items/{item}", "nothing", takes_token=True)
DISMISS_CONFLICT: Operation[None] = Operation("DELETE", "/v1/admin/conflicts/{id}", "nothing")
DOWNLOAD_BACKUP: Operation[bytes] = Operation("GET", "/v1/admin/backup", "bytes")
EDIT_MESSAGE: Operation[types.Message] = Operation(
    "PATCH", "/v1/chats/{chat}/messages/{id}", "json", takes_token=True
)
EDIT_REPLY: Operation[types.Message] = Operation(
    "PATCH", "/v1/chats/{chat}/threads/{root}/messages/{id}", "json", takes_token=True
)
ERASE_USER: Operation[None] = Operation("DELETE", "/v1/users/{user}", "nothing", takes_token=True)
EXTEND_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests/{id}/extend", "json", takes_token=True
)
FAIL_OVER: Operation[types.Status] = Operation("POST", "/v1/admin/failover", "json")
GET_BOTS: Operation[types.Bots] = Operation("GET", "/v1/insights/bots", "json")
GET_CHAT: Operation[types.Chat] = Operation("GET", "/v1/chats/{chat}", "json", takes_token=True)
GET_CHAT_CHANGES: Operation[types.Changes] = Operation(
    "GET", "/v1/chats/{chat}/changes", "json", takes_token=True
)
GET_DASHBOARD: Operation[str] = Operation("GET", "/", "text")
GET_DIGEST: Operation[types.Digest] = Operation("GET", "/v1/admin/digest", "json")
GET_HEALTH: Operation[types.Health] = Operation("GET", "/healthz", "json")
GET_ITEM: Operation[types.Item] = Operation("GET", "/v1/items/{item}", "json", takes_token=True)
GET_MEMBER: Operation[types.Member] = Operation(
    "GET", "/v1/chats/{chat}/members/{user}", "json", takes_token=True
)
GET_MESSAGE: Operation[types.Message] = Operation(
    "GET", "/v1/chats/{chat}/messages/{id}", "json", takes_token=True
)
GET_METRICS: Operation[str] = Operation("GET", "/metrics", "text")
GET_OPENAPI: Operation[dict[str, Any]] = Operation("GET", "/openapi.json", "json")
GET_ORDER: Operation[types.Order] = Operation("GET", "/v1/orders/{order}", "json", takes_token=True)
GET_PEER_STATUS: Operation[types.Status] = Operation("GET", "/v1/admin/peer", "json")
GET_READINESS: Operation[types.Health] = Operation("GET", "/readyz", "json")
GET_REPLY: Operation[types.Message] = Operation(
    "GET", "/v1/chats/{chat}/threads/{root}/messages/{id}", "json", takes_token=True
)
GET_REQUEST: Operation[types.Request] = Operation(
    "GET", "/v1/cart/requests/{id}", "json", takes_token=True
)
GET_STATUS: Operation[types.Status] = Operation("GET", "/v1/admin/status", "json")
GET_THREAD_CHANGES: Operation[types.Changes] = Operation(
    "GET", "/v1/chats/{chat}/threads/{root}/changes", "json", takes_token=True
)
GET_THREAD_MEMBER: Operation[types.Member] = Operation(
    "GET", "/v1/chats/{chat}/threads/{root}/members/{user}", "json", takes_token=True
)
GET_TOP_KEYS: Operation[types.Top] = Operation("GET", "/v1/insights/top", "json")
GET_TRAFFIC: Operation[types.Traffic] = Operation("GET", "/v1/insights/traffic", "json")
GET_UNREAD: Operation[types.Badge] = Operation(
    "GET", "/v1/users/{user}/unread", "json", takes_token=True
)
GET_USER_CHANGES: Operation[types.UserChanges] = Operation(
    "GET", "/v1/users/{user}/changes", "json", takes_token=True
)
LIST_BANS: Operation[types.Bans] = Operation(
    "GET", "/v1/chats/{chat}/bans", "json", takes_token=True, items="bans"
)
LIST_BLOCKS: Operation[types.Blocks] = Operation("GET", "/v1/admin/blocks", "json", items="blocks")
LIST_CART: Operation[types.Cart] = Operation(
    "GET", "/v1/users/{user}/cart", "json", takes_token=True, items="lines"
)
LIST_CHATS: Operation[types.Chats] = Operation(
    "GET", "/v1/chats", "json", takes_token=True, items="chats"
)
LIST_CONFLICTS: Operation[types.Conflicts] = Operation(
    "GET", "/v1/admin/conflicts", "json", items="conflicts"
)
LIST_INBOX: Operation[types.Inbox] = Operation(
    "GET", "/v1/users/{user}/chats", "json", takes_token=True, items="chats"
)
LIST_ITEMS: Operation[types.Items] = Operation(
    "GET", "/v1/items", "json", takes_token=True, items="items"
)
LIST_MEMBERS: Operation[types.Members] = Operation(
    "GET", "/v1/chats/{chat}/members", "json", takes_token=True, items="members"
)
LIST_MESSAGES: Operation[types.MessagePage] = Operation(
    "GET", "/v1/chats/{chat}/messages", "json", takes_token=True
)
LIST_PINS: Operation[types.Messages] = Operation(
    "GET", "/v1/chats/{chat}/pins", "json", takes_token=True, items="messages"
)
LIST_REACTORS: Operation[types.CountedUsers] = Operation(
    "GET",
    "/v1/chats/{chat}/messages/{id}/reactions/{reaction}",
    "json",
    takes_token=True,
    items="users",
)
LIST_READERS: Operation[types.CountedUsers] = Operation(
    "GET", "/v1/chats/{chat}/messages/{id}/readers", "json", takes_token=True, items="users"
)
LIST_RECIPIENTS: Operation[types.Users] = Operation(
    "GET", "/v1/chats/{chat}/messages/{id}/recipients", "json", takes_token=True, items="users"
)
LIST_REPLIES: Operation[types.MessagePage] = Operation(
    "GET", "/v1/chats/{chat}/threads/{root}/messages", "json", takes_token=True
)
LIST_REPLY_REACTORS: Operation[types.CountedUsers] = Operation(
    "GET",
    "/v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}",
    "json",
    takes_token=True,
    items="users",
)
LIST_REPLY_READERS: Operation[types.CountedUsers] = Operation(
    "GET",
    "/v1/chats/{chat}/threads/{root}/messages/{id}/readers",
    "json",
    takes_token=True,
    items="users",
)
LIST_REPLY_RECIPIENTS: Operation[types.Users] = Operation(
    "GET",
    "/v1/chats/{chat}/threads/{root}/messages/{id}/recipients",
    "json",
    takes_token=True,
    items="users",
)
LIST_REQUESTS: Operation[types.Requests] = Operation(
    "GET", "/v1/cart/requests", "json", takes_token=True, items="requests"
)
LIST_THREAD_MEMBERS: Operation[types.Members] = Operation(
    "GET", "/v1/chats/{chat}/threads/{root}/members", "json", takes_token=True, items="members"
)
LIST_USER_MESSAGES: Operation[types.Messages] = Operation(
    "GET", "/v1/users/{user}/messages", "json", takes_token=True, items="messages"
)
LIST_USER_REQUESTS: Operation[types.Requests] = Operation(
    "GET", "/v1/users/{user}/requests", "json", takes_token=True, items="requests"
)
LIST_USER_THREADS: Operation[types.Threads] = Operation(
    "GET", "/v1/users/{user}/threads", "json", takes_token=True, items="threads"
)
MARK_READ: Operation[types.Member] = Operation(
    "POST", "/v1/chats/{chat}/read", "json", takes_token=True
)
MARK_THREAD_READ: Operation[types.Member] = Operation(
    "POST", "/v1/chats/{chat}/threads/{root}/read", "json", takes_token=True
)
MOVE_REPLICA: Operation[None] = Operation("POST", "/v1/admin/moves", "nothing")
PIN_MESSAGE: Operation[None] = Operation(
    "PUT", "/v1/chats/{chat}/pins/{id}", "nothing", takes_token=True
)
PUT_CHAT: Operation[types.Chat] = Operation("PUT", "/v1/chats/{chat}", "json", takes_token=True)
PUT_ITEM: Operation[types.Item] = Operation("PUT", "/v1/items/{item}", "json", takes_token=True)
PUT_ORDER: Operation[types.Order] = Operation("PUT", "/v1/orders/{order}", "json", takes_token=True)
READ_BACKUP_BASE: Operation[bytes] = Operation("GET", "/v1/admin/backup/base", "bytes")
READ_BACKUP_LOG: Operation[bytes] = Operation("GET", "/v1/admin/backup/log", "bytes")
RELEASE_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests/{id}/release", "json", takes_token=True
)
REMOVE_MEMBER: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/members/{user}", "nothing", takes_token=True
)
REMOVE_REACTION: Operation[None] = Operation(
    "DELETE",
    "/v1/chats/{chat}/messages/{id}/reactions/{reaction}/{user}",
    "nothing",
    takes_token=True,
)
REMOVE_REPLY_REACTION: Operation[None] = Operation(
    "DELETE",
    "/v1/chats/{chat}/threads/{root}/messages/{id}/reactions/{reaction}/{user}",
    "nothing",
    takes_token=True,
)
REMOVE_THREAD_MEMBER: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/threads/{root}/members/{user}", "nothing", takes_token=True
)
RESTOCK_ITEM: Operation[types.Item] = Operation(
    "POST", "/v1/items/{item}/restock", "json", takes_token=True, takes_key=True
)
RESTORE_BACKUP: Operation[types.Restoring] = Operation("POST", "/v1/admin/restore", "json")
RETURN_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests/{id}/return", "json", takes_token=True, takes_key=True
)
RUN_DRILL: Operation[types.DrillReport] = Operation("POST", "/v1/admin/drill", "json")
SEND_MESSAGE: Operation[types.Message] = Operation(
    "POST", "/v1/chats/{chat}/messages", "json", takes_token=True, takes_key=True
)
SEND_REPLY: Operation[types.Message] = Operation(
    "POST", "/v1/chats/{chat}/threads/{root}/messages", "json", takes_token=True, takes_key=True
)
SET_LINK: Operation[types.Status] = Operation("PUT", "/v1/admin/link", "json")
SET_REPLICAS: Operation[types.Status] = Operation("PUT", "/v1/admin/replicas", "json")
SET_SHARDS: Operation[types.Status] = Operation("PUT", "/v1/admin/shards", "json")
SHIP_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests/{id}/ship", "json", takes_token=True, takes_key=True
)
STREAM_EVENTS: Operation[None] = Operation("GET", "/v1/events", "events")
TRANSITION_REQUEST: Operation[types.Request] = Operation(
    "POST", "/v1/cart/requests/{id}/transitions", "json", takes_token=True, takes_key=True
)
UNBAN_USER: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/bans/{user}", "nothing", takes_token=True
)
UNBLOCK_SOURCE: Operation[None] = Operation("DELETE", "/v1/admin/blocks/{source}", "nothing")
UNBLOCK_SOURCE_BY_QUERY: Operation[None] = Operation("DELETE", "/v1/admin/blocks", "nothing")
UNPIN_MESSAGE: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/pins/{id}", "nothing", takes_token=True
)
UNSEND_MESSAGE: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/messages/{id}", "nothing", takes_token=True
)
UNSEND_REPLY: Operation[None] = Operation(
    "DELETE", "/v1/chats/{chat}/threads/{root}/messages/{id}", "nothing", takes_token=True
)
UPDATE_CHAT: Operation[types.Chat] = Operation(
    "PATCH", "/v1/chats/{chat}", "json", takes_token=True
)
UPDATE_MEMBER: Operation[types.Member] = Operation(
    "PATCH", "/v1/chats/{chat}/members/{user}", "json", takes_token=True
)
UPDATE_REQUEST: Operation[types.Request] = Operation(
    "PATCH", "/v1/cart/requests/{id}", "json", takes_token=True
)
UPDATE_THREAD_MEMBER: Operation[types.Member] = Operation(
    "PATCH", "/v1/chats/{chat}/threads/{root}/members/{user}", "json", takes_token=True
)
VERIFY_DATA: Operation[types.Verification] = Operation("POST", "/v1/admin/verify", "json")

ALL: list[Operation[Any]] = [
    ADD_MEMBER,
    ADD_REACTION,
    ADD_REPLY_REACTION,
    ADD_THREAD_MEMBER,
    BAN_USER,
    BATCH,
    BLOCK_SOURCE,
    BLOCK_SOURCE_BY_QUERY,
    CANCEL_ORDER,
    CANCEL_REQUEST,
    CHECKOUT_REQUEST,
    CLAIM_REQUESTS,
    CLEAR_MESSAGES,
    CLEAR_REPLIES,
    CONFIRM_ORDER,
    CREATE_REQUEST,
    DELETE_CHAT,
    DELETE_ITEM,
    DISMISS_CONFLICT,
    DOWNLOAD_BACKUP,
    EDIT_MESSAGE,
    EDIT_REPLY,
    ERASE_USER,
    EXTEND_REQUEST,
    FAIL_OVER,
    GET_BOTS,
    GET_CHAT,
    GET_CHAT_CHANGES,
    GET_DASHBOARD,
    GET_DIGEST,
    GET_HEALTH,
    GET_ITEM,
    GET_MEMBER,
    GET_MESSAGE,
    GET_METRICS,
    GET_OPENAPI,
    GET_ORDER,
    GET_PEER_STATUS,
    GET_READINESS,
    GET_REPLY,
    GET_REQUEST,
    GET_STATUS,
    GET_THREAD_CHANGES,
    GET_THREAD_MEMBER,
    GET_TOP_KEYS,
    GET_TRAFFIC,
    GET_UNREAD,
    GET_USER_CHANGES,
    LIST_BANS,
    LIST_BLOCKS,
    LIST_CART,
    LIST_CHATS,
    LIST_CONFLICTS,
    LIST_INBOX,
    LIST_ITEMS,
    LIST_MEMBERS,
    LIST_MESSAGES,
    LIST_PINS,
    LIST_REACTORS,
    LIST_READERS,
    LIST_RECIPIENTS,
    LIST_REPLIES,
    LIST_REPLY_REACTORS,
    LIST_REPLY_READERS,
    LIST_REPLY_RECIPIENTS,
    LIST_REQUESTS,
    LIST_THREAD_MEMBERS,
    LIST_USER_MESSAGES,
    LIST_USER_REQUESTS,
    LIST_USER_THREADS,
    MARK_READ,
    MARK_THREAD_READ,
    MOVE_REPLICA,
    PIN_MESSAGE,
    PUT_CHAT,
    PUT_ITEM,
    PUT_ORDER,
    READ_BACKUP_BASE,
    READ_BACKUP_LOG,
    RELEASE_REQUEST,
    REMOVE_MEMBER,
    REMOVE_REACTION,
    REMOVE_REPLY_REACTION,
    REMOVE_THREAD_MEMBER,
    RESTOCK_ITEM,
    RESTORE_BACKUP,
    RETURN_REQUEST,
    RUN_DRILL,
    SEND_MESSAGE,
    SEND_REPLY,
    SET_LINK,
    SET_REPLICAS,
    SET_SHARDS,
    SHIP_REQUEST,
    STREAM_EVENTS,
    TRANSITION_REQUEST,
    UNBAN_USER,
    UNBLOCK_SOURCE,
    UNBLOCK_SOURCE_BY_QUERY,
    UNPIN_MESSAGE,
    UNSEND_MESSAGE,
    UNSEND_REPLY,
    UPDATE_CHAT,
    UPDATE_MEMBER,
    UPDATE_REQUEST,
    UPDATE_THREAD_MEMBER,
    VERIFY_DATA,
]
