"""Flows that emit, as async iterators."""

from collections.abc import AsyncIterator
from typing import Generic, Self, TypeVar, cast

from .._policy.effects import Flow
from .._policy.events import Subscription
from .._policy.paging import Listing
from .driver import Driver, Run

T = TypeVar("T")
Page = TypeVar("Page")


class AsyncPager(Generic[T, Page]):
    """A list. Iterating gives all its rows, and fetches each page when it is needed."""

    def __init__(self, driver: Driver, listing: Listing) -> None:
        self._driver, self._listing = driver, listing

    def __aiter__(self) -> AsyncIterator[T]:
        return Run(self._driver).emitted(self._listing.rows())

    def pages(self) -> AsyncIterator[Page]:
        return Run(self._driver).emitted(self._listing.pages())

    async def page(self) -> Page:
        """The first page alone."""
        return cast(Page, await self._driver.run(self._listing.page()))


class AsyncStream(Generic[T]):
    """An iterator that may hold a connection. Use it in an `async with`, or close it."""

    def __init__(self, driver: Driver, flow: Flow[None]) -> None:
        self._values = Run(driver).emitted(flow)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        return cast(T, await anext(self._values))

    async def close(self) -> None:
        """Ends the iteration. To end one that another task is waiting in, cancel that task."""
        await self._values.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncEventStream(AsyncStream[T]):
    """Events, at least once each, across lost connections and proxies. `async with` opens it."""

    def __init__(self, driver: Driver, subscription: Subscription) -> None:
        super().__init__(driver, subscription.follow())
        self._subscription, self._is_open = subscription, False

    @property
    def last_event_id(self) -> str | None:
        """Store it once an event is handled, and a later stream can resume from there."""
        return self._subscription.last_event_id

    async def open(self) -> Self:
        """Returns once the stream is listening: no later write is missed."""
        if not self._is_open:
            await anext(self._values, None)
            self._is_open = True
        return self

    async def __anext__(self) -> T:
        await self.open()
        return await super().__anext__()

    async def __aenter__(self) -> Self:
        return await self.open()
