"""A cart worker's loop: claim a request, run it at most once, and report how it went."""

import inspect
import logging
from collections.abc import Callable
from typing import Any, TypeVar

from .._generated import operations
from ..errors import (
    InvalidRequestError,
    InvalidTransitionError,
    RequestNotFoundError,
    TooLargeError,
)
from ..types import Lane, Request
from .attempts import is_transient
from .call import Call
from .effects import Flow, Invoke, Sleep
from .exchange import perform
from .failures import KidokuError
from .options import Options, layered
from .repeats import with_keys
from .state import SessionState

T = TypeVar("T")

CLAIM_WAIT = 2.0
"""A claim is never broken off, since it may have taken a request. So a stop waits this long."""
CALL_TIMEOUT = 10.0

log = logging.getLogger("kidoku")


class Failed(Exception):
    """A worker's handler raises this to say that the job was certainly not done."""

    def __init__(self, reason: str | None = None, result: object = None) -> None:
        super().__init__(reason, result)
        self.reason, self.result = reason, result


class Worker:
    def __init__(
        self,
        session: SessionState,
        handler: Callable[[Request], object],
        lane: Lane | None,
        lease_seconds: float,
        stop_is_set: Callable[[], bool],
        options: Options,
    ) -> None:
        if not callable(handler):
            raise TypeError(f"`handler` must be a function, not {type(handler).__name__}")
        self._session, self._handler, self._stop_is_set = session, handler, stop_is_set
        self._lane, self._lease_seconds = lane, lease_seconds
        self._options = layered({"timeout": CALL_TIMEOUT}, options)
        self._halted = False

    def slots(self, concurrency: int) -> list[Flow[None]]:
        """Flows to run side by side. Each claims only when free, so no lease runs down idle."""
        if concurrency < 1:
            raise ValueError("`concurrency` must be at least 1")
        return [self._slot() for _ in range(concurrency)]

    def halt(self) -> None:
        self._halted = True

    def _is_stopping(self) -> bool:
        return self._halted or self._stop_is_set()

    def _slot(self) -> Flow[None]:
        body = {"limit": 1, "lane": self._lane, "lease_seconds": self._lease_seconds}
        claim = Call(operations.CLAIM_REQUESTS, body=body, options=self._options, wait=CLAIM_WAIT)
        try:
            while not self._is_stopping():
                claims = yield from self._until_answered(claim)
                for request in claims["requests"] if claims else []:
                    yield from self._serve(request)
        finally:
            # If this slot met an error, the others finish their jobs and it reaches the caller.
            self.halt()

    def _serve(self, request: Request) -> Flow[None]:
        # The handler may change the dict that it is given.
        id, claim = request["id"], request.get("claim")
        # A repeated claim gives the request as it is now, which may be after its lease.
        if request["status"] == "is_requested":
            outcome = yield from self._run(request)
        elif request["status"] == "in_doubt":
            outcome = {"to": "failed", "reason": "lease_expired"}
        else:
            return
        if _is_unfinished(result := outcome.get("result")):
            if inspect.iscoroutine(result):
                result.close()
            yield from self._report(
                id, {"to": "in_doubt", "reason": "handler_raised", "claim": claim}
            )
            raise TypeError(
                f"the handler returned a {type(result).__name__} instead of doing the job, so"
                f" request {id} is in doubt. Await it, in a handler of AsyncKidoku"
            )
        try:
            yield from self._report(id, {**outcome, "claim": claim})
        except (InvalidTransitionError, RequestNotFoundError) as error:
            log.error("request %s was settled otherwise, not as %s: %s", id, outcome["to"], error)

    def _run(self, request: Request) -> Flow[dict[str, Any]]:
        id, began = request["id"], self._session.client.clock()
        try:
            outcome = {"to": "succeeded", "result": (yield Invoke(self._handler, request))}
        except Failed as failed:
            outcome = {"to": "failed", "reason": failed.reason, "result": failed.result}
        except Exception:
            # It may have done the job before it raised.
            log.exception("the handler raised, so request %s is in doubt", id)
            outcome = {"to": "in_doubt", "reason": "handler_raised"}
        if self._session.client.clock() - began > self._lease_seconds:
            log.warning("request %s outlasted its lease: raise `lease_seconds`", id)
        return outcome

    def _report(self, id: str, body: dict[str, Any]) -> Flow[None]:
        try:
            answer = yield from self._until_answered(self._transition(id, body))
        except (TypeError, ValueError, TooLargeError, InvalidRequestError) as error:
            # The outcome matters more than its details.
            log.error("request %s is reported without its result and reason: %s", id, error)
            bare = {"to": body["to"], "claim": body["claim"]}
            answer = yield from self._until_answered(self._transition(id, bare))
        if answer is None:
            log.error("stopped before request %s could be reported as %s", id, body["to"])

    def _transition(self, id: str, body: dict[str, Any]) -> Call[Request]:
        return Call(operations.TRANSITION_REQUEST, (id,), body=body, options=self._options)

    def _until_answered(self, call: Call[T]) -> Flow[T | None]:
        """Repeats it under one key through any outage. None if the worker stops meanwhile."""
        call = with_keys(call)
        while True:
            try:
                return (yield from perform(self._session, call))
            except KidokuError as error:
                if not is_transient(error):
                    raise
                log.warning("the worker cannot reach Kidoku: %s", error)
            if self._is_stopping():
                return None
            yield Sleep(1)


def _is_unfinished(result: object) -> bool:
    """As from `lambda request: book(request)` with an async `book`, whose body has not run."""
    return inspect.isawaitable(result) or inspect.isgenerator(result) or inspect.isasyncgen(result)
