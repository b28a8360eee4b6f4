"""One call from start to end: its tokens, its attempts and its result."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar, cast

import httpx

from .._generated import operations
from ..errors import NotFoundError
from . import wire
from .attempts import Attempts
from .call import Call
from .effects import Emit, Flow, Gate, Open, Receive, Send, Sleep, Within
from .failures import ClosedError, NoReplyError
from .options import Options, layered
from .repeats import with_keys
from .reply import Reply, error_of, result_of
from .state import SessionState
from .tokens import that_fit

T = TypeVar("T")

TIMEOUT = 30.0
JOB_TIMEOUT = 3600.0
CONNECT_TIMEOUT = 2.0
LONGEST_WAIT = 30.0

# The server lets these run past its own deadline, so their silence is no sign of a hung proxy.
_JOBS = (
    operations.DOWNLOAD_BACKUP,
    operations.ERASE_USER,
    operations.FAIL_OVER,
    operations.GET_DIGEST,
    operations.MOVE_REPLICA,
    operations.READ_BACKUP_BASE,
    operations.READ_BACKUP_LOG,
    operations.RESTORE_BACKUP,
    operations.RUN_DRILL,
    operations.VERIFY_DATA,
)
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
# Only the server can merge tokens, and any read does. A direct chat always exists.
_MERGE = Call(operations.GET_CHAT, ("dm:kidoku,kidoku",))


def perform(session: SessionState, call: Call[T]) -> Flow[T]:
    """Makes the call, and gives its result."""
    exchange = Exchange(session, with_keys(call))
    try:
        response, reply = yield from exchange.run()
    except NotFoundError as error:
        # An earlier attempt, whose reply was lost, has dismissed it.
        if call.operation is operations.DISMISS_CONFLICT and error.outcome_unknown:
            return cast(T, None)
        raise
    match call.operation.returns:
        case "json":
            return cast(T, result_of(response, reply))
        case "text":
            return cast(T, response.text)
        case _:
            return cast(T, None)


def download(session: SessionState, call: Call[bytes]) -> Flow[None]:
    """Emits the reply's body in chunks."""
    _, reply = yield from Exchange(session, call).run()
    try:
        while (chunk := (yield Receive())) is not None:
            yield Emit(chunk)
    except httpx.RequestError as cause:
        raise NoReplyError(f"{reply.proxy} broke off the download: {cause!r}") from cause


def tokens_to_carry(session: SessionState, deadline: float) -> Flow[Sequence[str]]:
    """All of the session's tokens, after merging them if one header cannot hold them."""
    held = session.tokens.held()
    if len(that_fit(held)) == len(held):
        return held
    seconds = deadline - session.client.clock()
    try:
        # One merges while the others wait, or each of a thousand calls would do the same work.
        merged: Sequence[str] = yield Within(Gate.TOKEN_MERGE, seconds, _merge(session, deadline))
    except TimeoutError:
        raise NoReplyError("timed out while the session's tokens were being merged") from None
    return merged


def _merge(session: SessionState, deadline: float) -> Flow[Sequence[str]]:
    # A stale answer still names every write in its token, and no option of the user's applies.
    merger = SessionState(session.client, session.tokens, Options(stale=True))
    while True:
        held = session.tokens.held()
        if len(some := that_fit(held)) == len(held):
            return held
        yield from Exchange(merger, _MERGE, deadline).run_with(some)


