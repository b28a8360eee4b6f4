from collections.abc import Iterable
from dataclasses import dataclass, field

import pytest
from httpx_sse import ServerSentEvent

from kidoku import Kidoku, errors
from kidoku._policy.device import Device
from kidoku.steps import Step
from script import Script, ok, problem, refused


@dataclass
class Phone:
    """Each chat's message bodies, by id."""

    chats: dict[str, dict[int, object]] = field(default_factory=dict)
    cursor: str | None = None

    def apply(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if step["type"] == "reset":
                self.chats.clear()
            elif step["type"] == "left":
                self.chats.pop(step["chat"], None)
            elif step["type"] == "row":
                self.chats.setdefault(step["chat"], {})
            elif step["type"] == "message":
                self.chats[step["chat"]][int(step["message"]["id"])] = step["message"]["body"]
            elif step["type"] == "removed":
                self.chats[step["chat"]].pop(int(step["id"]), None)
            elif step["type"] == "cleared":
                up_to, held = int(step["up_to"] or 2**63), self.chats[step["chat"]]
                self.chats[step["chat"]] = {id: body for id, body in held.items() if id > up_to}
            else:
                self.cursor = step["cursor"]


def test_a_device_follows_every_kind_of_change(kidoku: Kidoku, chat: str, name: str) -> None:
    phone = Phone()

    def synced() -> dict[str, dict[int, object]]:
        phone.apply(kidoku.sync_device(name, phone.cursor, include="reactions,thread"))
        return phone.chats

    assert synced() == {chat: {}}
    path, ids = f"/v1/chats/{chat}/messages", range(1, 101)
    bodies = [{"sender": "alice", "id": id, "body": id} for id in ids]
    kidoku.batch(requests=[{"method": "POST", "path": path, "body": body} for body in bodies])
    assert synced() == {chat: {id: id for id in ids}}

    kidoku.clear_messages(chat, up_to=97)
    kidoku.unsend_message(chat, 98)
    kidoku.edit_message(chat, 99, body="edited")
    assert synced() == {chat: {99: "edited", 100: 100}}

    older = kidoku.put_chat(f"older-{name}", members=["alice"])["chat"]
    kidoku.send_message(older, sender="alice", id=1, body="before the join")
    kidoku.add_member(older, name)
    kidoku.remove_member(chat, name)
    assert synced() == {older: {1: "before the join"}}


def test_a_new_device_gets_more_chats_than_a_page(kidoku: Kidoku, name: str) -> None:
    chats, body = [f"{name}-{number}" for number in range(60)], {"members": [name]}
    kidoku.batch(
        requests=[{"method": "PUT", "path": f"/v1/chats/{it}", "body": body} for it in chats]
    )
    phone = Phone()
    phone.apply(kidoku.sync_device(name))
    assert phone.chats.keys() == set(chats)


def test_only_a_refused_cursor_starts_the_device_over(kidoku: Kidoku, chat: str, name: str) -> None:
    assert [step["type"] for step in kidoku.sync_device(name, "junk")] == ["reset", "row", "cursor"]
    with pytest.raises(errors.InvalidRequestError, match="include"):
        next(kidoku.sync_device(name, "junk", include="junk"))


def test_a_live_device_gets_what_is_sent_later(kidoku: Kidoku, chat: str, name: str) -> None:
    with kidoku.sync_device(name, live=True) as steps:
        assert [next(steps)["type"], next(steps)["type"]] == ["row", "cursor"]
        for text in ("one", "two"):
            kidoku.session().send_message(chat, sender="alice", body=text)
            assert next(it["message"]["body"] for it in steps if it["type"] == "message") == text


def unfinished_page(cursor: str) -> object:
    chat = {
        "type": "chat",
        "chat": "lunch",
        "row": {},
        "changes": [],
        "cursor": "c",
        "has_more": True,
    }
    return ok({"changes": [chat], "cursor": cursor, "has_more": False})


def steps_of(script: Script, live: bool = False) -> list[str]:
    script.run(Device(script.session, "bob", "old", None, {}).sync(live))
    return [step.get("cursor", step["type"]) for step in script.emitted]


def test_a_page_that_another_datacenter_finished_stale_is_done_again() -> None:
    rest = {"changes": [], "cursor": "d", "has_more": False}
    first = [unfinished_page("tokyo"), refused(), ok(rest, Preference_Applied="stale")]
    script = Script("ab", [*first, unfinished_page("osaka"), ok(rest, Preference_Applied="stale")])
    assert steps_of(script) == ["row", "row", "osaka"]
    assert script.requests[3].url.params["since"] == "old"


def test_a_chat_that_was_left_meanwhile_does_not_stop_the_sync() -> None:
    script = Script("a", [unfinished_page("new"), problem(403, "not_a_member")])
    assert steps_of(script) == ["row", "new"]


def test_the_servers_reset_comes_first() -> None:
    page = {"reset": True, "changes": [], "cursor": "new", "has_more": False}
    assert steps_of(Script("a", [ok(page)])) == ["reset", "new"]


def test_a_live_device_whose_events_are_gone_listens_anew_and_catches_up() -> None:
    def start(cursor: str) -> list[object]:
        page = {"changes": [], "cursor": cursor, "has_more": False}
        return [ok(), ServerSentEvent("cursor", "{}", "id"), ok(page), None]

    gone, end = problem(410, "cursor_expired"), problem(401, "unauthorized")
    script = Script("a", [*start("first"), gone, *start("second"), end])
    with pytest.raises(errors.UnauthorizedError):
        steps_of(script, live=True)
    assert [step["cursor"] for step in script.emitted] == ["first", "second"]
    assert script.sent("Last-Event-ID") == [None, None, "id", None, None, "id"]
