"""The attempts of one call: where each goes, when the next one follows, and when to give up.

A *round* tries each proxy once, without a pause. Between rounds the call backs off.
"""

import logging
import random
from typing import Any

from .._generated import operations
from ..errors import PreconditionFailedError, TokenNotReachedError, UnavailableError
from .call import Call
from .failures import ClosedError, KidokuError, NoReplyError, OutcomeUnknownError
from .repeats import Repeat, repeat_of
from .reply import Reply
from .state import ClientState

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2.0

log = logging.getLogger("kidoku")


def is_transient(error: KidokuError) -> bool:
    """502 and 504 are how a load balancer says that it had no reply."""
    return isinstance(error, NoReplyError) or error.status in (408, 429, 502, 503, 504)


class Attempts:
    def __init__(
        self, client: ClientState, call: Call[Any], stale: bool | None, deadline: float
    ) -> None:
        self._client, self._call, self._stale, self._deadline = client, call, stale, deadline
        self._halfway = (client.clock() + deadline) / 2
        self._repeat = repeat_of(call)
        self._pause = FIRST_PAUSE
        self._tried: set[str] = set()
        self._next: str | None = None
        self._offers_stale: str | None = None
        self._searches = stale is None and client.staleness.takes_turn_to_search(client.clock())
        self._went_stale = False
        self._error: KidokuError | None = None
        self.outcome_unknown = False

    def proxy(self) -> str:
        if self._repeat is Repeat.NEVER:
            return self._client.proxies.urls[0]
        return self._next or self._client.proxies.pick(self._tried)

    def prefers_stale(self) -> bool:
        if self._stale is not None:
            return self._stale
        skips_search = self._client.staleness.skips_search(self._client.clock())
        return self._went_stale or (skips_search and not self._searches)

    def succeeded(self, reply: Reply) -> None:
        if reply.stale:
            self._client.staleness.answered_stale(self._client.clock())
        if self._error and self._repeat is not Repeat.NEVER:
            self._client.proxies.current = reply.proxy

    def failed(self, proxy: str, error: KidokuError, *, was_sent: bool = True) -> float:
        """Gives the seconds until the next attempt, or raises if there is to be none."""
        if self._call.operation.method != "GET" and was_sent and _may_have_applied(error):
            self.outcome_unknown = True
        if isinstance(error, NoReplyError):
            self._client.proxies.leave(proxy)
        # What a proxy said tells the caller more than another's silence.
        if not isinstance(error, NoReplyError) or not (self._error and self._error.status):
            self._error = error
        if not is_transient(error) or not self._may_repeat():
            raise self.give_up(error)
        pause = self._plan_next(proxy, error)
        if self._client.clock() + pause >= self._deadline:
            raise self.give_up(error)
        log.debug("%s failed, and the next attempt is in %.1f s: %s", proxy, pause, error)
        return pause

    def give_up(self, last: KidokuError) -> KidokuError:
        error = last if isinstance(last, ClosedError) else self._error or last
        if self.outcome_unknown and isinstance(error, PreconditionFailedError):
            # Whoever catches a 412 reads again and redoes the change, which would double it.
            error = OutcomeUnknownError("the condition no longer holds: read what is there now")
        error.outcome_unknown = self.outcome_unknown
        error.idempotency_key = self._call.idempotency_key
        if self.outcome_unknown:
            error.add_note("The write may have taken effect.")
        return error

    def _may_repeat(self) -> bool:
        if self._repeat is Repeat.IF_NOT_APPLIED:
            return not self.outcome_unknown
        return self._repeat is Repeat.ALWAYS

    def _plan_next(self, proxy: str, error: KidokuError) -> float:
        self._next = None
        if error.status == 429 or self._is_unanswered_claim(error):
            self._next = proxy
            return self._back_off()
        if isinstance(error, TokenNotReachedError) and error.problem and error.problem.get("stale"):
            self._offers_stale = proxy
        self._tried.add(proxy)
        if len(self._tried) < len(self._client.proxies.urls):
            return 0
        if self._offers_stale and self._stale is None and not self._went_stale:
            self._go_stale()
            return 0
        return self._back_off()

    def _is_unanswered_claim(self, error: KidokuError) -> bool:
        """Only the proxy that asked knows which shard owes an answer, so it is given some time."""
        return (
            self._call.operation is operations.CLAIM_REQUESTS
            and isinstance(error, UnavailableError)
            and self._client.clock() < self._halfway
        )

    def _go_stale(self) -> None:
        """No proxy has the missing writes. If their datacenter is lost, none ever will."""
        self._client.staleness.search_failed(self._client.clock())
        self._went_stale, self._next = True, self._offers_stale

    def _back_off(self) -> float:
        self._tried.clear()
        pause, self._pause = self._pause, min(2 * self._pause, LONGEST_PAUSE)
        asked = self._error.retry_after if self._error else None
        return (asked or 0) + random.uniform(pause / 2, pause)


def _may_have_applied(error: KidokuError) -> bool:
    """A 4xx changed nothing, and a shard looks at the token before it does anything."""
    return (error.status or 500) >= 500 and not isinstance(error, TokenNotReachedError)
