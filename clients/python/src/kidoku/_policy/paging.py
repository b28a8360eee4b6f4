"""Lists and history, a page at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .._generated import operations
from .call import Call
from .effects import Emit, Flow
from .exchange import perform
from .options import Options
from .state import SessionState

Query = Mapping[str, object]


@dataclass(frozen=True)
class Listing:
    session: SessionState
    first: Call[Any]
    rows_of: Callable[[Any], list[Any]]
    after: Callable[[Any], Query | None]
    """How the query changes for the page after this one; None at the end."""

    def page(self) -> Flow[Any]:
        return perform(self.session, self.first)

    def pages(self) -> Flow[None]:
        return self._emit(lambda page: [page])

    def rows(self) -> Flow[None]:
        return self._emit(self.rows_of)

    def _emit(self, parts_of: Callable[[Any], list[Any]]) -> Flow[None]:
        change: Query | None = {}
        while change is not None:
            call = replace(self.first, query={**self.first.query, **change})
            page = yield from perform(self.session, call)
            change = self.after(page)
            for part in parts_of(page):
                yield Emit(part)


def by_cursor(session: SessionState, call: Call[Any]) -> Listing:
    """Only `next` tells the end: a page may be short, or empty."""
    return Listing(
        session,
        call,
        rows_of=lambda page: page[call.operation.items],
        after=lambda page: None if page["next"] is None else {"cursor": page["next"]},
    )


@dataclass(frozen=True)
class History:
    """The messages of a chat, or of the thread under `root`."""

    session: SessionState
    chat: str
    root: str | int | None
    query: Query
    options: Options

    def before(self, id: str | int | None) -> Listing:
        def older(page: Any) -> Query | None:
            rows = page["messages"]
            return {"before": rows[0]["id"]} if rows and page["has_older"] else None

        call = self._call({"before": id})
        return Listing(self.session, call, lambda page: page["messages"][::-1], older)

    def after(self, id: str | int | None) -> Listing:
        def newer(page: Any) -> Query | None:
            rows = page["messages"]
            return {"after": rows[-1]["id"], "around": None} if rows and page["has_newer"] else None

        # `after` is exclusive, and no id is below 1.
        call = self._call({"around": 1} if id is None else {"after": id})
        return Listing(self.session, call, lambda page: page["messages"], newer)

    def _call(self, start: Query) -> Call[Any]:
        query = {**self.query, **start}
        if self.root is None:
            return Call(operations.LIST_MESSAGES, (self.chat,), query, options=self.options)
        return Call(operations.LIST_REPLIES, (self.chat, self.root), query, options=self.options)
