"""httpx clients that are each lent to one request at a time.

One client for all would be simpler. But whenever a request starts or ends, httpcore goes through
all connections once for each idle one, and it offers the same idle one to every waiting request.
With a hundred connections, that costs several times as much as the rest of a call.
"""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

import httpx

from .effects import Gate
from .failures import ClosedError

Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)


class Pool(Generic[Http]):
    """With the user's `own` client, it lends that to everyone and never has it closed."""

    def __init__(self, make: Callable[..., Http], own: Http | None) -> None:
        self._make: Callable[..., Http] = make
        self._own: Http | None = own
        self._idle: list[Http] = []
        # Loading the certificate authorities is the slow part of making a client.
        self._tls = None if own else httpx.create_ssl_context()
        self._lock = Lock()
        self._is_closed = False

    def check_open(self) -> None:
        if self._is_closed:
            raise ClosedError("the client has been closed")

    def take(self) -> Http:
        with self._lock:
            self.check_open()
            if self._idle:
                # The last to come back is the likeliest to have a live connection.
                return self._idle.pop()
        return self._own or self._make(verify=self._tls)

    def give_back(self, http: Http) -> list[Http]:
        """Gives those that the caller must close."""
        if self._own:
            return []
        with self._lock:
            if self._is_closed or len(self._idle) >= Gate.CALLS.value:
                return [http]
            self._idle.append(http)
        return []

    def close(self) -> list[Http]:
        """Gives those that the caller must close. The lent ones follow as they come back."""
        with self._lock:
            idle, self._idle, self._is_closed = self._idle, [], True
        return idle
