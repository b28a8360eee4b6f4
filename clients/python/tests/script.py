"""Runs the policy against scripted answers, on a clock that only its own sleeps move."""

from collections.abc import Sequence
from typing import Any, Unpack

import httpx

from kidoku import Options
from kidoku._policy.call import Call
from kidoku._policy.effects import Emit, Flow, Invoke, Open, Receive, Send, Sleep, Within
from kidoku._policy.exchange import perform
from kidoku._policy.state import ATTEMPT_TIMEOUT, ClientState, SessionState


def ok(body: object = None, **headers: str) -> httpx.Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.Response(200, json=body or {}, headers=named)


def problem(
    status: int, code: str, retry_after: int | None = None, **more: object
) -> httpx.Response:
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return httpx.Response(status, json={"code": code, "detail": "why", **more}, headers=headers)


def refused() -> Exception:
    return httpx.ConnectError("refused")


def lost() -> Exception:
    return httpx.ReadError("reset")


class Script:
    """Each letter of `proxies` is one's host name."""

    def __init__(self, proxies: str, answers: Sequence[object], **options: Unpack[Options]) -> None:
        self.now = 0.0
        self.answers = list(answers)
        self.requests: list[httpx.Request] = []
        self.pauses: list[float] = []
        self.emitted: list[Any] = []
        urls = [f"http://{letter}" for letter in proxies]
        client = ClientState(urls, None, ATTEMPT_TIMEOUT, lambda: self.now)
        self.session = SessionState.first(client, options)

    @property
    def route(self) -> str:
        return "".join(request.url.host for request in self.requests)

    def sent(self, header: str) -> list[str | None]:
        return [request.headers.get(header) for request in self.requests]

    def call(self, call: Call[Any]) -> Any:
        return self.run(perform(self.session, call))

    def run(self, flow: Flow[Any]) -> Any:
        try:
            effect = next(flow)
            while True:
                answer = self._answer(effect)
                effect = flow.throw(answer) if isinstance(answer, Exception) else flow.send(answer)
        except StopIteration as end:
            return end.value

    def _answer(self, effect: object) -> object:
        match effect:
            case Send(request) | Open(request):
                self.requests.append(request)
                answer = self.answers.pop(0)
                if isinstance(answer, httpx.Response):
                    answer.request = request
                return answer
            case Receive():
                return self.answers.pop(0)
            case Within(flow=flow):
                return self.run(flow)
            case Invoke(function, argument):
                return function(argument)
            case Sleep(seconds) if seconds:
                self.now += seconds
                self.pauses.append(seconds)
            case Emit(value):
                self.emitted.append(value)
        return None
