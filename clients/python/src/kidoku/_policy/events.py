"""A stream of events that outlives its connections."""

import json
import math
import random
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx
from httpx_sse import ServerSentEvent, SSEError

from .._generated import operations
from .attempts import FIRST_PAUSE
from .call import Call
from .effects import Emit, Flow, Receive, Sleep
from .exchange import Exchange, tokens_to_carry
from .failures import KidokuError, NoReplyError
from .options import Options
from .state import SessionState

SILENCE = 35.0
"""A quiet stream still has a `cursor` event every 15 seconds, so this is two missed."""


class Subscription:
    def __init__(
        self,
        session: SessionState,
        query: Mapping[str, object],
        last_event_id: str | None,
        silence: float,
        options: Options,
    ) -> None:
        if not silence > 0:
            raise ValueError("`silence` must be more than 0 seconds")
        self._session, self._query, self._silence, self._options = session, query, silence, options
        self._proxy = ""
        self._has_listened = False
        self.last_event_id = last_event_id

    def follow(self) -> Flow[None]:
        """Emits None once it is listening, and then each event."""
        yield from self.listen(math.inf if self._has_listened else None)
        self._has_listened = True
        yield Emit(None)
        while True:
            yield Emit((yield from self.next_event()))

    def listen(self, deadline: float | None = None) -> Flow[None]:
        """Connects, and waits for the `cursor` event with which a stream opens."""
        while True:
            call = Call(
                operations.STREAM_EVENTS,
                query=self._query,
                options=self._options,
                last_event_id=self.last_event_id,
            )
            exchange = Exchange(self._session, call, deadline)
            deadline = exchange.deadline
            response, reply = yield from exchange.run()
            # httpx has one read timeout for headers and body, but looks it up again for the body.
            response.request.extensions["timeout"]["read"] = self._silence
            self._proxy = reply.proxy
            if (yield from self._receive()):
                return
            if self._session.client.clock() >= deadline:
                raise NoReplyError(f"{reply.proxy} ended the stream before it began")

    def next_event(self) -> Flow[Any]:
        yield from self._bound_tokens()
        while True:
            received = yield from self._receive()
            if received is None:
                # It has worked once, so an outage is waited out however long it lasts.
                yield from self.listen(math.inf)
            elif received.event != "cursor":
                event = json.loads(received.data)
                # A read that the event prompts must see its write.
                self._session.tokens.add(event["token"])
                return event

    def _receive(self) -> Flow[ServerSentEvent | None]:
        received: ServerSentEvent | None = None
        try:
            received = yield Receive()
        except SSEError as cause:
            raise KidokuError(f"{self._proxy} sent no events. Is it a Kidoku proxy?") from cause
        except httpx.RequestError:
            self._session.client.proxies.leave(self._proxy)
        if received is None:
            # All of a proxy's streams end together, and should not all come back together.
            yield Sleep(random.uniform(FIRST_PAUSE, 3 * FIRST_PAUSE))
        else:
            self.last_event_id = received.id
        return received

    def _bound_tokens(self) -> Flow[None]:
        """A session that only listens makes no call that would merge its events' tokens."""
        client = self._session.client
        # They are all still held, and the next event tries again.
        with suppress(KidokuError):
            yield from tokens_to_carry(self._session, client.clock() + client.attempt_timeout)
