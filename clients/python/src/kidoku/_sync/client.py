"""`Kidoku` and its sessions: the generated methods, and those of several requests."""

import inspect
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, Self, TypeVar, Unpack

import httpx

from .._generated.sync_methods import Methods
from .._policy.call import Call
from .._policy.device import Device
from .._policy.events import SILENCE, Subscription
from .._policy.exchange import download, perform
from .._policy.options import Options
from .._policy.paging import History, by_cursor
from .._policy.state import ATTEMPT_TIMEOUT, ClientState, SessionState
from .._policy.worker import Worker
from ..steps import Step
from ..types import CartEvent, ChatEvent, Lane, Message, MessagePage, Request, ThreadEvent
from .driver import Driver
from .iterators import EventStream, Pager, Stream

T = TypeVar("T")


class Session(Methods):
    """One user's view of Kidoku: each call sees all that the session's earlier calls saw."""

    def __init__(self, driver: Driver, state: SessionState) -> None:
        self._driver, self._state = driver, state

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._state.client.proxies.urls}>"

    @property
    def token(self) -> str:
        """Keep it, as in a cookie, and `session(token)` goes on from here in any process."""
        return ",".join(self._state.tokens.held())

    def session(self, token: str | None = None, **options: Unpack[Options]) -> "Session":
        """A session with a token of its own, on the same connections and with these options."""
        return Session(self._driver, self._state.another(token, options))

    def messages_before(
        self,
        chat: str,
        id: str | int | None = None,
        *,
        root: str | int | None = None,
        for_: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> Pager[Message, MessagePage]:
        """A chat's history, or with `root` a thread's, newest first. `limit` is for each page."""
        query = {"for": for_, "include": include, "limit": limit}
        return Pager(self._driver, History(self._state, chat, root, query, options).before(id))

    def messages_after(
        self,
        chat: str,
        id: str | int | None = None,
        *,
        root: str | int | None = None,
        for_: str | None = None,
        include: str | None = None,
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> Pager[Message, MessagePage]:
        """A chat's history, or with `root` a thread's, oldest first. `limit` is for each page."""
        query = {"for": for_, "include": include, "limit": limit}
        return Pager(self._driver, History(self._state, chat, root, query, options).after(id))

    def stream_events(
        self,
        *,
        user: str | None = None,
        chat: str | None = None,
        partition: str | None = None,
        types: str | None = None,
        origin: str | None = None,
        last_event_id: str | None = None,
        silence: float = SILENCE,
        **options: Unpack[Options],
    ) -> EventStream[ChatEvent | ThreadEvent]:
        """The events of a `user`, a `chat`, or a `partition` of all chats such as "0/4"."""
        query = {
            "user": user,
            "chat": chat,
            "partition": partition,
            "types": types,
            "origin": origin,
        }
        events = Subscription(self._state, query, last_event_id, silence, options)
        return EventStream(self._driver, events)

    def stream_cart_events(
        self,
        *,
        user: str | None = None,
        item: str | None = None,
        partition: str | None = None,
        types: str | None = None,
        origin: str | None = None,
        last_event_id: str | None = None,
        silence: float = SILENCE,
        **options: Unpack[Options],
    ) -> EventStream[CartEvent]:
        """The events of all carts, or of a `user`, an `item` or a `partition`."""
        query = {
            "user": user,
            "item": item,
            "partition": partition,
            "types": types,
            "origin": origin,
        }
        events = Subscription(
            self._state, {"topic": "carts", **query}, last_event_id, silence, options
        )
        return EventStream(self._driver, events)

    def sync_device(
        self,
        user: str,
        cursor: str | None = None,
        *,
        include: str | None = None,
        live: bool = False,
        **options: Unpack[Options],
    ) -> Stream[Step]:
        """The steps that bring a device up to date from its `cursor`, and with `live` keep it so.

        A new device has no cursor, and gets the row of each chat. Keep `include` the same.
        """
        device = Device(self._state, user, cursor, include, options)
        return Stream(self._driver, lambda: device.sync(live))

    def work(
        self,
        handler: Callable[[Request], object],
        *,
        lane: Lane | None = None,
        concurrency: int = 1,
        lease_seconds: float = 30,
        stop: Event | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Runs external cart requests in threads, each at most once, until `stop` or Ctrl-C.

        What the handler returns is the request's `result`. If it raises `Failed` the request has
        failed, and any other exception leaves it in doubt. Jobs under way finish before this ends.
        """
        if inspect.iscoroutinefunction(handler):
            raise TypeError("an async handler needs AsyncKidoku")
        worker = Worker(
            self._state, handler, lane, lease_seconds, (stop or Event()).is_set, options
        )
        slots = worker.slots(concurrency)
        with ThreadPoolExecutor(concurrency, "kidoku-worker") as threads:
            try:
                list(threads.map(self._driver.run, slots))
            finally:
                worker.halt()

    def _call(self, call: Call[T]) -> T:
        return self._driver.run(perform(self._state, call))

    def _list(self, call: Call[T]) -> Pager[Any, T]:
        return Pager(self._driver, by_cursor(self._state, call))

    def _download(self, call: Call[bytes]) -> Stream[bytes]:
        # Always the same flow, since a download that began again would repeat its bytes.
        flow = download(self._state, call)
        return Stream(self._driver, lambda: flow)


class Kidoku(Session):
    """The connections to a cluster, and a session on them. Make one, and share it among threads.

    Args:
        proxies: One URL, or several to fail over between, the nearest first.
        key: The app, admin or read key, if the cluster has keys.
        attempt_timeout: The seconds after which a silent proxy counts as hung. Keep it above the
            cluster's `proxy.deadline`.
        http_client: Your own, as for a private certificate authority. You close it.
    """

    def __init__(
        self,
        proxies: str | Sequence[str],
        *,
        key: str | None = None,
        attempt_timeout: float = ATTEMPT_TIMEOUT,
        http_client: httpx.Client | None = None,
        **options: Unpack[Options],
    ) -> None:
        state = SessionState.first(ClientState(proxies, key, attempt_timeout), options)
        super().__init__(Driver(http_client), state)

    def close(self) -> None:
        """Ends its sessions too. Requests on the wire get their replies, and streams raise."""
        self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
