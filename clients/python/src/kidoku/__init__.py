"""The client for Kidoku, the store behind a messenger or a flash sale."""

from . import errors, steps, types
from ._async.client import AsyncKidoku, AsyncSession
from ._async.iterators import AsyncEventStream, AsyncPager, AsyncStream
from ._policy.failures import ClosedError, KidokuError, NoReplyError, OutcomeUnknownError
from ._policy.options import OMIT, BasicOptions, Omit, Options
from ._policy.reply import Reply, reply_of
from ._policy.worker import Failed
from ._sync.client import Kidoku, Session
from ._sync.iterators import EventStream, Pager, Stream

__all__ = [
    "OMIT",
    "AsyncEventStream",
    "AsyncKidoku",
    "AsyncPager",
    "AsyncSession",
    "AsyncStream",
    "BasicOptions",
    "ClosedError",
    "EventStream",
    "Failed",
    "Kidoku",
    "KidokuError",
    "NoReplyError",
    "Omit",
    "Options",
    "OutcomeUnknownError",
    "Pager",
    "Reply",
    "Session",
    "Stream",
    "errors",
    "reply_of",
    "steps",
    "types",
]
