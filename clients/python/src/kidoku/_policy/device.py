"""A device's sync loop: from a user's changes to steps that can be applied blindly, in order."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

from .._generated import operations
from ..errors import (
    BannedError,
    ChatNotFoundError,
    CursorExpiredError,
    InvalidRequestError,
    NotAMemberError,
)
from ..steps import Step
from ..types import Change, ChatUserChange, UserChanges
from .call import Call, Operation
from .effects import Emit, Flow
from .events import SILENCE, Subscription
from .exchange import perform
from .options import Options, layered
from .reply import reply_of
from .state import SessionState

T = TypeVar("T")

CHANGES_WITH_EACH_CHAT = 20


class _PageOutdated(Exception):
    """A chat was finished by a datacenter that lacks some of what its page had seen."""


class Device:
    def __init__(
        self,
        session: SessionState,
        user: str,
        cursor: str | None,
        include: str | None,
        options: Options,
    ) -> None:
        self._session, self._user, self._cursor, self._include = session, user, cursor, include
        self._options = layered(session.options, options)
        self._usual_consistency = self._options.get("consistency")
        self._must_reset = False
        self._page_proxy = ""

    def sync(self, live: bool) -> Flow[None]:
        return self._stay_live() if live else self._catch_up()

    def _stay_live(self) -> Flow[None]:
        while True:
            events = Subscription(self._session, {"user": self._user}, None, SILENCE, self._options)
            # Listening comes first, so that a write is either in the changes or has an event. For
            # that, the changes must not come from a replica which is behind the stream's start.
            yield from events.listen()
            usual = self._usual_consistency
            self._options["consistency"] = "global" if usual == "global" else "fresh"
            yield from self._catch_up()
            self._options.update({"consistency": usual, "timeout": math.inf})
            try:
                while True:
                    yield from events.next_event()
                    yield from self._catch_up()
            except CursorExpiredError:
                continue

    def _catch_up(self) -> Flow[None]:
        while True:
            page = yield from self._next_page()
            try:
                yield from self._apply(page)
            except _PageOutdated:
                continue
            self._cursor, self._must_reset = page["cursor"], False
            yield _step({"type": "cursor", "cursor": page["cursor"]})
            if not page["has_more"]:
                return

    def _next_page(self) -> Flow[UserChanges]:
        query = {
            "since": self._cursor,
            "messages": CHANGES_WITH_EACH_CHAT if self._cursor else None,
        }
        try:
            return (yield from self._get(operations.GET_USER_CHANGES, self._user, query))
        except (InvalidRequestError, CursorExpiredError):
            if self._cursor is None:
                raise
        # If something other than the cursor was at fault, this raises before anything is dropped.
        self._cursor, self._must_reset = None, True
        return (yield from self._next_page())

    def _apply(self, page: UserChanges) -> Flow[None]:
        self._page_proxy = reply_of(page).proxy
        if self._must_reset or page.get("reset"):
            yield _step({"type": "reset"})
        for change in page["changes"]:
            if change["type"] == "left":
                yield _step({"type": "left", "chat": change["chat"]})
            elif change["type"] == "chat":
                yield _step({"type": "row", "chat": change["chat"], "row": change["row"]})
                try:
                    yield from self._finish_chat(change)
                except (NotAMemberError, BannedError, ChatNotFoundError):
                    # The user has left since the page was made, and the next sync says so.
                    continue

    def _finish_chat(self, listed: ChatUserChange) -> Flow[None]:
        chat, changes = listed["chat"], listed.get("changes", [])
        cursor, has_more = listed.get("cursor"), listed.get("has_more")
        while True:
            for change in changes:
                yield _step(_step_for(chat, change))
                if change["type"] == "cleared" and change.get("up_to") is None:
                    newest = yield from self._follow_up(operations.LIST_MESSAGES, chat, {})
                    for message in newest["messages"]:
                        yield _step({"type": "message", "chat": chat, "message": message})
                    return
            if not has_more:
                return
            more = yield from self._follow_up(operations.GET_CHAT_CHANGES, chat, {"since": cursor})
            changes, cursor, has_more = more["changes"], more["cursor"], more["has_more"]

    def _follow_up(self, operation: Operation[T], chat: str, query: Mapping[str, Any]) -> Flow[T]:
        """The user's cursor will pass this chat's changes, so none of them may be missing here.

        A stale answer from the page's own proxy will do: it lacks only what the page lacked.
        """
        result = yield from self._get(operation, chat, {**query, "for": self._user})
        reply = reply_of(result)
        if reply.stale and reply.proxy != self._page_proxy:
            raise _PageOutdated
        return result

    def _get(self, operation: Operation[T], name: str, query: Mapping[str, Any]) -> Flow[T]:
        query = {**query, "include": self._include}
        return perform(self._session, Call(operation, (name,), query, options=self._options))


def _step_for(chat: str, change: Change) -> Step:
    if change["type"] == "message":
        return {"type": "message", "chat": chat, "message": change["message"]}
    if change["type"] == "cleared":
        return {"type": "cleared", "chat": chat, "up_to": change.get("up_to")}
    return {"type": "removed", "chat": chat, "id": change["id"]}


def _step(step: Step) -> Emit:
    return Emit(step)
