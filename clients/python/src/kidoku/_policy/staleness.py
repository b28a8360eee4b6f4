"""Whether the client has lately had to go on without writes that no proxy could serve.

Searching the proxies for them is slow while a datacenter is silent, so not every call does it.
"""

import logging
import math

STALE_SECONDS = 30.0

log = logging.getLogger("kidoku")


class Staleness:
    """Threads share it without a lock: a race costs at most one search more."""

    def __init__(self) -> None:
        self._skip_until = -math.inf
        self._needed_until = -math.inf

    def skips_search(self, now: float) -> bool:
        return now < self._skip_until

    def takes_turn_to_search(self, now: float) -> bool:
        """While answers are still stale, one call searches again and the others go on."""
        if not self._skip_until <= now < self._needed_until:
            return False
        self._skip_until = now + STALE_SECONDS
        return True

    def search_failed(self, now: float) -> None:
        if not self.skips_search(now):
            log.warning("going on without writes that are stuck in the other datacenter")
        self._skip_until = now + STALE_SECONDS

    def answered_stale(self, now: float) -> None:
        if self.skips_search(now):
            self._needed_until = now + STALE_SECONDS
