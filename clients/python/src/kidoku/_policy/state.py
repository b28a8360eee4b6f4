"""What a client and a session remember between calls."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .options import Options, layered
from .proxies import Proxies
from .staleness import Staleness
from .tokens import Tokens
from .wire import header

ATTEMPT_TIMEOUT = 7.0
"""A proxy that works answers within its own deadline, which is five seconds by default."""


class ClientState:
    """What all of a client's sessions share."""

    def __init__(
        self,
        proxies: str | Sequence[str],
        key: str | None,
        attempt_timeout: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if not attempt_timeout > 0:
            raise ValueError("`attempt_timeout` must be more than 0 seconds")
        self.proxies = Proxies(proxies)
        self.credentials = (
            {} if key is None else {"Authorization": b"Bearer " + header("`key`", key)}
        )
        self.attempt_timeout = attempt_timeout
        self.clock = clock
        self.staleness = Staleness()


@dataclass(frozen=True)
class SessionState:
    client: ClientState
    tokens: Tokens
    options: Options

    @classmethod
    def first(cls, client: ClientState, options: Options) -> "SessionState":
        return cls(client, Tokens(None), layered({}, options))

    def another(self, token: str | None, options: Options) -> "SessionState":
        return SessionState(self.client, Tokens(token), layered(self.options, options))
