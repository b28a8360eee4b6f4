"""Flows that emit, as iterators."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import GEN_RUNNING, getgeneratorstate
from threading import RLock
from typing import Generic, Self, TypeVar, cast

from .._policy.effects import Flow
from .._policy.events import Subscription
from .._policy.paging import Listing
from .driver import Driver, Run

T = TypeVar("T")
Page = TypeVar("Page")


class Pager(Generic[T, Page]):
    """A list. Iterating gives all its rows, and fetches each page when it is needed."""

    def __init__(self, driver: Driver, listing: Listing) -> None:
        self._driver, self._listing = driver, listing

    def __iter__(self) -> Iterator[T]:
        return Run(self._driver).emitted(self._listing.rows())

    def pages(self) -> Iterator[Page]:
        return Run(self._driver).emitted(self._listing.pages())

    def page(self) -> Page:
        """The first page alone."""
        return cast(Page, self._driver.run(self._listing.page()))


class Stream(Generic[T]):
    """An iterator that may hold a connection. Use it in a `with`, or close it."""

    def __init__(self, driver: Driver, resume: Callable[[], Flow[None]]) -> None:
        self._run, self._resume = Run(driver), resume
        self._reading = RLock()
        self._begin()

    def _begin(self) -> None:
        self._values = self._run.emitted(self._resume())

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        with self._reading:
            try:
                return cast(T, next(self._values))
            except StopIteration:
                raise
            except BaseException:
                # A generator that has raised is over, and the next read would pass for the end.
                self._begin()
                raise

    def close(self) -> None:
        """Ends the iteration, also one that another thread is waiting in."""
        self._run.interrupt()
        with self._reading:
            # In a signal handler the read is further up this stack, and ends by itself.
            if getgeneratorstate(self._values) != GEN_RUNNING:
                self._values.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class EventStream(Stream[T]):
    """Events, at least once each, across lost connections and proxies. `with` opens it."""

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

    def open(self) -> Self:
        """Returns once the stream is listening: no later write is missed."""
        with self._reading:
            if not self._is_open:
                with suppress(StopIteration):
                    super().__next__()
                self._is_open = True
        return self

    def __next__(self) -> T:
        with self._reading:
            self.open()
            return super().__next__()

    def __enter__(self) -> Self:
        return self.open()
