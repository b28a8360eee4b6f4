"""Carries out a flow's effects, blocking."""

import socket
import threading
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any, TypeVar, assert_never, cast

import httpx
from httpx_sse import EventSource

from .._policy.effects import Effect, Emit, Flow, Gate, Invoke, Open, Receive, Send, Sleep, Within
from .._policy.pool import Pool

T = TypeVar("T")


class Driver:
    """A client's connections and gates."""

    def __init__(self, http: httpx.Client | None) -> None:
        self.pool = Pool(httpx.Client, http)
        self.streams: set[httpx.Response] = set()
        self.gates = {gate: threading.Semaphore(gate.value) for gate in Gate}

    def run(self, flow: Flow[T]) -> T:
        try:
            next(Run(self).emitted(flow))
        except StopIteration as end:
            return cast(T, end.value)
        raise AssertionError("a flow that emits must be iterated")

    def send(self, request: httpx.Request) -> httpx.Response:
        http = self.pool.take()
        try:
            return http.send(request)
        finally:
            self.give_back(http)

    def give_back(self, http: httpx.Client) -> None:
        for spare in self.pool.give_back(http):
            spare.close()

    def close(self) -> None:
        for idle in self.pool.close():
            idle.close()
        for stream in self.streams.copy():
            _wake_reader(stream)
            stream.close()


class Run:
    """One flow under way, with the stream that it has open."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._http: httpx.Client | None = None
        self._response: httpx.Response | None = None
        self._parts: Iterator[object] = iter(())
        self._interrupted = threading.Event()

    def emitted(self, flow: Flow[Any]) -> Generator[Any, None, Any]:
        try:
            effect = next(flow)
            while not self._interrupted.is_set():
                if isinstance(effect, Emit):
                    yield effect.value
                try:
                    result = self._carry_out(effect)
                except Exception as error:
                    if not self._interrupted.is_set():
                        effect = flow.throw(error)
                else:
                    effect = flow.send(result)
        except StopIteration as end:
            return end.value
        finally:
            flow.close()
            self._close_stream()

    def interrupt(self) -> None:
        """Ends the run, from any thread."""
        self._interrupted.set()
        if response := self._response:
            _wake_reader(response)

    def _carry_out(self, effect: Effect) -> object:
        match effect:
            case Send(request):
                return self._driver.send(request)
            case Open(request, content):
                self._close_stream()
                self._http = self._driver.pool.take()
                self._response = response = self._http.send(request, stream=True)
                self._driver.streams.add(response)
                self._driver.pool.check_open()
                if not response.is_success:
                    response.read()
                is_events = content == "events"
                self._parts = (
                    EventSource(response).iter_sse() if is_events else response.iter_bytes()
                )
                return response
            case Receive():
                return next(self._parts, None)
            case Sleep(seconds):
                return self._interrupted.wait(seconds)
            case Within(gate, seconds, flow):
                if not self._driver.gates[gate].acquire(
                    timeout=min(seconds, threading.TIMEOUT_MAX)
                ):
                    raise TimeoutError
                try:
                    return self._driver.run(flow)
                finally:
                    self._driver.gates[gate].release()
            case Invoke(function, argument):
                return function(argument)
            case Emit():
                return None
            case _:
                assert_never(effect)

    def _close_stream(self) -> None:
        response, http, self._response, self._http = self._response, self._http, None, None
        if response:
            self._driver.streams.discard(response)
            response.close()
        if http:
            self._driver.give_back(http)


def _wake_reader(response: httpx.Response) -> None:
    """Closing a socket does not wake a thread that is reading it."""
    if not response.is_closed and "network_stream" in response.extensions:
        with suppress(OSError):
            stream = response.extensions["network_stream"]
            stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
