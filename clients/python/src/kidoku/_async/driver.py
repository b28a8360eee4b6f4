"""Carries out a flow's effects, on asyncio."""

import asyncio
import inspect
from collections.abc import AsyncGenerator
from typing import Any, TypeVar, assert_never, cast

import httpx
from httpx_sse import EventSource

from .._policy.effects import Effect, Emit, Flow, Gate, Invoke, Open, Receive, Send, Sleep, Within
from .._policy.pool import Pool

T = TypeVar("T")


class Driver:
    """A client's connections and gates."""

    def __init__(self, http: httpx.AsyncClient | None) -> None:
        self.pool = Pool(httpx.AsyncClient, http)
        self.streams: set[httpx.Response] = set()
        self.gates = {gate: asyncio.Semaphore(gate.value) for gate in Gate}

    async def run(self, flow: Flow[T]) -> T:
        run = Run(self)
        async for _ in run.emitted(flow):
            raise AssertionError("a flow that emits must be iterated")
        return cast(T, run.result)

    async def send(self, request: httpx.Request) -> httpx.Response:
        http = self.pool.take()
        try:
            return await http.send(request)
        finally:
            await self.give_back(http)

    async def give_back(self, http: httpx.AsyncClient) -> None:
        for spare in self.pool.give_back(http):
            await spare.aclose()

    async def close(self) -> None:
        for idle in self.pool.close():
            await idle.aclose()
        for stream in self.streams.copy():
            await stream.aclose()


class Run:
    """One flow under way, with the stream that it has open."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._http: httpx.AsyncClient | None = None
        self._response: httpx.Response | None = None
        self._parts: Any = None
        self.result: object = None

    async def emitted(self, flow: Flow[Any]) -> AsyncGenerator[Any, None]:
        try:
            effect = next(flow)
            while True:
                if isinstance(effect, Emit):
                    yield effect.value
                try:
                    result = await self._carry_out(effect)
                except Exception as error:
                    effect = flow.throw(error)
                else:
                    effect = flow.send(result)
        except StopIteration as end:
            self.result = end.value
        finally:
            flow.close()
            await self._close_stream()

    async def _carry_out(self, effect: Effect) -> object:
        match effect:
            case Send(request):
                return await self._driver.send(request)
            case Open(request, content):
                await self._close_stream()
                self._http = self._driver.pool.take()
                self._response = response = await self._http.send(request, stream=True)
                self._driver.streams.add(response)
                self._driver.pool.check_open()
                if not response.is_success:
                    await response.aread()
                is_events = content == "events"
                self._parts = (
                    EventSource(response).aiter_sse() if is_events else response.aiter_bytes()
                )
                return response
            case Receive():
                return await anext(self._parts, None)
            case Sleep(seconds):
                await asyncio.sleep(seconds)
                return None
            case Within(gate, seconds, flow):
                async with asyncio.timeout(seconds):
                    await self._driver.gates[gate].acquire()
                try:
                    return await self._driver.run(flow)
                finally:
                    self._driver.gates[gate].release()
            case Invoke(function, argument):
                result = function(argument)
                return await result if inspect.isawaitable(result) else result
            case Emit():
                return None
            case _:
                assert_never(effect)

    async def _close_stream(self) -> None:
        response, http, self._response, self._http = self._response, self._http, None, None
        if response:
            self._driver.streams.discard(response)
            await response.aclose()
        if http:
            await self._driver.give_back(http)