class Exchange(Generic[T]):
    """Bad input raises here, before anything is sent."""

    def __init__(self, session: SessionState, call: Call[T], deadline: float | None = None) -> None:
        self._session, self._client, self._call = session, session.client, call
        options = layered(session.options, call.options)
        self._target, self._content = wire.target(call), wire.content(call)
        self._headers = {**self._client.credentials, **wire.headers(call, options)}
        if call.wait is not None and not call.wait >= 0:
            raise ValueError("`wait` must be a number of seconds, from 0 up")

        if call.operation in _JOBS:
            timeout = self._patience = call.options.get("timeout") or JOB_TIMEOUT
        else:
            timeout, self._patience = (
                options.get("timeout") or TIMEOUT,
                self._client.attempt_timeout,
            )
        self._wait_until = self._client.clock() + min(call.wait or 0, LONGEST_WAIT)
        self.deadline = self._wait_until + timeout if deadline is None else deadline
        self._attempts = Attempts(self._client, call, options.get("stale"), self.deadline)

    def run(self) -> Flow[tuple[httpx.Response, Reply]]:
        tokens: Sequence[str] = ()
        if self._call.operation.takes_token:
            tokens = yield from tokens_to_carry(self._session, self.deadline)
        return (yield from self.run_with(tokens))

    def run_with(self, tokens: Sequence[str]) -> Flow[tuple[httpx.Response, Reply]]:
        while True:
            try:
                proxy, outcome = yield from self._attempt_in_turn(tokens)
            except ClosedError as closed:
                raise self._attempts.give_up(closed) from None
            if isinstance(outcome, httpx.RequestError):
                error = NoReplyError(f"no reply from {proxy}: {outcome!r}")
                error.__cause__ = outcome
                was_sent = not isinstance(outcome, _NEVER_SENT)
                yield Sleep(self._attempts.failed(proxy, error, was_sent=was_sent))
                continue
            if token := outcome.headers.get("Kidoku-Token"):
                self._session.tokens.add(token, covers=tokens)
            if outcome.is_success:
                key = self._call.idempotency_key
                reply = Reply(outcome.status_code, outcome.headers, proxy, key)
                self._attempts.succeeded(reply)
                return outcome, reply
            yield Sleep(self._attempts.failed(proxy, error_of(outcome, proxy)))

    def _attempt_in_turn(
        self, tokens: Sequence[str]
    ) -> Flow[tuple[str, httpx.Response | httpx.RequestError]]:
        attempt = self._attempt(tokens)
        # A call that the server holds back on purpose must not keep quick ones waiting.
        if self._call.wait or self._call.operation.returns in ("events", "bytes"):
            return (yield from attempt)
        try:
            made: tuple[str, Any] = yield Within(Gate.CALLS, self._seconds_left(), attempt)
        except TimeoutError:
            late = NoReplyError(f"timed out behind {Gate.CALLS.value} other calls of this client")
            raise self._attempts.give_up(late) from None
        return made

    def _attempt(
        self, tokens: Sequence[str]
    ) -> Flow[tuple[str, httpx.Response | httpx.RequestError]]:
        # Chosen only now: the current proxy may have failed while this call waited its turn.
        proxy, returns = self._attempts.proxy(), self._call.operation.returns
        request = self._request(proxy, tokens)
        try:
            if returns == "events" or returns == "bytes":
                return proxy, (yield Open(request, returns))
            return proxy, (yield Send(request))
        except httpx.RequestError as error:
            return proxy, error

    def _request(self, proxy: str, tokens: Sequence[str]) -> httpx.Request:
        wait = max(self._wait_until - self._client.clock(), 0)
        preferences = ["stale"] if self._attempts.prefers_stale() else []
        preferences += [f"wait={wait:.3f}"] if wait else []
        varying = {"Kidoku-Token": ",".join(tokens), "Prefer": ", ".join(preferences)}
        headers = self._headers | {name: text.encode() for name, text in varying.items() if text}
        seconds = min(self._patience + wait, self._seconds_left())
        timeout = httpx.Timeout(seconds, connect=min(seconds, CONNECT_TIMEOUT))
        return httpx.Request(
            self._call.operation.method,
            proxy + self._target,
            headers=[(name.encode(), value) for name, value in headers.items()],
            content=self._content,
            extensions={"timeout": timeout.as_dict()},
        )

    def _seconds_left(self) -> float:
        # To a socket, a timeout of zero means that it must not block.
        return max(self.deadline - self._client.clock(), 0.001)
