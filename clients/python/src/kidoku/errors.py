# Generated from `kidoku openapi` by tools/generate.py. Do not edit.
"""One error for each `code`."""

from ._policy.failures import KidokuError


class BannedError(KidokuError):
    """`banned`: the user is banned from the chat."""


class ChatNotFoundError(KidokuError):
    """`chat_not_found`: there is no such chat."""


class ConflictError(KidokuError):
    """`conflict`: the cluster's present state does not allow this."""


class CursorExpiredError(KidokuError):
    """`cursor_expired`: what followed the cursor is no longer kept."""


class ForbiddenError(KidokuError):
    """`forbidden`: the key, or the user that `by` names, lacks the right."""


class HomeUnreachableError(KidokuError):
    """`home_unreachable`: the cart home cannot be reached."""


class IdTakenError(KidokuError):
    """`id_taken`: another message has that id."""


class IdempotencyKeyReusedError(KidokuError):
    """`idempotency_key_reused`: the key was first used for a different call."""


class InvalidRequestError(KidokuError):
    """`invalid_request`: a field, parameter or header is missing or not valid."""


class InvalidTransitionError(KidokuError):
    """`invalid_transition`: the request cannot move there from its present status."""


class ItemNotFoundError(KidokuError):
    """`item_not_found`: there is no such item."""


class LimitReachedError(KidokuError):
    """`limit_reached`: that is past the item's `limit_per_user`."""


class LinesNotHeldError(KidokuError):
    """`lines_not_held`: the lines in `requests` are not held by this user, or are in another order."""


class MessageNotFoundError(KidokuError):
    """`message_not_found`: the chat has no message with that id."""


class MessageUnsentError(KidokuError):
    """`message_unsent`: the message was unsent."""


class MethodNotAllowedError(KidokuError):
    """`method_not_allowed`."""


class NotAMemberError(KidokuError):
    """`not_a_member`: the user is not a member of the chat."""


class NotFoundError(KidokuError):
    """`not_found`: there is no such route."""


class NotOpenError(KidokuError):
    """`not_open`: the item is not open yet."""


class OrderNotFoundError(KidokuError):
    """`order_not_found`: there is no such order."""


class OutOfStockError(KidokuError):
    """`out_of_stock`: the item does not have so many units available."""


class PeerUnreachableError(KidokuError):
    """`peer_unreachable`: the link to the other datacenter is down."""


class PreconditionFailedError(KidokuError):
    """`precondition_failed`: `If-Match` does not name the present `ETag`."""


class RequestNotFoundError(KidokuError):
    """`request_not_found`: there is no such request, or it has been forgotten."""


class RequestTimeoutError(KidokuError):
    """`request_timeout`: the request's body did not arrive in time."""


class StockInUseError(KidokuError):
    """`stock_in_use`: more is held or sold than the new stock would cover."""


class ThrottledError(KidokuError):
    """`throttled`: the item's queue is full."""


class TokenNotReachedError(KidokuError):
    """`token_not_reached`: this datacenter does not have the token's writes yet."""


class TooLargeError(KidokuError):
    """`too_large`: a request may hold at most 4 MiB."""


class UnauthorizedError(KidokuError):
    """`unauthorized`: send a valid `Authorization: Bearer KEY`."""


class UnavailableError(KidokuError):
    """`unavailable`: the shard has no leader."""


class UnsupportedEncodingError(KidokuError):
    """`unsupported_encoding`: `Content-Encoding` must be gzip, or absent."""


BY_CODE: dict[str, type[KidokuError]] = {
    "banned": BannedError,
    "chat_not_found": ChatNotFoundError,
    "conflict": ConflictError,
    "cursor_expired": CursorExpiredError,
    "forbidden": ForbiddenError,
    "home_unreachable": HomeUnreachableError,
    "id_taken": IdTakenError,
    "idempotency_key_reused": IdempotencyKeyReusedError,
    "invalid_request": InvalidRequestError,
    "invalid_transition": InvalidTransitionError,
    "item_not_found": ItemNotFoundError,
    "limit_reached": LimitReachedError,
    "lines_not_held": LinesNotHeldError,
    "message_not_found": MessageNotFoundError,
    "message_unsent": MessageUnsentError,
    "method_not_allowed": MethodNotAllowedError,
    "not_a_member": NotAMemberError,
    "not_found": NotFoundError,
    "not_open": NotOpenError,
    "order_not_found": OrderNotFoundError,
    "out_of_stock": OutOfStockError,
    "peer_unreachable": PeerUnreachableError,
    "precondition_failed": PreconditionFailedError,
    "request_not_found": RequestNotFoundError,
    "request_timeout": RequestTimeoutError,
    "stock_in_use": StockInUseError,
    "throttled": ThrottledError,
    "token_not_reached": TokenNotReachedError,
    "too_large": TooLargeError,
    "unauthorized": UnauthorizedError,
    "unavailable": UnavailableError,
    "unsupported_encoding": UnsupportedEncodingError,
}
