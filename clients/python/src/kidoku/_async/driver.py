"""Carries out a flow's effects, on asyncio."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any, TypeVar, assert_never, cast

import httpx
from httpx_sse import EventSource

from .._policy.effects import Effect, Emit, Flow, Gate, Invoke, Open, Receive, Send, Sleep, Within

T = TypeVar("T")


class Driver:
    """A client's connections and gates."""

    def __init__(self, http: httpx.AsyncClient | None) -> None:
        # `Gate.CALLS` is the limit. The pool counts open streams against both of its own, so many
        # of them would starve the calls, or end the reuse of connections.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
        self.http, self._owns_http = http or httpx.AsyncClient(limits=limits), http is None
        self.gates = {gate: asyncio.Semaphore(gate.value) for gate in Gate}

    async def run(self, flow: Flow[T]) -> T:
        run = Run(self)
        async for _ in run.emitted(flow):
            raise AssertionError("a flow that emits must be iterated")
        return cast(T, run.result)

    async def close(self) -> None:
        if self._owns_http:
            await self.http.aclose()


class Run:
    """One flow under way, with the stream that it has open."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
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
            await self._close_stream()

    async def _carry_out(self, effect: Effect) -> object:
        match effect:
            case Send(request):
                return await self._driver.http.send(request)
            case Open(request, content):
                await self._close_stream()
                self._response = response = await self._driver.http.send(request, stream=True)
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
                return await function(argument)
            case Emit():
                return None
            case _:
                assert_never(effect)

    async def _close_stream(self) -> None:
        if self._response:
            await self._response.aclose()
