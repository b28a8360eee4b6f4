"""`AsyncKidoku` and its sessions: the generated methods, and those of several requests."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Self, TypeVar, Unpack

import httpx

from .._generated.async_methods import AsyncMethods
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
from .iterators import AsyncEventStream, AsyncPager, AsyncStream

T = TypeVar("T")


class AsyncSession(AsyncMethods):
    """One user's view of Kidoku: each call sees all that the session's earlier calls saw."""

    def __init__(self, driver: Driver, state: SessionState) -> None:
        self._driver, self._state = driver, state

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._state.client.proxies.urls}>"

    @property
    def token(self) -> str:
        """Keep it, as in a cookie, and `session(token)` goes on from here in any process."""
        return ",".join(self._state.tokens.held())

    def session(self, token: str | None = None, **options: Unpack[Options]) -> "AsyncSession":
        """A session with a token of its own, on the same connections and with these options."""
        return AsyncSession(self._driver, self._state.another(token, options))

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
    ) -> AsyncPager[Message, MessagePage]:
        """A chat's history, or with `root` a thread's, newest first. `limit` is for each page."""
        query = {"for": for_, "include": include, "limit": limit}
        return AsyncPager(self._driver, History(self._state, chat, root, query, options).before(id))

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
    ) -> AsyncPager[Message, MessagePage]:
        """A chat's history, or with `root` a thread's, oldest first. `limit` is for each page."""
        query = {"for": for_, "include": include, "limit": limit}
        return AsyncPager(self._driver, History(self._state, chat, root, query, options).after(id))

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
    ) -> AsyncEventStream[ChatEvent | ThreadEvent]:
        """The events of a `user`, a `chat`, or a `partition` of all chats such as "0/4"."""
        query = {
            "user": user,
            "chat": chat,
            "partition": partition,
            "types": types,
            "origin": origin,
        }
        events = Subscription(self._state, query, last_event_id, silence, options)
        return AsyncEventStream(self._driver, events)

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
    ) -> AsyncEventStream[CartEvent]:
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
        return AsyncEventStream(self._driver, events)

    def sync_device(
        self,
        user: str,
        cursor: str | None = None,
        *,
        include: str | None = None,
        live: bool = False,
        **options: Unpack[Options],
    ) -> AsyncStream[Step]:
        """The steps that bring a device up to date from its `cursor`, and with `live` keep it so.

        A new device has no cursor, and gets the row of each chat. Keep `include` the same.
        """
        device = Device(self._state, user, cursor, include, options)
        return AsyncStream(self._driver, lambda: device.sync(live))

    async def work(
        self,
        handler: Callable[[Request], Awaitable[object]],
        *,
        lane: Lane | None = None,
        concurrency: int = 1,
        lease_seconds: float = 30,
        stop: asyncio.Event | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Runs external cart requests, each at most once, until `stop` is set.

        What the handler returns is the request's `result`. If it raises `Failed` the request has
        failed, and any other exception leaves it in doubt. Jobs under way finish before this ends,
        unless it is cancelled, which leaves them in doubt.
        """
        stop = stop or asyncio.Event()
        worker = Worker(self._state, handler, lane, lease_seconds, stop.is_set, options)
        slots = map(self._driver.run, worker.slots(concurrency))
        for error in await asyncio.gather(*slots, return_exceptions=True):
            if error:
                raise error

    async def _call(self, call: Call[T]) -> T:
        return await self._driver.run(perform(self._state, call))

    def _list(self, call: Call[T]) -> AsyncPager[Any, T]:
        return AsyncPager(self._driver, by_cursor(self._state, call))

    def _download(self, call: Call[bytes]) -> AsyncStream[bytes]:
        # Always the same flow, since a download that began again would repeat its bytes.
        flow = download(self._state, call)
        return AsyncStream(self._driver, lambda: flow)


class AsyncKidoku(AsyncSession):
    """The connections to a cluster, and a session on them. Make one for each event loop.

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
        http_client: httpx.AsyncClient | None = None,
        **options: Unpack[Options],
    ) -> None:
        state = SessionState.first(ClientState(proxies, key, attempt_timeout), options)
        super().__init__(Driver(http_client), state)

    async def close(self) -> None:
        """Ends its sessions too. Requests on the wire get their replies, and streams raise."""
        await self._driver.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
