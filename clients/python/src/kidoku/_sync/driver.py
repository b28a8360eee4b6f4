"""Carries out a flow's effects, blocking."""

import socket
import threading
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any, TypeVar, assert_never, cast

import httpx
from httpx_sse import EventSource

from .._policy.effects import Effect, Emit, Flow, Gate, Invoke, Open, Receive, Send, Sleep, Within

T = TypeVar("T")


class Driver:
    """A client's connections and gates."""

    def __init__(self, http: httpx.Client | None) -> None:
        # `Gate.CALLS` is the limit. The pool counts open streams against both of its own, so many
        # of them would starve the calls, or end the reuse of connections.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
        self.http, self._owns_http = http or httpx.Client(limits=limits), http is None
        self.gates = {gate: threading.Semaphore(gate.value) for gate in Gate}

    def run(self, flow: Flow[T]) -> T:
        try:
            next(Run(self).emitted(flow))
        except StopIteration as end:
            return cast(T, end.value)
        raise AssertionError("a flow that emits must be iterated")

    def close(self) -> None:
        if self._owns_http:
            self.http.close()


class Run:
    """One flow under way, with the stream that it has open."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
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
            self._close_stream()

    def interrupt(self) -> None:
        """Ends the run, from any thread."""
        self._interrupted.set()
        response = self._response
        if response and not response.is_closed and "network_stream" in response.extensions:
            # Closing a socket does not wake a thread that is reading it.
            with suppress(OSError):
                stream = response.extensions["network_stream"]
                stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)

    def _carry_out(self, effect: Effect) -> object:
        match effect:
            case Send(request):
                return self._driver.http.send(request)
            case Open(request, content):
                self._close_stream()
                self._response = response = self._driver.http.send(request, stream=True)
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
        if self._response:
            self._response.close()
