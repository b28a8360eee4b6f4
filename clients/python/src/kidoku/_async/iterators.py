"""Flows that emit, as async iterators."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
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

    def __init__(self, driver: Driver, resume: Callable[[], Flow[None]]) -> None:
        self._run, self._resume = Run(driver), resume
        self._reading = asyncio.Lock()
        self._begin()

    def _begin(self) -> None:
        self._values = self._run.emitted(self._resume())

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        async with self._reading:
            return await self._read()

    async def _read(self) -> T:
        try:
            return cast(T, await anext(self._values))
        except StopAsyncIteration:
            raise
        except BaseException:
            # A generator that has raised or was cancelled, as by `asyncio.wait_for`, is over, and
            # the next read would pass for the end.
            self._begin()
            raise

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
        super().__init__(driver, subscription.follow)
        self._subscription = subscription

    def _begin(self) -> None:
        super()._begin()
        self._is_open = False

    @property
    def last_event_id(self) -> str | None:
        """Store it once an event is handled, and a later stream can resume from there."""
        return self._subscription.last_event_id

    async def open(self) -> Self:
        """Returns once the stream is listening: no later write is missed."""
        async with self._reading:
            await self._open()
        return self

    async def _open(self) -> None:
        if not self._is_open:
            with suppress(StopAsyncIteration):
                await super()._read()
            self._is_open = True

    async def _read(self) -> T:
        await self._open()
        return await super()._read()

    async def __aenter__(self) -> Self:
        return await self.open()
