"""From an HTTP response to a result or an error."""

from dataclasses import dataclass
from typing import Any

import httpx

from ..errors import BY_CODE
from .failures import KidokuError


@dataclass(frozen=True)
class Reply:
    """What came with a result."""

    status: int
    headers: httpx.Headers
    proxy: str
    idempotency_key: str | None

    @property
    def etag(self) -> str | None:
        etag: str | None = self.headers.get("ETag")
        return etag

    @property
    def stale(self) -> bool:
        """Whether the answer lacks writes that are stuck in the other datacenter."""
        return "stale" in self.headers.get_list("Preference-Applied", split_commas=True)


class Result(dict[str, Any]):
    """A reply's JSON object, which remembers the reply."""

    reply: Reply


def reply_of(result: object) -> Reply:
    """The status and headers of the reply that a call's result, or a page, came in."""
    if not isinstance(result, Result):
        raise TypeError("reply_of takes the very dict that a call returned, not a part or a copy")
    return result.reply


def result_of(response: httpx.Response, reply: Reply) -> Result:
    fields = _json_object(response)
    if fields is None:
        raise KidokuError(f"{reply.proxy} did not answer with JSON. Is it a Kidoku proxy?")
    result = Result(fields)
    result.reply = reply
    return result


def error_of(response: httpx.Response, proxy: str) -> KidokuError:
    """A load balancer's error has no problem in it, and a newer server's may have a new code."""
    problem = _json_object(response)
    if problem and isinstance(code := problem.get("code"), str):
        error = BY_CODE.get(code, KidokuError)(f"{code}: {problem.get('detail')}")
        error.code, error.problem = code, problem
    else:
        error = KidokuError(f"{proxy} answered {response.status_code} {response.reason_phrase}")
    error.status = response.status_code
    seconds = response.headers.get("Retry-After", "")
    if seconds.isdecimal():
        error.retry_after = float(seconds)
    elif error.problem:
        error.retry_after = error.problem.get("retry_after_seconds")
    return error


def _json_object(response: httpx.Response) -> Any:
    try:
        value = response.json()
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
