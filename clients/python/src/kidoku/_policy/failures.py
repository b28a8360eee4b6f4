"""The base of all errors, and those that are no `code` of the server's."""

from ..types import Problem


class KidokuError(Exception):
    """A call failed. Each `code` has a subclass in `kidoku.errors`."""

    status: int | None = None
    code: str | None = None
    problem: Problem | None = None
    """The reply's body, with fields such as the `order` as it stands."""
    retry_after: float | None = None
    """How many seconds the server asked to wait."""
    outcome_unknown: bool = False
    """Whether the write may have taken effect all the same."""
    idempotency_key: str | None = None
    """Repeat the call with this key, and it takes effect once."""


class NoReplyError(KidokuError):
    """No proxy answered in time."""


class ClosedError(KidokuError):
    """The client was closed before the call, or the stream, was done."""


class OutcomeUnknownError(KidokuError):
    """A conditional write was repeated and refused, perhaps because of its own first attempt."""
