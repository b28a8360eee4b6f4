"""Which proxy to call. The client stays with one until it fails."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import httpx


class Proxies:
    """Threads share it without a lock: a race costs at most one attempt at a failed proxy."""

    def __init__(self, urls: str | Sequence[str]) -> None:
        self.urls = list(dict.fromkeys(map(_checked, [urls] if isinstance(urls, str) else urls)))
        if not self.urls:
            raise ValueError("give the URL of at least one proxy")
        self.current = self.urls[0]

    def pick(self, tried: Collection[str]) -> str:
        """The current one, or else the next that is not among `tried`."""
        start = self.urls.index(self.current)
        return next(url for url in self.urls[start:] + self.urls[:start] if url not in tried)

    def leave(self, url: str) -> None:
        """Moves on only once, however many calls saw this proxy fail."""
        if url == self.current:
            self.current = self.urls[(self.urls.index(url) + 1) % len(self.urls)]


def _checked(text: str) -> str:
    if "@" in text:
        raise ValueError("a proxy's URL must not hold credentials: pass `key`")
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and not url.query and not url.fragment:
            return text.rstrip("/")
    raise ValueError(f"a proxy's URL looks like http://127.0.0.1:7700, not {text!r}")
