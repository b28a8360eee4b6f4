"""What a flow may ask of its driver. An effect that fails raises inside the flow."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, TypeAlias, TypeVar

import httpx


@dataclass(frozen=True)
class Send:
    """Gives the response, read to its end."""

    request: httpx.Request


@dataclass(frozen=True)
class Open:
    """Gives the response, unread if it is a success. It replaces the stream that was open."""

    request: httpx.Request
    content: Literal["events", "bytes"]


@dataclass(frozen=True)
class Receive:
    """Gives the open stream's next event or chunk, and None at its end."""


@dataclass(frozen=True)
class Sleep:
    seconds: float


class Gate(Enum):
    """A semaphore of the client. The value is how many it lets in at once."""

    CALLS = 100
    TOKEN_MERGE = 1


@dataclass(frozen=True)
class Within:
    """Runs a flow inside a gate and gives its result. TimeoutError if it cannot enter in time."""

    gate: Gate
    seconds: float
    flow: "Flow[Any]"


@dataclass(frozen=True)
class Invoke:
    """Gives what the user's function returns."""

    function: Callable[[Any], Any]
    argument: object


@dataclass(frozen=True)
class Emit:
    """Hands a value to the user's loop. The flow goes on when that asks for the next."""

    value: object


T = TypeVar("T")
Effect: TypeAlias = Send | Open | Receive | Sleep | Within | Invoke | Emit
Flow: TypeAlias = Generator[Effect, Any, T]
