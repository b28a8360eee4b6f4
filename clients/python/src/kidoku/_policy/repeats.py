"""Which calls may be made twice, and the idempotency keys that make it so."""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from typing import Any, TypeVar
from uuid import uuid4

from .._generated import operations
from ..types import BatchRequest
from .call import Call, Operation
from .options import OMIT
from .wire import quoted

T = TypeVar("T")

_WRITES = [
    (re.compile(re.sub(r"\{\w+\}", "[^/]+", operation.path)), operation)
    for operation in operations.ALL
    if operation.method != "GET"
]
_CLEARS_MESSAGES = (
    operations.CLEAR_MESSAGES,
    operations.CLEAR_REPLIES,
    operations.DELETE_CHAT,
    operations.ERASE_USER,
)


class Repeat(IntEnum):
    """When a failed call is made again, from the freest to the strictest."""

    ALWAYS = 0
    IF_NOT_APPLIED = 1
    NEVER = 2
    """It means "this datacenter" or "this proxy", so it goes to the first proxy, once."""


def repeat_of(call: Call[Any]) -> Repeat:
    body = call.body if isinstance(call.body, Mapping) else {}
    is_conditional = call.if_match is not None or call.if_none_match is not None
    if call.operation is not operations.BATCH:
        return _repeat_of_one(call.operation, body, is_conditional)
    repeats = [_repeat_in_batch(request, is_conditional) for request in body["requests"]]
    # A repeat would clear what the batch went on to send, and its key would not send that again.
    writes = [write for write in map(_write_of, body["requests"]) if write]
    if any(write in _CLEARS_MESSAGES for write in writes[:-1]):
        repeats.append(Repeat.IF_NOT_APPLIED)
    return max(repeats, default=Repeat.ALWAYS)


def _repeat_of_one(
    operation: Operation[Any], body: Mapping[str, Any], is_conditional: bool
) -> Repeat:
    if _is_local(operation):
        return Repeat.NEVER
    # A count that is set again would undo a restock or a shipment that followed the first.
    sets_count = operation is operations.PUT_ITEM and (_has(body, "stock") or _has(body, "on_hand"))
    return Repeat.IF_NOT_APPLIED if sets_count and not is_conditional else Repeat.ALWAYS


def _is_local(operation: Operation[Any]) -> bool:
    path = operation.path
    if path.startswith(("/v1/admin/blocks", "/v1/admin/conflicts")):
        return False
    if path.startswith("/v1/admin/"):
        return operation.method != "GET" or operation.returns == "bytes"
    return not path.startswith("/v1/")


def _repeat_in_batch(request: BatchRequest, is_conditional: bool) -> Repeat:
    operation = _write_of(request)
    if operation is None:
        return Repeat.ALWAYS
    # In a batch, the 412 that a repeat gets for its own first attempt would pass for a real one.
    if is_conditional or _header_names(request) & {"if-match", "if-none-match"}:
        return Repeat.IF_NOT_APPLIED
    return _repeat_of_one(operation, _fields(request), is_conditional=False)


def with_keys(call: Call[T]) -> Call[T]:
    """The call, with the key that all its attempts share."""
    body = call.body if isinstance(call.body, Mapping) else {}
    key = str(uuid4()) if call.idempotency_key is None else call.idempotency_key
    if not isinstance(key, str):
        raise TypeError(f"`idempotency_key` must be a string, not {type(key).__name__}")
    if call.operation is operations.BATCH:
        # Derived from one key, so that the caller can repeat the whole batch with that.
        requests = [_keyed(one, f"{key}:{index}") for index, one in enumerate(body["requests"])]
        return replace(call, idempotency_key=key, body={**body, "requests": requests})
    return replace(call, idempotency_key=key) if _needs_key(call.operation, body) else call


def _keyed(request: BatchRequest, key: str) -> BatchRequest:
    operation = _write_of(request)
    if not operation or not _needs_key(operation, _fields(request)):
        return request
    if "idempotency-key" in _header_names(request):
        return request
    headers = {**(request.get("headers") or {}), "Idempotency-Key": quoted(key)}
    return {**request, "headers": headers}


def _needs_key(operation: Operation[Any], body: Mapping[str, Any]) -> bool:
    """A message's own id does a key's work, and a key would be stored beside it."""
    return operation.takes_key and not _has(body, "id")


def _write_of(request: BatchRequest) -> Operation[Any] | None:
    if not request.keys() >= {"method", "path"}:
        raise ValueError("each of a batch's `requests` needs a `method` and a `path`")
    method, path = request["method"].upper(), request["path"].partition("?")[0]
    return next(
        (it for route, it in _WRITES if it.method == method and route.fullmatch(path)), None
    )


def _fields(request: BatchRequest) -> Mapping[str, Any]:
    body = request.get("body")
    return body if isinstance(body, Mapping) else {}


def _header_names(request: BatchRequest) -> set[str]:
    return {name.lower() for name in request.get("headers") or {}}


def _has(body: Mapping[str, Any], field: str) -> bool:
    return body.get(field) not in (None, OMIT)
