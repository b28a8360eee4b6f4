"""How a call is to be made, as its caller or its session says."""

import re
from collections.abc import Mapping
from enum import Enum
from typing import Final, Literal, TypedDict, cast

# Retries depend on these, so the client must know of them. Each has the option that sets it.
_OWN_HEADERS = {
    "idempotency-key": "`idempotency_key`",
    "if-match": "`if_match`",
    "if-none-match": "`if_none_match`",
    "kidoku-token": "`session(token)`",
    "last-event-id": "`last_event_id`",
    "prefer": "`wait` or `stale`",
}


class Omit(Enum):
    """The default of a body's field. None would not do: in some fields it clears the value."""

    OMIT = "OMIT"

    def __repr__(self) -> str:
        return "OMIT"


OMIT: Final = Omit.OMIT


class BasicOptions(TypedDict, total=False):
    """What every call takes."""

    timeout: float | None
    """Seconds for the whole call, with its retries but without its `wait`."""
    headers: Mapping[str, str] | None
    """Further headers, such as `X-Request-Id` or `traceparent`."""


class Options(BasicOptions, total=False):
    """What a client, a session, and each call about chats or carts takes."""

    consistency: Literal["cached", "fresh", "global"] | None
    """Which writes a read must see."""
    durability: Literal["local", "remote"] | None
    """Where a write must be before it is acknowledged."""
    source: str | None
    """Who is behind the call, for insights and blocks."""
    stale: bool | None
    """Whether to go on without writes that a broken link holds back.

    By default, only once no proxy can serve them.
    """


def layered(base: Options, over: BasicOptions) -> Options:
    """`base`, with what `over` sets. Python itself lets any name into `**options`."""
    if unknown := over.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    timeout = over.get("timeout")
    if timeout is not None and not timeout > 0:
        raise ValueError("`timeout` must be more than 0 seconds")
    if over.get("stale") not in (None, True, False):
        raise TypeError("`stale` must be True, False or None")
    for name in over.get("headers") or {}:
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise ValueError(f"{name!r} cannot be the name of a header")
        if option := _OWN_HEADERS.get(name.lower()):
            raise ValueError(f"set {name} with {option}, not in `headers`")
    options = base.copy()
    options.update(cast(Options, over))
    options["headers"] = {**(base.get("headers") or {}), **(over.get("headers") or {})}
    return options
