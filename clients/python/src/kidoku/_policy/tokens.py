"""The consistency tokens of one session.

A reply's token covers those that its request carried, but not those of calls that ran beside it.
So the latest is not enough, and a session keeps all that no reply has covered yet.
"""

import re
from collections.abc import Iterable, Sequence
from threading import Lock

HEADER_BYTES = 7_000
"""Kidoku takes far more, but load balancers commonly stop at 8 KiB."""


class Tokens:
    def __init__(self, saved: str | None) -> None:
        if saved and not re.fullmatch(r"[\w-]+(,[\w-]+)*", saved, re.ASCII):
            raise ValueError("`token` is not one that a session or an event gave")
        self._lock = Lock()
        self._held = dict.fromkeys(saved.split(",") if saved else ())

    def held(self) -> tuple[str, ...]:
        with self._lock:
            return tuple(self._held)

    def add(self, token: str, covers: Iterable[str] = ()) -> None:
        with self._lock:
            for covered in covers:
                self._held.pop(covered, None)
            self._held[token] = None


def that_fit(tokens: Sequence[str]) -> Sequence[str]:
    """The first that one header holds. At least two, so that merging them is progress."""
    size = 0
    for count, token in enumerate(tokens):
        size += len(token) + 1
        if size > HEADER_BYTES and count >= 2:
            return tokens[:count]
    return tokens
