"""An operation of the API, and one use of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from .options import BasicOptions

Result = TypeVar("Result")


@dataclass(frozen=True)
class Operation(Generic[Result]):
    """What the OpenAPI description says of a route."""

    method: str
    path: str
    returns: Literal["json", "text", "bytes", "events", "nothing"]
    takes_token: bool = False
    takes_key: bool = False
    items: str = ""
    """For a list, the field of a page that holds its rows."""


@dataclass(frozen=True)
class Call(Generic[Result]):
    operation: Operation[Result]
    names: tuple[str | int, ...] = ()
    """The path's parameters, in order."""
    query: Mapping[str, object] = field(default_factory=dict)
    body: Mapping[str, Any] | bytes | None = None
    options: BasicOptions = field(default_factory=BasicOptions)
    idempotency_key: str | None = None
    if_match: str | None = None
    if_none_match: str | None = None
    wait: float | None = None
    last_event_id: str | None = None
