"""`AsyncKidoku` behind the interface of `Kidoku`, so that one test runs against both."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from anyio.from_thread import BlockingPortal

from kidoku import AsyncPager, AsyncSession, AsyncStream


class Blocking:
    def __init__(self, inner: Any, portal: BlockingPortal) -> None:
        self._inner, self._portal = inner, portal

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._inner, name)
        if not callable(found):
            return found
        return lambda *arguments, **keywords: self._settled(found(*arguments, **keywords))

    def __repr__(self) -> str:
        return repr(self._inner)

    def __iter__(self) -> Iterator[Any]:
        return Blocking(aiter(self._inner), self._portal)

    def __next__(self) -> Any:
        end = object()
        value = self._settled(anext(self._inner, end))
        if value is end:
            raise StopIteration
        return value

    def __enter__(self) -> Any:
        return self.__aenter__()

    def __exit__(self, *error: object) -> None:
        self.__aexit__(*error)

    def work(self, handler: Callable[[Any], object], **options: Any) -> None:
        self._settled(self._inner.work(lambda it: asyncio.to_thread(handler, it), **options))

    def _settled(self, value: Any) -> Any:
        if inspect.isawaitable(value):
            value = self._portal.call(_awaited, value)
        is_async = isinstance(value, AsyncSession | AsyncPager | AsyncStream)
        return Blocking(value, self._portal) if is_async or inspect.isasyncgen(value) else value


async def _awaited(value: Awaitable[object]) -> object:
    return await value
