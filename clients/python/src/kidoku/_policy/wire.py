"""How a call's names, body and options are spelt in HTTP."""

import json
import re
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

from .call import Call
from .options import OMIT, Options

_PARAMETER = re.compile(r"\{(\w+)\}")
_UNFIT_FOR_HEADER = re.compile(r"[\x00-\x1f\x7f]|^ | $|^$")


def target(call: Call[Any]) -> str:
    """The path and the query string."""
    names = iter(call.names)
    path = _PARAMETER.sub(lambda found: _segment(found[1], next(names)), call.operation.path)
    query = {name: _text(value) for name, value in call.query.items() if value is not None}
    return f"{path}?{urlencode(query, quote_via=quote)}" if query else path


def _segment(parameter: str, name: object) -> str:
    if isinstance(name, bool) or not isinstance(name, str | int):
        raise TypeError(f"`{parameter}` must be a string or an integer, not {type(name).__name__}")
    if name == "":
        raise ValueError(f"`{parameter}` must not be empty")
    # httpx would fold these two into the path around them, and so reach another route.
    return str(name).replace(".", "%2E") if name in (".", "..") else quote(str(name), safe="")


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(value)
    return json.dumps(value) if isinstance(value, bool) else str(value)


def content(call: Call[Any]) -> bytes | None:
    if call.body is None or isinstance(call.body, bytes):
        return call.body
    return to_json({name: value for name, value in call.body.items() if value is not OMIT})


def to_json(value: object) -> bytes:
    # Size limits count bytes, so text is not escaped. Half of a UTF-16 pair has no UTF-8, and
    # `backslashreplace` happens to write it as JSON does.
    text = json.dumps(
        value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_time
    )
    return text.encode(errors="backslashreplace")


def _time(value: object) -> str:
    if not isinstance(value, datetime):
        raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")
    if value.utcoffset() is None:
        raise ValueError("a datetime must have a time zone")
    return value.isoformat()


def headers(call: Call[Any], options: Options) -> dict[str, bytes]:
    """Those that are the same in every attempt."""
    key = call.idempotency_key
    given = {
        "Content-Type": "application/json" if isinstance(call.body, dict) else None,
        "Idempotency-Key": None if key is None else quoted(key),
        "If-Match": call.if_match,
        "If-None-Match": call.if_none_match,
        "Last-Event-ID": call.last_event_id,
    }
    if call.operation.takes_token:
        given["Kidoku-Source"] = options.get("source")
        given["Kidoku-Consistency"] = options.get("consistency")
        given["Kidoku-Durability"] = options.get("durability")
    given.update(options.get("headers") or {})
    return {name: header(name, value) for name, value in given.items() if value is not None}


def header(name: str, value: object) -> bytes:
    """The error leaves the value out, since it may be a secret."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    if _UNFIT_FOR_HEADER.search(value):
        raise ValueError(f"{name} must not be empty, or have control characters or space around it")
    return value.encode()


def quoted(key: str) -> str:
    """As an RFC 8941 string, in which a key's own quotes and outer spaces survive."""
    return '"' + key.replace("\\", "\\\\").replace('"', '\\"') + '"'
